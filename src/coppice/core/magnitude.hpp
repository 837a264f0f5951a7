#pragma once

#include <cmath>
#include "coppice/core/vector3.hpp"

namespace coppice {

/// The Euclidean length.
inline double magnitude(const Point& vector) { return std::sqrt(dot(vector, vector)); }

}  // namespace coppice
