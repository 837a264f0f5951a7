#include "coppice/render/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "coppice/core/cell_interval.hpp"
#include "coppice/render/font.hpp"

namespace coppice::detail {
namespace {

double distanceToSegment(const Point& point, const Point& from, const Point& to) {
  const Point along = to - from;
  const double share = from == to ? 0 : std::clamp(dot(point - from, along) / dot(along, along), 0.0, 1.0);
  const Point offset = point - from - share * along;
  return std::sqrt(dot(offset, offset));
}

CellInterval pixelsNear(const Point& from, const Point& to, double reach) {
  const Point margin{reach + 1, reach + 1, 0};
  return {(componentMin(from, to) - margin).as<std::int64_t>(), (componentMax(from, to) + margin).as<std::int64_t>()};
}

}  // namespace

Canvas::Canvas(int width, int height, const Colour& background)
    : width_(width), height_(height), pixels_(width * height, background) {}

void Canvas::paint(int x, int y, const Colour& colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& pixel = pixels_[(height_ - 1 - y) * width_ + x];
  pixel =
      (pixel.as<double>() * (1 - opacity) + colour.as<double>() * opacity + Point{0.5, 0.5, 0.5}).as<std::uint8_t>();
}

void Canvas::fill(const Rectangle& area, const Colour& colour) {
  for (int y = area.top; y < area.bottom(); ++y) {
    for (int x = area.left; x < area.right(); ++x) paint(x, y, colour);
  }
}

void Canvas::line(const Point& from, const Point& to, const Colour& colour) {
  const Point start{from.x, from.y, 0};
  const Point end{to.x, to.y, 0};
  pixelsNear(start, end, 1).forEach([&](const Cell& pixel) {
    const double covered = 1 - distanceToSegment(pixel.as<double>(), start, end);
    if (covered > 0) paint(static_cast<int>(pixel.x), static_cast<int>(pixel.y), colour, covered);
  });
}

void Canvas::write(std::string_view text, double x, double baseline, const TextStyle& style) {
  const Lettering lettering = letter(text);
  const double left = std::round(x - style.anchor * lettering.width * style.size);
  const auto place = [&](const Point& p) { return Point{left + p.x * style.size, baseline - p.y * style.size, 0}; };
  const double reach = 0.06 * style.size + 0.5;  // The pen's radius, and half a pixel over which its edge fades.

  // Strokes overlap, and a pixel must be painted only once.
  std::map<std::pair<int, int>, double> coverage;
  for (const Lettering::Stroke& stroke : lettering.strokes) {
    const Point from = place(stroke.from);
    const Point to = place(stroke.to);
    pixelsNear(from, to, reach)
        .intersection(CellInterval::ofSize({width_, height_, 1}))
        .forEach([&](const Cell& pixel) {
          double& covered = coverage[{pixel.x, pixel.y}];
          covered = std::clamp(reach - distanceToSegment(pixel.as<double>(), from, to), covered, 1.0);
        });
  }
  for (const auto& [pixel, covered] : coverage) paint(pixel.first, pixel.second, style.colour, covered);
}

}  // namespace coppice::detail
