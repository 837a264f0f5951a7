#pragma once

#include <string>
#include <vector>

namespace coppice::detail {

/// What an axis or a colour scale spans, with `low < high`.
struct Range {
  double low = 0;
  double high = 1;

  double fractionAt(double value) const { return (value - low) / (high - low); }
};

struct Tick {
  double fraction = 0;
  std::string label;
};

/// Labels for both ends of a range, and for round values between them. None are closer than the share `minGap` of it.
std::vector<Tick> ticksFor(const Range& range, double minGap);

}  // namespace coppice::detail
