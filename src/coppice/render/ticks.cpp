#include "coppice/render/ticks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace coppice::detail {
namespace {

double powerOfTenBelow(double value) { return std::pow(10.0, std::floor(std::log10(value))); }

/// The first of 1, 2, 5, 10, 20 … (and their tenths) that is at least `least`.
double roundStep(double least) {
  const double unit = powerOfTenBelow(least);
  for (const double factor : {1, 2, 5}) {
    if (factor * unit >= least) return factor * unit;
  }
  return 10 * unit;
}

}  // namespace

std::vector<Tick> ticksFor(const Range& range, double minGap) {
  const double span = range.high - range.low;
  const double resolution = powerOfTenBelow(span / 200);
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const int digits = std::clamp(static_cast<int>(std::log10(largest / resolution)) + 1, 6, 15);
  const auto tickAt = [&](double value) {
    const double rounded = std::round(value / resolution) * resolution + 0.0;  // -0 shows as 0.
    return Tick{range.fractionAt(value), fmt::format("{:.{}g}", rounded, digits)};
  };

  std::vector<Tick> ticks{tickAt(range.low)};
  const double step = roundStep(minGap * span);
  const double first = std::ceil(range.low / step);
  for (int i = 0; i <= span / step; ++i) {
    const Tick tick = tickAt((first + i) * step);
    if (tick.fraction >= minGap && tick.fraction <= 1 - minGap) ticks.push_back(tick);
  }
  ticks.push_back(tickAt(range.high));
  return ticks;
}

}  // namespace coppice::detail
