#pragma once

#include <array>
#include <cstdint>

#include "coppice/core/grid.hpp"

namespace coppice::lbm {

/// Frozen, isotropic turbulence that drifts through a face of the domain. It is the curl of smoothed white noise, and
/// so free of divergence. Each component has a mean of 0 and a variance of 1. It carries no net flow through the face
/// and none through its rim, and so makes no sound.
class SyntheticEddies {
 public:
  struct Options {
    BoundingBox face;
    int axis = 0;  ///< The face's normal.
    int dimensions = 3;
    double length = 1;  ///< The longitudinal integral scale.
    double speed = 1;   ///< Of the drift, along `axis`.
    std::uint64_t seed = 0;
  };

  explicit SyntheticEddies(const Options& options);

  Point operator()(const Point& position, double time) const;

 private:
  Options options_;
  std::array<Point, 3>
      axes_;  ///< Of the noise's lattice, which is askew so that no line of the face keeps to its nodes.
};

}  // namespace coppice::lbm
