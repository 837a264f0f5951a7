#pragma once

#include <limits>

namespace coppice::detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace coppice::detail
