#pragma once

#include <string_view>
#include <vector>

#include "coppice/core/vector3.hpp"

namespace coppice::detail {

/// A line of text as the strokes of a round pen. It starts at the origin, y points up, and a capital is 1 high.
struct Lettering {
  struct Stroke {
    Point from;
    Point to;
  };

  std::vector<Stroke> strokes;
  double width = 0;
};

/// The font has ASCII and a few signs for units. Any other character of the UTF-8 text shows as a box.
Lettering letter(std::string_view text);

}  // namespace coppice::detail
