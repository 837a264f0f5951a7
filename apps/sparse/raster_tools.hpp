#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "coppice/io/raster.hpp"

namespace coppice::coding {

/// "640 x 427 x 3"
std::string sizeText(const RasterSize& size);

/// One channel is repeated. To one, three become their luma (ITU-R BT.601), and others their mean.
Raster withChannels(Raster image, int channels);

Raster cropped(const Raster& image, std::int64_t left, std::int64_t top, const RasterSize& size);

/// a − b
Raster difference(Raster a, const Raster& b);

/// By a Gaussian whose standard deviation is `width` pixels, with the image mirrored at its edges.
Raster blurred(const Raster& image, double width);

struct Moments {
  double mean = 0;
  double deviation = 0;
};

Moments momentsOf(std::span<const float> values);

double meanSquaredDifference(const Raster& a, const Raster& b);

}  // namespace coppice::coding
