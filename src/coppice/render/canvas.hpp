#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "coppice/render/colour.hpp"

namespace coppice::detail {

/// In pixels, from the top left.
struct Rectangle {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

struct TextStyle {
  double size = 12;  ///< The height of a capital, in pixels.
  Colour colour;
  double anchor = 0;  ///< The share of the text that lies left of its position.
};

/// A picture to draw on. What falls outside it is dropped.
class Canvas {
 public:
  Canvas(int width, int height, const Colour& background);

  void paint(int x, int y, const Colour& colour, double opacity = 1);
  void fill(const Rectangle& area, const Colour& colour);
  /// About a pixel wide, between the x and y of two points.
  void line(const Point& from, const Point& to, const Colour& colour);
  void write(std::string_view text, double x, double baseline, const TextStyle& style);

  int width() const { return width_; }
  int height() const { return height_; }
  /// The bottom row first.
  const std::vector<Colour>& pixels() const { return pixels_; }

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace coppice::detail
