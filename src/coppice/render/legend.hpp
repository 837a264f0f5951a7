#pragma once

#include <optional>
#include <string_view>

#include "coppice/render/canvas.hpp"
#include "coppice/render/ticks.hpp"

// What all pictures of fields have in common: a title, a plot, and a colour scale below. Lengths are in pixels.
namespace coppice::detail {

inline constexpr int pictureWidth = 1200;
inline constexpr int maxPlotHeight = 720;
inline constexpr int plotTop = 92;
inline constexpr int tickLength = 5;
inline constexpr double labelSize = 11;

inline constexpr Colour paper{255, 255, 255};
inline constexpr Colour faintInk{84, 90, 102};

constexpr TextStyle labelStyle(double anchor) { return {labelSize, faintInk, anchor}; }

/// Differences between larger values could overflow.
constexpr bool fitsAScale(double value) { return value > -1e300 && value < 1e300; }

/// The colours of values.
class ColourScale {
 public:
  /// Spans the values that it is then given, unless the range is `fixed`.
  explicit ColourScale(const std::optional<Range>& fixed) : fixed_(fixed) {}

  void include(double value);
  Range range() const;
  /// A fixed range from -a to a has a colour for each sign.
  bool showsSigns() const { return fixed_ && fixed_->low == -fixed_->high; }
  Colour at(double fraction) const { return showsSigns() ? signedColour(fraction) : scaleColour(fraction); }

 private:
  std::optional<Range> fixed_;
  std::optional<Range> seen_;
};

/// Where the colour scale goes, below a plot whose labels end at `top`.
constexpr Rectangle scaleBar(int top) { return {pictureWidth / 4, top + 24, pictureWidth / 2, 16}; }

/// A picture with its title and colour scale. Its height is even, as video encoders want it.
Canvas startPicture(std::string_view title, const Rectangle& bar, const ColourScale& scale);

void drawTicksBelow(Canvas& canvas, const Rectangle& area, const Range& range);

/// Writes smaller where the text would be wider than `room`, for as long as it stays legible.
void writeWithin(Canvas& canvas, std::string_view text, double x, double baseline, TextStyle style, double room);

}  // namespace coppice::detail
