#include "coppice/io/image/orientation.hpp"

#include <algorithm>
#include <utility>

namespace coppice::detail {
namespace {

bool swapsAxes(int orientation) { return orientation >= 5; }

}  // namespace

int exifOrientation(std::span<const std::uint8_t> exif) {
  const auto number = [&](std::size_t position, std::size_t bytes) {
    std::size_t value = 0;
    if (position + bytes > exif.size()) return value;
    for (std::size_t i = 0; i < bytes; ++i) value = value * 256 + exif[position + (exif[0] == 'M' ? i : bytes - 1 - i)];
    return value;
  };
  constexpr std::size_t orientationTag = 274;
  constexpr std::size_t entryBytes = 12;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * entryBytes;
    const std::size_t value = number(entry + 8, 2);
    if (number(entry, 2) == orientationTag && value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return 1;
}

RasterSize uprightSize(const RasterSize& stored, int orientation) {
  return swapsAxes(orientation) ? RasterSize{stored.height, stored.width, stored.channels} : stored;
}

Raster upright(Raster stored, int orientation) {
  if (orientation == 1) return stored;
  const bool columnsReversed = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool rowsReversed = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height, channels] = stored.size;
  Raster turned{uprightSize(stored.size, orientation), std::vector<float>(stored.values.size())};
  for (std::int64_t row = 0; row < height; ++row) {
    for (std::int64_t column = 0; column < width; ++column) {
      std::int64_t x = columnsReversed ? width - 1 - column : column;
      std::int64_t y = rowsReversed ? height - 1 - row : row;
      if (swapsAxes(orientation)) std::swap(x, y);
      std::copy_n(&stored.values[(row * width + column) * channels], channels,
                  &turned.values[(y * turned.size.width + x) * channels]);
    }
  }
  return turned;
}

}  // namespace coppice::detail
