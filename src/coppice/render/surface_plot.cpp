#include "coppice/render/surface_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/render/legend.hpp"

namespace coppice::detail {
namespace {

/// The camera's pixels along a side of the picture's.
constexpr int fineness = 2;
constexpr Point bodyColour{214, 216, 222};
constexpr Colour boxColour{190, 194, 202};

/// How much of the sky nearer surfaces hide, from 0 to 1. Each sample has an opposite one, so a slope hides none.
double occlusionAt(const DepthBuffer& surfaces, int x, int y, double depth) {
  constexpr std::array<std::array<int, 2>, 10> offsets{
      {{4, 1}, {-2, 7}, {-9, 5}, {8, 11}, {17, -3}, {-5, 21}, {21, 16}, {-27, 17}, {6, 37}, {43, 7}}};
  double hidden = 0;
  for (auto [dx, dy] : offsets) {
    // Turned another way in each quarter of a pixel, so that edges cast no echoes.
    if (x % 2 == 1) std::tie(dx, dy) = std::pair(-dy, dx);
    if (y % 2 == 1) std::tie(dx, dy) = std::pair((dx + dy) * 3 / 5, (dy - dx) * 3 / 5);
    const double reach = std::abs(dx) + std::abs(dy);
    const auto rise = [&](int side) {
      return std::clamp((depth - surfaces.depthAt(x + side * dx, y + side * dy)) / reach, -1.0, 2.0);
    };
    hidden += std::clamp(rise(1) + rise(-1), 0.0, 1.0);
  }
  return hidden / offsets.size();
}

/// A lamp above the viewer's left shoulder, a weaker one at the eye, and the sky.
Point lit(const Point& colour, const Point& normal, double occlusion) {
  constexpr Point lamp{-0.36, -0.66, -0.66};
  constexpr Point halfway{-0.198, -0.362, -0.911};
  const double light = 0.42 + 0.42 * std::max(dot(normal, lamp), 0.0) - 0.28 * normal.z;
  const double gloss = 50 * std::pow(std::max(dot(normal, halfway), 0.0), 32);
  return componentMin((colour * light + Point{gloss, gloss, gloss}) * (1 - 0.4 * occlusion), {255, 255, 255});
}

void drawSurfaces(Canvas& canvas, const Rectangle& area, const DepthBuffer& surfaces, const ColourScale& scale) {
  std::array<Point, 512> colours;
  for (int i = 0; i < std::ssize(colours); ++i) colours[i] = scale.at(i / (colours.size() - 1.0)).as<double>();
  const Range range = scale.range();
  const auto colourOf = [&](double value) {
    if (std::isnan(value)) return bodyColour;
    return colours[std::lround(std::clamp(range.fractionAt(value), 0.0, 1.0) * (colours.size() - 1))];
  };
  forEachTask(area.height, [&](std::int64_t task) {
    const auto row = static_cast<int>(task);
    for (int column = 0; column < area.width; ++column) {
      Point sum;
      double covered = 0;
      for (int i = 0; i < fineness * fineness; ++i) {
        const int x = fineness * column + i % fineness;
        const int y = fineness * row + i / fineness;
        const auto fragment = surfaces.at(x, y);
        if (!fragment) continue;
        sum += lit(colourOf(fragment->value), fragment->normal, occlusionAt(surfaces, x, y, fragment->depth));
        ++covered;
      }
      if (covered == 0) continue;
      canvas.paint(area.left + column, area.top + row, (sum / covered).as<std::uint8_t>(),
                   covered / (fineness * fineness));
    }
  });
}

/// The edges of its far faces, which nothing in it can lie behind.
void drawBox(Canvas& canvas, const Rectangle& area, const Camera& camera, const BoundingBox& box) {
  const auto place = [&](const Point& point) {
    return camera.project(point) / fineness + Point{area.left - 0.5, area.top - 0.5, 0};
  };
  for (int normal = 0; normal < 3; ++normal) {
    Point direction;
    direction[normal] = 1;
    Point corner = box.min;
    if (camera.turned(direction).z > 0) corner[normal] = box.max[normal];
    for (int side = 0; side < 4; ++side) {
      const Point from = corner;
      const int axis = (normal + 1 + side % 2) % 3;
      corner[axis] = (side < 2 ? box.max : box.min)[axis];
      canvas.line(place(from), place(corner), boxColour);
    }
  }
}

void drawAxes(Canvas& canvas, const Point& origin, const Camera& camera) {
  for (int axis = 0; axis < 3; ++axis) {
    Point direction;
    direction[axis] = 1;
    direction = camera.turned(direction);
    direction.z = 0;
    const double length = magnitude(direction);
    if (length < 0.1) continue;
    canvas.line(origin, origin + 30.0 * direction, faintInk);
    const Point label = origin + (30 + 10 / length) * direction;
    canvas.write(std::string(1, "xyz"[axis]), label.x, label.y + 4, labelStyle(0.5));
  }
}

}  // namespace

Camera plotCamera(const BoundingBox& box, const Point& from, int up) {
  return {box, from, up, fineness * (pictureWidth - 80), fineness * maxPlotHeight};
}

Canvas plotSurfaces(const DepthBuffer& surfaces, const BoundingBox& box, const std::optional<Range>& range,
                    std::string_view title, std::string_view caption) {
  const Camera& camera = surfaces.camera();
  ColourScale scale(range);
  for (int y = 0; y < camera.height(); ++y) {
    for (int x = 0; x < camera.width(); ++x) {
      if (const auto fragment = surfaces.at(x, y)) scale.include(fragment->value);
    }
  }
  const int width = (camera.width() + fineness - 1) / fineness;
  const Rectangle area{(pictureWidth - width) / 2, plotTop, width, (camera.height() + fineness - 1) / fineness};
  const Rectangle bar = scaleBar(area.bottom() + 12);
  Canvas canvas = startPicture(title, bar, scale);
  writeWithin(canvas, caption, pictureWidth / 2.0, plotTop - 20, labelStyle(0.5), pictureWidth - 40);
  drawBox(canvas, area, camera, box);
  drawSurfaces(canvas, area, surfaces, scale);
  drawAxes(canvas, {90, bar.bottom() - 4.0, 0}, camera);
  return canvas;
}

}  // namespace coppice::detail
