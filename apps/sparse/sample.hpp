#pragma once

#include <string>

#include "catalogue.hpp"
#include "preparation.hpp"

namespace coppice::coding {

/// An image or a crop on its way to the coder and back: seen = base + scale × coded.
struct Sample {
  std::string name;
  Range range;
  Raster clean;
  Raster seen;  ///< With the added noise.
  Raster base;  ///< What is left out of the coding: the blurred image, its mean, or zero.
  double mean = 0;
  double scale = 1;
  int pictureBits = 8;  ///< 16 for a picture whose grey levels 8 bits would merge.

  Raster coded() const;
  /// The inverse of `coded`.
  Raster restored(Raster reconstruction) const;
  /// A restored image as `normalize` would make it.
  Raster normalized(Raster image, Normalize normalize) const;
};

/// Gives a restored image back the smooth part of what the threshold has taken, and keeps it within the range.
/// Flat areas stay as they were.
Raster finishDenoising(const Sample& sample, Raster restored, double lowPass);

}  // namespace coppice::coding
