#pragma once

#include <filesystem>
#include <system_error>

namespace coppice::detail {

/// By any path or link. False if either is missing.
inline bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

}  // namespace coppice::detail
