#include <omp.h>

#include <numeric>

#include "coppice/device/detail/tile.hpp"
#include "lbm/problems.hpp"

namespace coppice::test {
namespace {

using lbm::FaceType;
using lbm::FlowProblem;

/// All that a run reports, to be compared bit for bit.
struct Outcome {
  std::string digest;
  std::vector<double> sums;

  bool operator==(const Outcome&) const = default;
};

Outcome outcomeOf(const FlowProblem& problem, const Cell& blockCells, const Communicator& ranks, Device on, int steps) {
  Simulation run(problem, blockCells, ranks, on);
  run.flow.velocityChange();
  run.advance(detail::TileEmulator::of(device()) != nullptr ? 2 : steps);
  const lbm::FlowTotals totals = run.flow.totals();
  Outcome outcome{run.digest(), {totals.mass, totals.kineticEnergy, totals.dissipation, run.flow.velocityChange()}};
  const auto add = [&](const Point& p) { outcome.sums.insert(outcome.sums.end(), {p.x, p.y, p.z}); };
  add(totals.meanVelocity);
  for (const lbm::BodyLoad& load : run.flow.loads()) {
    add(load.force);
    add(load.torque);
  }
  for (const lbm::OpeningState& opening : run.flow.openings()) add({opening.flow, opening.pressure, 0});
  const std::vector<lbm::SurfaceSample> own = run.flow.surface();
  std::vector<lbm::SurfaceSample> surface = ranks.gather(std::span(own));
  std::ranges::sort(surface, {}, [](const lbm::SurfaceSample& s) {
    return std::array{s.position.x, s.position.y, s.position.z, s.pressure, s.normal.x, s.normal.y, s.normal.z};
  });
  ranks.broadcast(surface);
  for (const lbm::SurfaceSample& sample : surface) add(sample.position * sample.pressure + sample.shearStress);
  const std::vector<double> vorticity = reference::gatherAll(run.forest, run.flow.cellData(lbm::Quantity::vorticity));
  outcome.sums.push_back(std::inner_product(vorticity.begin(), vorticity.end(), vorticity.begin(), 0.0));
  return outcome;
}

/// Against one block on one CPU thread, so the GPU's kernels are held to the CPU's bits too.
void expectTheSameEverywhere(const FlowProblem& problem, const std::vector<Cell>& blockShapes, int steps = 25) {
  const int usualThreads = omp_get_max_threads();
  omp_set_num_threads(1);
  FlowProblem plain = problem;
  plain.storage = lbm::Storage::automatic;
  const Outcome expected = outcomeOf(plain, problem.grid.cells, Communicator::self(), Device::cpu(), steps);
  // With three ranks, the split gives a group of two and a group of one.
  for (const Communicator& ranks : {world(), world().split(world().rank() / 2)}) {
    for (const Cell& blockCells : blockShapes) {
      omp_set_num_threads(omp_get_max_threads() == 1 && world().size() == 1 ? 2 : 1);
      const Outcome outcome = outcomeOf(problem, blockCells, ranks, device(), steps);
      EXPECT_EQ(outcome.digest, expected.digest) << blockCells << " on " << ranks.size() << " ranks";
      EXPECT_EQ(outcome.sums, expected.sums) << blockCells << " on " << ranks.size() << " ranks";
    }
  }
  omp_set_num_threads(usualThreads);
}

TEST(Decomposition, NeverShowsInATunnelWithBodies) {
  FlowProblem problem{
      .grid = {.cells = {101, 37, 13}},
      .viscosity = 1e-4,
      .acceleration = {0, 0, -1e-5},
      .smagorinskyConstant = 0.1,
      .outflowViscosity = 0.02,
      .rampTime = 10,
      .bodies = {bodyOf(Sphere({30, 17, 5}, 6.5)), bodyOf(Box(BoundingBox{{59, 7, -1}, {81, 25, 20}}))}};
  problem.faces = {{{FaceType::velocity, Point{0.05, 0, 0}},
                    {FaceType::outflow},
                    {FaceType::slip},
                    {FaceType::pressure},
                    {FaceType::wall, Point{0.05, 0, 0}},
                    {FaceType::wall}}};
  stir(problem);
  expectTheSameEverywhere(problem, {{64, 32, 32}, {20, 8, 6}, {101, 12, 4}});
  problem.precision = lbm::Precision::fp16;
  problem.storage = lbm::Storage::compact;
  expectTheSameEverywhere(problem, {{20, 19, 4}});
}

TEST(Decomposition, NeverShowsWithPlatesOpeningsAndWallsThatSlide) {
  const Placement tilted{.rotationDegrees = {10, 20, 35}, .translation = {19, 1, 3}};
  FlowProblem problem{.grid = {.cells = {21, 13, 7}},
                      .periodic = {true, true, false},
                      .viscosity = 0.03,
                      .smagorinskyConstant = 0.1,
                      .rampTime = 10,
                      .bodies = {bodyOf(Sphere({5, 6, 2}, 3.5)), bodyOf(Box({{-6, 0, -9}, {6, 0.1, 9}}, tilted))},
                      .openings = {{{11, 9, 3}, {1, 0.3, 0.1}, 3, lbm::Opening::Kind::parabolicFlow, 0.3},
                                   {{16, 8, 4}, {-1, 0, 0.4}, 2, lbm::Opening::Kind::pressure, 0.001}}};
  problem.bodies[0].wallModel = true;
  problem.bodies[1].velocity =
      Formula<Point>([](const Point& p, double t) { return Point{0.001 * p.y, 0, 1e-4 * t}; }, {});
  stir(problem);
  for (const auto collision : {lbm::CollisionModel::cumulant, lbm::CollisionModel::trt}) {
    problem.collision = collision;
    expectTheSameEverywhere(problem, {{8, 4, 3}, {20, 7, 7}}, 70);
  }
}

TEST(Decomposition, NeverShowsInAPeriodicBoxWithOneCellEdgeBlocks) {
  for (const auto precision : {lbm::Precision::fp16, lbm::Precision::fp32, lbm::Precision::fp64}) {
    FlowProblem problem{.grid = {.cells = {33, 17, 5}}, .periodic = {true, true, true}, .precision = precision};
    stir(problem);
    expectTheSameEverywhere(problem, {{16, 16, 16}, {33, 17, 5}, {8, 4, 2}});
    problem.storage = lbm::Storage::compact;
    expectTheSameEverywhere(problem, {{33, 17, 5}, {12, 4, 2}});
  }
}

/// Each rank has one deep block, most of which is swept while the messages travel. Walls and faces lie in both parts.
TEST(Decomposition, NeverShowsWhereTheBorderGoesFirst) {
  FlowProblem problem{.grid = {.cells = {33, 17, 53}},
                      .periodic = {false, false, true},
                      .viscosity = 0.03,
                      .bodies = {bodyOf(Sphere({14, 4, 19}, 7.5))}};
  problem.faces = {{{FaceType::velocity, Point{0.03, 0, 0}}, {FaceType::outflow}, {FaceType::wall}, {FaceType::slip}}};
  stir(problem);
  for (const auto collision : {lbm::CollisionModel::cumulant, lbm::CollisionModel::trt}) {
    problem.collision = collision;
    expectTheSameEverywhere(problem, {{33, 17, 18}}, 6);
  }
}

TEST(Decomposition, TheDigestSeesOneChangedCell) {
  FlowProblem problem{.grid = {.cells = {9, 8, 7}}};
  const std::string atRest = Simulation(problem).digest();
  problem.initialPressure = steadyFormula([](const Point& p) { return p == Point{8.5, 7.5, 6.5} ? 1e-30 : 0.0; });
  EXPECT_NE(Simulation(problem).digest(), atRest);
}

}  // namespace
}  // namespace coppice::test
