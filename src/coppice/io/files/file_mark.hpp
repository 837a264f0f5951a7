#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace coppice::detail {

/// How far a file of a header and items was written. The checksum leaves out the header, which counts the items.
struct FileMark {
  std::int64_t headerBytes = 0;
  std::int64_t bytes = 0;
  std::int64_t checksum = 0;
  std::int64_t items = 0;

  bool isReachedBy(const std::filesystem::path& file) const;
};

/// Of the bytes from `first` to before `end`, as `checksumOf` gives it. None if they cannot be read.
std::optional<std::int64_t> checksumOfFile(const std::filesystem::path& file, std::int64_t first, std::int64_t end,
                                           std::int64_t ofEarlierBytes = 0);

}  // namespace coppice::detail
