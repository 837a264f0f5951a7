#include "coppice/render/slice_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "coppice/render/font.hpp"
#include "coppice/render/legend.hpp"

namespace coppice::detail {
namespace {

// Lengths are in pixels.
constexpr int sideMargin = 90;
constexpr int maxPlotWidth = pictureWidth - 2 * sideMargin;
constexpr int minPlotWidth = 120;
constexpr int minPlotHeight = 40;

constexpr std::string_view axisNames = "xyz";

bool isOnScale(const Slice::Sample& sample) { return !sample.solid && fitsAScale(sample.value); }

/// The middle of a scale with signs is nearly white.
Colour solidColourBeside(const ColourScale& scale) { return scale.showsSigns() ? faintInk : solidColour; }

/// The colour at (x, y), where sample (i, j) covers [i, i + 1) by [j, j + 1). Values are interpolated between the
/// samples that have one, and the others keep their sharp edges.
Colour colourAt(const Slice& slice, const ColourScale& scale, double x, double y) {
  const auto sampleAt = [&](double i, double j) {
    return slice.samples[std::clamp(static_cast<int>(j), 0, slice.size[1] - 1) * slice.size[0] +
                         std::clamp(static_cast<int>(i), 0, slice.size[0] - 1)];
  };
  if (const Slice::Sample own = sampleAt(x, y); !isOnScale(own))
    return own.solid ? solidColourBeside(scale) : notFiniteColour;
  const Range range = scale.range();
  double sum = 0;
  double weights = 0;
  for (const double j : {std::floor(y - 0.5), std::floor(y - 0.5) + 1}) {
    for (const double i : {std::floor(x - 0.5), std::floor(x - 0.5) + 1}) {
      const Slice::Sample sample = sampleAt(i, j);
      if (!isOnScale(sample)) continue;
      const double weight = (1 - std::abs(i + 0.5 - x)) * (1 - std::abs(j + 0.5 - y));
      sum += weight * range.fractionAt(sample.value);
      weights += weight;
    }
  }
  return scale.at(sum / weights);
}

void drawSlice(Canvas& canvas, const Rectangle& area, const Slice& slice, const ColourScale& scale) {
  for (int row = 0; row < area.height; ++row) {
    for (int column = 0; column < area.width; ++column) {
      const double x = (column + 0.5) * slice.size[0] / area.width;
      const double y = (row + 0.5) * slice.size[1] / area.height;
      canvas.paint(area.left + column, area.bottom() - 1 - row, colourAt(slice, scale, x, y));
    }
  }
}

void drawTicksBeside(Canvas& canvas, const Rectangle& area, const Range& range) {
  for (const Tick& tick : ticksFor(range, 30.0 / area.height)) {
    const int y = area.bottom() - 1 - static_cast<int>(std::lround(tick.fraction * (area.height - 1)));
    canvas.fill({area.left - tickLength, y, tickLength, 1}, faintInk);
    writeWithin(canvas, tick.label, area.left - 11, y + 5, labelStyle(1), area.left - 15);
  }
}

void drawAxes(Canvas& canvas, const Rectangle& area, const Grid& grid, const Plane& plane) {
  const auto [across, up] = plane.axes();
  const BoundingBox bounds = grid.bounds();
  drawTicksBelow(canvas, area, {bounds.min[across], bounds.max[across]});
  drawTicksBeside(canvas, area, {bounds.min[up], bounds.max[up]});
  canvas.write(fmt::format("{} (m)", axisNames[across]), area.left + area.width / 2.0, area.bottom() + 44,
               labelStyle(0.5));
  canvas.write(fmt::format("{} (m)", axisNames[up]), area.left - 11, area.top - 17, labelStyle(1));
}

void drawKeys(Canvas& canvas, const Rectangle& bar, const Slice& slice, const ColourScale& scale) {
  int left = bar.right() + 40;
  const auto addKey = [&](const Colour& colour, std::string_view meaning) {
    canvas.fill({left, bar.top, bar.height, bar.height}, colour);
    canvas.write(meaning, left + bar.height + 9, bar.bottom() - 3, labelStyle(0));
    left += 85;
  };
  if (std::ranges::any_of(slice.samples, &Slice::Sample::solid)) addKey(solidColourBeside(scale), "solid");
  if (std::ranges::any_of(slice.samples, [](const Slice::Sample& s) { return !s.solid && !fitsAScale(s.value); })) {
    addKey(notFiniteColour, "not finite");
  }
}

/// The largest size that fits and keeps the cells square.
std::array<int, 2> sizeToScale(const Grid& grid, const Plane& plane) {
  const Point cells = grid.cells.as<double>();
  const auto [across, up] = plane.axes();
  const double scale = std::min(maxPlotWidth / cells[across], maxPlotHeight / cells[up]);
  return {static_cast<int>(std::lround(scale * cells[across])), static_cast<int>(std::lround(scale * cells[up]))};
}

std::string caption(const Grid& grid, const Plane& plane) {
  std::string text;
  if (grid.cells[plane.normal] > 1) {
    const double position = grid.center({plane.layer, plane.layer, plane.layer})[plane.normal];
    const bool atZero = std::abs(position) < 1e-6 * grid.spacing;
    text = fmt::format("plane {} = {:.4g} m", axisNames[plane.normal], atZero ? 0 : position);
  }
  if (plotSize(grid, plane) != sizeToScale(grid, plane)) text += text.empty() ? "not to scale" : ", not to scale";
  return text;
}

}  // namespace

std::array<int, 2> plotSize(const Grid& grid, const Plane& plane) {
  const auto [width, height] = sizeToScale(grid, plane);
  return {std::max(width, minPlotWidth), std::max(height, minPlotHeight)};
}

Canvas plotSlice(const Slice& slice, const Grid& grid, const Plane& plane, const std::optional<Range>& range,
                 std::string_view title) {
  const auto [width, height] = plotSize(grid, plane);
  const Rectangle area{(pictureWidth - width) / 2, plotTop, width, height};
  const Rectangle bar = scaleBar(area.bottom() + 44);
  ColourScale scale(range);
  for (const Slice::Sample& sample : slice.samples) {
    if (!sample.solid) scale.include(sample.value);
  }

  Canvas canvas = startPicture(title, bar, scale);
  const std::string note = caption(grid, plane);
  const double noteLeft = std::max<double>(area.left + 12, area.right() - letter(note).width * labelSize - 2);
  canvas.write(note, noteLeft, area.top - 17, labelStyle(0));
  drawSlice(canvas, area, slice, scale);
  drawAxes(canvas, area, grid, plane);
  drawKeys(canvas, bar, slice, scale);
  return canvas;
}

}  // namespace coppice::detail
