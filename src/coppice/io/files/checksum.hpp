#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace coppice::detail {

/// zlib's CRC-32.
std::int64_t checksumOf(std::span<const std::byte> bytes, std::int64_t ofEarlierBytes = 0);

}  // namespace coppice::detail
