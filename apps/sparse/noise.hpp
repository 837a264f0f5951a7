#pragma once

#include <vector>

#include "coppice/io/raster.hpp"

// Where an image is noisy, and how much. A flat area, such as a margin, a mask or a saturated sky, has no noise.
namespace coppice::coding {

/// The standard deviation of white noise in an image, from the median size of its finest diagonal Haar wavelets.
double estimateNoise(const Raster& image);

/// For each value, whether it lies in a square of 4 x 4 equal ones of its channel.
std::vector<bool> flatAreas(const Raster& image);

/// As `blurred`, but the values that are `kept` neither change nor spread.
Raster blurredAround(const Raster& image, double width, const std::vector<bool>& kept);

}  // namespace coppice::coding
