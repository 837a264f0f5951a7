#pragma once

#include <optional>
#include <string_view>

#include "coppice/render/canvas.hpp"
#include "coppice/render/depth_buffer.hpp"
#include "coppice/render/ticks.hpp"

namespace coppice::detail {

/// The camera for `plotSurfaces`, which takes four of its pixels for each of the picture's.
Camera plotCamera(const BoundingBox& box, const Point& from, int up);

/// Lights the surfaces, and draws them in their box with a title and a colour scale, 1200 pixels wide. Those that have
/// no value are grey.
Canvas plotSurfaces(const DepthBuffer& surfaces, const BoundingBox& box, const std::optional<Range>& range,
                    std::string_view title, std::string_view caption);

}  // namespace coppice::detail
