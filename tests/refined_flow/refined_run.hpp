#pragma once

#include <algorithm>
#include <functional>

#include "lbm/problems.hpp"

namespace coppice::test {

inline RefinedRegion regionOf(int level, const Point& min, const Point& max) {
  return {level, [=](const BoundingBox& box) {
            const Point shared = componentMin(box.max, max) - componentMax(box.min, min);
            return shared.x > 0 && shared.y > 0 && shared.z > 0;
          }};
}

/// Refines around a point that goes round a circle.
inline lbm::Criterion orbit(int level, const Point& center, double radius, double period) {
  return {lbm::Criterion::Kind::function, 1, level, [=](const BoundingBox& box, double time) {
            const double angle = 2 * pi * time / period;
            const Point point = center + Point{std::cos(angle), std::sin(angle), 0} * radius;
            return componentMin(componentMax(point, box.min), box.max) == point ? 2.0 : 0.0;
          }};
}

/// The moment engine, and one on populations.
inline constexpr std::array bothEngines{lbm::CollisionModel::cumulant, lbm::CollisionModel::trt};

inline lbm::FlowProblem on(lbm::CollisionModel collision, lbm::FlowProblem problem) {
  problem.collision = collision;
  if (problem.usesPopulations()) problem.lattice = problem.grid.cells.z == 1 ? lbm::Lattice::d2q9 : lbm::Lattice::d3q19;
  return problem;
}

/// The same flow on the cells and steps of a level, everywhere.
inline lbm::FlowProblem uniformlyAt(int level, lbm::FlowProblem problem) {
  problem.grid = gridOfLevel(problem.grid, level);
  problem.timeStep = std::ldexp(problem.timeStep, -level);
  problem.refinement = {};
  return problem;
}

inline bool isEmulated() { return !device().isGpu() && device() != Device::cpu(); }

struct RefinedRun : Simulation {
  using Simulation::Simulation;

  /// Whether the forest has changed.
  bool adapt() {
    const lbm::Regridding done = flow.adapt();
    if (done.plan) forest = done.plan->forest;
    refusedSplits += done.refusedSplits;
    return done.plan.has_value();
  }

  /// Calls `visit(position, level, values)` for the fluid cells of this rank's leaves.
  using Visit = std::function<void(const Point&, int, const double*)>;
  void forEachLeafCell(lbm::Quantity quantity, const Visit& visit) const {
    forEachLeafCell(flow.cellData(quantity), visit);
  }
  void forEachLeafCell(const CellData& data, const Visit& visit, bool withSolids = false) const {
    const CellData solid = flow.cellData(lbm::Quantity::solid);
    for (const int block : forest.localBlocks({.leavesOnly = true})) {
      const BlockId id = forest.localId(block);
      const CellInterval cells = forest.interval(id);
      const std::vector<double> values = data.readAsDouble(block, cells);
      const std::vector<double> isSolid = solid.readAsDouble(block, cells);
      cells.forEach([&](const Cell& cell) {
        if (!withSolids && isSolid[cells.indexOf(cell)] != 0) return;
        visit(gridOfLevel(problem.grid, id.level).center(cell), id.level,
              &values[cells.indexOf(cell) * data.components]);
      });
    }
  }

  /// The largest distance of a vector quantity from an exact one. NaN if any value is.
  double largestError(lbm::Quantity quantity, const std::function<Point(const Point&)>& exact) const {
    double largest = 0;
    forEachLeafCell(quantity, [&](const Point& position, int /*level*/, const double* v) {
      const Point error = Point{v[0], v[1], v[2]} - exact(position);
      largest = reference::worse(largest, std::sqrt(dot(error, error)));
    });
    return forest.communicator().allReduce(largest, [](double a, double b) { return reference::worse(a, b); });
  }

  /// The same for a scalar.
  double largestError(const std::string& scalar, const std::function<double(const Point&)>& exact,
                      bool withSolids = false) const {
    double largest = 0;
    forEachLeafCell(
        flow.scalar(scalar),
        [&](const Point& position, int /*level*/, const double* value) {
          largest = reference::worse(largest, std::abs(*value - exact(position)));
        },
        withSolids);
    return forest.communicator().allReduce(largest, [](double a, double b) { return reference::worse(a, b); });
  }

  std::int64_t refusedSplits = 0;
};

}  // namespace coppice::test
