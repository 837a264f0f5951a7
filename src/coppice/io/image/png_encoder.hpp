#pragma once

#include <span>
#include <string>

#include "coppice/io/raster.hpp"

namespace coppice::detail {

/// The content of a PNG file, from grey or RGB samples of one or two bytes, with the bottom row first.
std::string encodePng(const RasterSize& size, std::span<const std::byte> samples);

}  // namespace coppice::detail
