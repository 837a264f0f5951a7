#include "coppice/io/files/checksum.hpp"

#include <zlib.h>

namespace coppice::detail {

std::int64_t checksumOf(std::span<const std::byte> bytes, std::int64_t ofEarlierBytes) {
  if (bytes.empty()) return ofEarlierBytes;  // zlib would start anew for a null pointer.
  return static_cast<std::int64_t>(crc32_z(ofEarlierBytes, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace coppice::detail
