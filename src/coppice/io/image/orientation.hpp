#pragma once

#include <cstdint>
#include <span>

#include "coppice/io/raster.hpp"

// Orientations are numbered from 1 to 8, as in TIFF and Exif. 1 is upright.
namespace coppice::detail {

/// From Exif data that starts at its byte order mark. Viewers ignore a missing or damaged tag, so that gives 1.
int exifOrientation(std::span<const std::uint8_t> exif);

RasterSize uprightSize(const RasterSize& stored, int orientation);
Raster upright(Raster stored, int orientation);

}  // namespace coppice::detail
