#pragma once

#include <cstdint>

#include "coppice/core/vector3.hpp"

namespace coppice::detail {

/// Red, green and blue in sRGB.
using Colour = Vector3<std::uint8_t>;

/// The colour scale, from dark violet at 0 to yellow at 1. Its perceived lightness rises evenly.
Colour scaleColour(double fraction);

/// The colour scale for values with a sign, from blue at 0 through nearly white to red at 1.
Colour signedColour(double fraction);

}  // namespace coppice::detail
