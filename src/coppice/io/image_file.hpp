#pragma once

#include <cstdint>
#include <filesystem>

#include "coppice/io/raster.hpp"

// PNG, JPEG and TIFF files. Their content tells which, whatever their name. Nothing here is collective, and a file that
// cannot be read throws InputError with its name and the cause.
namespace coppice {

/// An image with more pixels is refused from its header.
inline constexpr std::int64_t largestImagePixels = std::int64_t{1} << 30;

/// Whether the name ends in .png, .jpg, .jpeg, .tif or .tiff, in any letter case.
bool isImageFile(const std::filesystem::path& file);

/// The pages of a TIFF file, without its thumbnails and masks. Other files have one.
std::int64_t imageCount(const std::filesystem::path& file);

/// The size of what `readImage` returns, from the header alone.
RasterSize imageSize(const std::filesystem::path& file, std::int64_t page = 0);

/// Grey or RGB without alpha, turned upright as the file's orientation tag says. Integer samples are scaled to 0..1,
/// and floating-point ones kept. A truncated or damaged file is refused.
Raster readImage(const std::filesystem::path& file, std::int64_t page = 0);

/// Writes one channel as grey or three as RGB, in 8 or 16 bits. Values are clamped to 0..1, and NaN is black.
void writePng(const std::filesystem::path& file, const Raster& image, int bits = 8);

}  // namespace coppice
