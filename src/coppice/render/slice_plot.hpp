#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "coppice/core/grid.hpp"
#include "coppice/render/canvas.hpp"
#include "coppice/render/slice.hpp"
#include "coppice/render/ticks.hpp"

namespace coppice::detail {

inline constexpr Colour solidColour{200, 200, 200};
inline constexpr Colour notFiniteColour{230, 30, 90};

/// The width and height in pixels at which `plotSlice` shows a plane.
std::array<int, 2> plotSize(const Grid& grid, const Plane& plane);

/// Draws a slice with its title, axes and colour scale, 1200 pixels wide. The scale spans `range`, or else the values.
Canvas plotSlice(const Slice& slice, const Grid& grid, const Plane& plane, const std::optional<Range>& range,
                 std::string_view title);

}  // namespace coppice::detail
