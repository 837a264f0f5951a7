#pragma once

#include <optional>

#include "coppice/flow/case/wind.hpp"
#include "coppice/geometry/placement.hpp"

namespace coppice::flow {

/// What [tunnel] says, beyond the keys that it fills in elsewhere.
struct Tunnel {
  Wind wind;
  std::optional<Placement> turn;  ///< Of all bodies, by the yaw and the pitch.
  double area = 0;                ///< These three are the references of the total's coefficients.
  double length = 0;
  Point momentCenter;
  double passageTime = 0;     ///< In which the wind passes the bodies and their near wake.
  double trustedSpacing = 0;  ///< The coarsest on which their drag in a turbulent flow can be trusted.
  double tolerance = 0;
};

/// The phases of a tunnel's run, in passages.
struct Passages {
  static constexpr double coarse = 14;
  static constexpr double beforeAverages = 3;  ///< On the final grid.
  static constexpr double leastAveraged = 5;
  static constexpr double mostAveraged = 25;
};

/// Across the root of the frontal area: the cells that a plain body in a turbulent flow needs, and the fewest that
/// count as trustworthy.
inline constexpr double usualCellsAcross = 80;
inline constexpr double fewestCellsAcross = 56;

}  // namespace coppice::flow
