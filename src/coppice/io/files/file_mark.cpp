#include "coppice/io/files/file_mark.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "coppice/io/files/checksum.hpp"

namespace coppice::detail {

bool FileMark::isReachedBy(const std::filesystem::path& file) const {
  return checksumOfFile(file, headerBytes, bytes) == checksum;
}

std::optional<std::int64_t> checksumOfFile(const std::filesystem::path& file, std::int64_t first, std::int64_t end,
                                           std::int64_t ofEarlierBytes) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream.seekg(first)) return std::nullopt;
  std::int64_t checksum = ofEarlierBytes;
  for (std::vector<char> part; first < end; first += std::ssize(part)) {
    part.resize(std::min<std::int64_t>(end - first, 1 << 20));
    if (!stream.read(part.data(), std::ssize(part))) return std::nullopt;
    checksum = checksumOf(std::as_bytes(std::span(part)), checksum);
  }
  return checksum;
}

}  // namespace coppice::detail
