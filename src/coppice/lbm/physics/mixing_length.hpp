#pragma once

#include <algorithm>

#include "coppice/lbm/physics/wall_friction.hpp"

namespace coppice::lbm::detail {

/// Prandtl's mixing length beside a wall with a model, in cells. It stands for the eddies that are too small for the
/// grid, and so ends where the grid can take over. Next to the wall it is constant, which makes the profile straight.
struct MixingLength {
  double depth = 0;
  double least = 0;     ///< The height whose length it has in the straight part.
  double straight = 0;  ///< The height at which that ends.

  /// The links of a tilted wall carry a straight profile exactly, and a bent one with a false drag. This one touches
  /// the logarithmic profile at one cell, and holds all cells that the wall rules read. A deeper one would thicken the
  /// layers that leave a body, and shorten its wake.
  static constexpr MixingLength onBodies() { return {.depth = 4, .least = 1, .straight = 2}; }
  /// With this, the lattice's trapezoid 1 / y₁ + 1 / 1.5 = 2 ln 3 puts both first cells on the logarithmic profile.
  static constexpr MixingLength onFaces() { return {.depth = 6, .least = 0.65, .straight = 0.65}; }

  /// What is left of it at a height.
  COPPICE_KERNEL double shareAt(double height) const {
    const double way = std::max(height - straight, 0.0) / (depth - straight);
    return std::max(1 - way * way, 0.0);
  }

  COPPICE_KERNEL double at(double height, double roughness) const {
    return karmanConstant * (least + std::max(height - straight, 0.0) + roughness) * shareAt(height);
  }
};

}  // namespace coppice::lbm::detail
