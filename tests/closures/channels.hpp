#pragma once

#include <functional>
#include <vector>

#include "coppice/device/detail/tile.hpp"
#include "lbm/problems.hpp"

// Plane channels in lattice units, for either engine.
namespace coppice::test {

/// For studies of many steps, which other ranks and the emulator would only repeat slowly.
class Study : public ::testing::Test {
 protected:
  void SetUp() override {
    if (world().size() > 1 || detail::TileEmulator::of(device()) != nullptr) GTEST_SKIP() << "takes many steps";
  }
};

inline std::vector<lbm::FlowProblem> inBothEngines(const lbm::FlowProblem& problem) {
  lbm::FlowProblem populations = problem;
  populations.collision = lbm::CollisionModel::trt;
  populations.lattice = problem.grid.cells.z == 1 ? lbm::Lattice::d2q9 : lbm::Lattice::d3q19;
  return {problem, populations};
}

inline const char* engineOf(const lbm::FlowProblem& problem) {
  return problem.usesPopulations() ? "populations" : "moments";
}

/// Between the faces y = ±half.
inline lbm::FlowProblem channelOf(int half, double acceleration, double viscosity) {
  return {.grid = {.cells = {2, std::int64_t{2} * half, 1}, .origin = {0, -1.0 * half, 0}},
          .periodic = {true, false, true},
          .precision = lbm::Precision::fp64,
          .viscosity = viscosity,
          .acceleration = {acceleration, 0, 0}};
}

/// The largest gap between u_x and `exact` at the centres of the fluid cells.
inline double largestGap(const Simulation& run, const std::function<double(const Point&)>& exact) {
  const auto velocity = run.snapshot(lbm::Quantity::velocity);
  const auto solid = run.snapshot(lbm::Quantity::solid);
  double gap = 0;
  run.problem.grid.interval().forEach([&](const Cell& cell) {
    const double own = solid(cell) == 0 ? std::abs(velocity(cell) - exact(run.problem.grid.center(cell))) : 0;
    gap = own <= gap || std::isnan(gap) ? gap : own;
  });
  return gap;
}

}  // namespace coppice::test
