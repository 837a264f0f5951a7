#include "coppice/render/legend.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/render/font.hpp"

namespace coppice::detail {

void ColourScale::include(double value) {
  if (!fitsAScale(value)) return;
  seen_ = seen_ ? Range{std::min(seen_->low, value), std::max(seen_->high, value)} : Range{value, value};
}

Range ColourScale::range() const {
  if (fixed_) return *fixed_;
  const auto [low, high] = seen_.value_or(Range{0, 0});
  const double largest = std::max(std::abs(low), std::abs(high));
  if (largest < 1e-280) return {0, 1};
  // The round-off of a uniform field must not fill the scale.
  if (high - low < 1e-6 * largest) return {low - 0.1 * largest, high + 0.1 * largest};
  return {low, high};
}

Canvas startPicture(std::string_view title, const Rectangle& bar, const ColourScale& scale) {
  constexpr TextStyle titleStyle{18, {30, 34, 42}, 0.5};
  Canvas canvas(pictureWidth, (bar.bottom() + 47) / 2 * 2, paper);
  writeWithin(canvas, title, pictureWidth / 2.0, 44, titleStyle, pictureWidth - 40);
  for (int column = 0; column < bar.width; ++column) {
    canvas.fill({bar.left + column, bar.top, 1, bar.height}, scale.at(column / (bar.width - 1.0)));
  }
  drawTicksBelow(canvas, bar, scale.range());
  return canvas;
}

void drawTicksBelow(Canvas& canvas, const Rectangle& area, const Range& range) {
  double widest = 0;
  for (const Tick& tick : ticksFor(range, 0.1)) widest = std::max(widest, letter(tick.label).width * labelSize);
  for (const Tick& tick : ticksFor(range, std::max(60.0, widest + 20) / area.width)) {
    const int x = area.left + static_cast<int>(std::lround(tick.fraction * (area.width - 1)));
    canvas.fill({x, area.bottom(), 1, tickLength}, faintInk);
    canvas.write(tick.label, x, area.bottom() + 22, labelStyle(0.5));
  }
}

void writeWithin(Canvas& canvas, std::string_view text, double x, double baseline, TextStyle style, double room) {
  style.size = std::clamp(room / std::max(letter(text).width, 1.0), 7.0, style.size);
  canvas.write(text, x, baseline, style);
}

}  // namespace coppice::detail
