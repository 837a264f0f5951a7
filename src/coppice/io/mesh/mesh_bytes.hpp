#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace coppice::detail {

/// A file's content, unpacked if it is in the gzip format.
/// Throws InputError, without the file's name, if it is unreadable, empty, damaged, or longer than `limit` bytes.
std::string readMeshBytes(const std::filesystem::path& file, std::size_t limit);

}  // namespace coppice::detail
