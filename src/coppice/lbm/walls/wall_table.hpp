#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_results.hpp"
#include "coppice/lbm/walls/link_list.hpp"
#include "coppice/lbm/walls/wall_observers.hpp"

namespace coppice::lbm::detail {

/// By direction, and 0 for those that a lattice lacks.
using LatticeWeights = std::array<double, directionCount>;

/// What the wall rules need to know of a rank's links, on the host and in lattice units. See `WallView`.
struct WallTable {
  /// A link of a body whose velocity changes in time.
  struct MovingLink {
    int link = 0;
    int body = 0;
    Point position;
    Point normal;
  };

  WallTable(const FlowProblem& problem, const LinkList& list, const Forest& forest);

  std::vector<int> entries;
  std::vector<WallCell> cells;
  std::vector<Link> links;
  std::vector<Point> velocities;
  std::vector<MovingLink> changing;
  std::vector<int> cellsBySurface;          ///< Indices of linked cells. Empty if there is only one body.
  std::vector<std::int64_t> surfaceStarts;  ///< Of each body's run in them, and the end of the last.
};

/// The body, normal and distance at the nearest cut.
WallCell nearestWall(const FlowProblem& problem, const LinkList& list, const LinkedCell& cell);

/// The part of a body's velocity that lies along its surface, before the ramp.
Point slidingVelocity(const FlowProblem& problem, const WallTable::MovingLink& link, double time);

std::vector<WallRule> wallRulesOf(const FlowProblem& problem);

/// See `WallView::passesMass`.
bool passesMass(const FlowProblem& problem);

/// With the datum after the last step.
LoadFrame loadFrameOf(const FlowProblem& problem, int body);

/// Those of bodies, in the problem's units.
std::vector<SurfaceSample> surfaceOf(const FlowProblem& problem, std::span<const CellSample> all,
                                     std::span<const SurfaceSums> sums);

}  // namespace coppice::lbm::detail
