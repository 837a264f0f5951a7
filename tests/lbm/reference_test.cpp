#include "lbm/problems.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Precision;

class AgreesWithPlainLoop : public ::testing::TestWithParam<Precision> {
 protected:
  /// The tolerances are some ten roundings of the moments, which reach 0.1, and of their sums over a body.
  static void check(FlowProblem problem, const Cell& blockCells, int steps = 6) {
    problem.precision = GetParam();
    problem.walls = lbm::WallScheme::halfway;
    stir(problem);
    const auto difference = reference::compareWithPlainLoop(problem, world(), blockCells, device(), steps);
    EXPECT_LT(difference.moments, GetParam() == Precision::fp32 ? 2e-7 : 1e-14);
    EXPECT_LT(difference.loads, GetParam() == Precision::fp32 ? 2e-5 : 1e-11);
  }
};

TEST_P(AgreesWithPlainLoop, InAPeriodicBoxOfManyPatches) {
  check({.grid = {.cells = {70, 35, 9}}, .periodic = {true, true, true}, .viscosity = 0.02}, {70, 35, 9}, 3);
}

TEST_P(AgreesWithPlainLoop, InBlocksLongerAndDeeperThanAPatch) {
  check({.grid = {.cells = {300, 3, 2}}, .periodic = {true, false, true}}, {300, 3, 2}, 3);
  check({.grid = {.cells = {3, 10, 131}}, .periodic = {false, true, true}}, {3, 10, 131}, 3);
}

TEST_P(AgreesWithPlainLoop, InOnePlaneThatIsPeriodicOrBetweenWalls) {
  for (const bool periodic : {true, false}) {
    check({.grid = {.cells = {37, 40, 1}},
           .periodic = {true, false, periodic},
           .bodies = {bodyOf(Sphere({9, 20, 0.5}, 4.2))}},
          {20, 40, 1});
  }
}

TEST_P(AgreesWithPlainLoop, WithTurbulenceAForceAndABodyAcrossPeriodicFaces) {
  check({.grid = {.cells = {33, 17, 5}},
         .periodic = {true, true, true},
         .viscosity = 1e-4,
         .acceleration = {2e-4, -1e-4, 5e-5},
         .smagorinskyConstant = 0.17,
         .bodies = {bodyOf(Sphere({2, 3, 2}, 4.2))}},
        {16, 16, 16});
}

TEST_P(AgreesWithPlainLoop, InAClosedRoomOfLowViscosity) {
  check({.grid = {.cells = {9, 7, 8}}, .viscosity = 1e-5, .bodies = {bodyOf(Sphere({1, 2, 4}, 2.3))}}, {5, 7, 4});
}

TEST_P(AgreesWithPlainLoop, InAWindTunnel) {
  FlowProblem problem{
      .grid = {.cells = {41, 13, 11}},
      .viscosity = 1e-3,
      .smagorinskyConstant = 0.1,
      .outflowViscosity = 0.03,
      .rampTime = 4,
      .bodies = {bodyOf(Box(BoundingBox{{8, 3, -1}, {19, 13, 9}})), bodyOf(Cylinder({20, 4, 0}, 2.6, 2))}};
  const auto gust = [](const Point& p, double t) {
    return Point{0.05 + 0.002 * p.y - 0.003 * t, 0.01 * std::sin(t), 0.001 * p.z};
  };
  problem.faces = {{{FaceType::velocity, Formula<Point>(gust, {})},
                    {FaceType::outflow},
                    {FaceType::slip},
                    {FaceType::slip},
                    {FaceType::wall, Point{0.05, 0, 0}},
                    {FaceType::wall}}};
  // The box holds whole blocks, which the forest leaves out.
  ASSERT_LT(lbm::planFlow(problem, world(), {5, 4, 4}).forest.blockCount(), 9 * 4 * 3);
  check(problem, {5, 4, 4});
  check(problem, {41, 13, 11});
}

TEST_P(AgreesWithPlainLoop, ForRandomFacesSizesAndBlocks) {
  Random random(7);
  const auto pick = [&](int low, int high) { return random.integer(low, high); };
  const auto small = [&] { return 0.001 * pick(-40, 40); };
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    FlowProblem problem{.grid = {.cells = {pick(1, 12), pick(1, 9), pick(1, 7)}},
                        .periodic = {pick(0, 3) == 0, pick(0, 3) == 0, pick(0, 3) == 0},
                        .viscosity = 0.01 * pick(1, 20),
                        .acceleration = Point{small(), small(), small()} * 0.01,
                        .smagorinskyConstant = 0.1 * pick(0, 1),
                        .outflowViscosity = 0.1 * pick(0, 2),
                        .rampTime = 3.0 * pick(0, 1)};
    for (lbm::Face& face : problem.faces) {
      face.type = static_cast<FaceType>(std::max(0, pick(-2, 4)));
      if (pick(0, 1) == 0) face.velocity = Point{small(), small(), small()};
      face.pressure =
          Formula<double>([slope = small()](const Point& p, double t) { return 0.01 * slope * (p.x - p.y + t); }, {});
    }
    if (pick(0, 2) > 0) problem.bodies = {bodyOf(Sphere(Cell{pick(0, 8), pick(0, 6), pick(0, 4)}.as<double>(), 2.3))};
    check(problem, {pick(3, 12), pick(3, 9), pick(2, 7)}, 4);
  }
}

INSTANTIATE_TEST_SUITE_P(Precisions, AgreesWithPlainLoop, ::testing::Values(Precision::fp32, Precision::fp64),
                         [](const auto& entry) { return entry.param == Precision::fp32 ? "fp32" : "fp64"; });

}  // namespace
}  // namespace coppice::test
