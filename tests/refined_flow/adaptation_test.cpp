#include <malloc.h>

#include "coppice/core/error.hpp"
#include "refined_flow/refined_run.hpp"

namespace coppice::test {
namespace {

using lbm::Criterion;
using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Quantity;

FlowProblem tunnel(lbm::CollisionModel collision) {
  FlowProblem problem{
      .grid = {.cells = {29, 17, 12}}, .periodic = {false, false, true}, .viscosity = 0.02, .smagorinskyConstant = 0.1};
  stir(problem);
  problem.faces[0] = {FaceType::velocity, Point{0.04, 0, 0}};
  problem.faces[1] = {FaceType::outflow};
  problem.faces[3] = {FaceType::slip};
  problem.bodies = {bodyOf(Sphere({11.2, 7.9, 1.3}, 5.2))};
  problem.bodies[0].wallModel = true;
  problem.refinement.criteria = {orbit(2, {15, 8, 3}, 7, 9), {.threshold = 0.07, .level = 1}};
  return on(collision, problem);
}

TEST(AdaptiveFlow, TheRanksNeverShow) {
  std::vector problems{tunnel(bothEngines[0]), tunnel(bothEngines[1])};
  if (!isEmulated()) problems.emplace_back(tunnel(lbm::CollisionModel::cumulant)).precision = lbm::Precision::fp16;
  for (const FlowProblem& problem : problems) {
    RefinedRun shared(problem, {8, 6, 6});
    RefinedRun alone(problem, {8, 6, 6}, Communicator::self(), Device::cpu());
    int changes = 0;
    for (int leg = 0; leg < (isEmulated() ? 2 : 5); ++leg) {
      changes += shared.adapt() ? 1 : 0;
      alone.adapt();
      shared.advance(isEmulated() ? 1 : 3).flow.addToAverages();
      alone.advance(isEmulated() ? 1 : 3).flow.addToAverages();
      ASSERT_EQ(shared.digest(), alone.digest()) << leg;
    }
    EXPECT_GE(changes, 2);
    EXPECT_FALSE(shared.flow.divergence());
    EXPECT_EQ(shared.flow.totals().kineticEnergy, alone.flow.totals().kineticEnergy);
    EXPECT_EQ(shared.flow.loads()[0].force, alone.flow.loads()[0].force);
    EXPECT_LT(shared.largestError(Quantity::averageVelocity, [](const Point&) { return Point{}; }), 0.15);
  }
}

/// Splitting and merging are exact for it, if it is so slow that its square does not count.
TEST(AdaptiveFlow, AShearFlowSurvivesBlocksThatSplitAndMerge) {
  if (isEmulated()) GTEST_SKIP() << "takes many steps";
  for (const auto collision : bothEngines) {
    const auto exact = [](const Point& p) { return Point{1e-8 * p.y / 24, 0, 0}; };
    FlowProblem problem{.grid = {.cells = {24, 24, 1}},
                        .periodic = {true, false, true},
                        .precision = lbm::Precision::fp64,
                        .viscosity = 0.01,
                        .initialVelocity = steadyFormula(exact),
                        .refinement = {.criteria = {orbit(3, {12, 12, 0.5}, 11, 7)}}};
    problem.faces[3].velocity = exact({0, 24, 0});
    RefinedRun run(on(collision, problem), {8, 8, 1});
    for (int leg = 0; leg < 10; ++leg) {
      EXPECT_TRUE(run.adapt());
      run.advance(1);
      EXPECT_LT(run.largestError(Quantity::velocity, exact), 1e-17) << leg;
    }
  }
}

TEST(AdaptiveFlow, FluidAtRestKeepsItsPressureAndAveragesAndPushesNoBody) {
  if (isEmulated()) GTEST_SKIP() << "takes many steps";
  constexpr double pressure = 1e-3;
  for (const auto collision : bothEngines) {
    RefinedRun run(on(collision, {.grid = {.cells = {32, 32, 1}},
                                  .periodic = {false, false, true},
                                  .precision = lbm::Precision::fp64,
                                  .initialPressure = pressure,
                                  .bodies = {bodyOf(Cylinder({15.3, 16.4, 0}, 8, 2))},
                                  .refinement = {.criteria = {orbit(2, {16.1, 16.1, 0.5}, 9, 10)}}}),
                   {8, 8, 1});
    for (int leg = 0; leg < 5; ++leg) {
      EXPECT_TRUE(run.adapt());
      run.advance(2).flow.addToAverages();
      EXPECT_THAT(run.flow.bodiesAcrossLevels(), ::testing::ElementsAre(0));
      const lbm::BodyLoad load = run.flow.loads()[0];
      EXPECT_LT(dot(load.force, load.force) + dot(load.torque, load.torque), 1e-26) << leg;
      for (const Quantity quantity : {Quantity::pressure, Quantity::averagePressure}) {
        double error = 0;
        run.forEachLeafCell(quantity, [&](const Point&, int, const double* value) {
          error = reference::worse(error, std::abs(*value - pressure));
        });
        EXPECT_LT(error, 1e-14) << leg;
      }
    }
  }
}

TEST(AdaptiveFlow, KeepsToItsBudgetAndSaysSo) {
  FlowProblem problem{.grid = {.cells = {32, 32, 1}}, .periodic = {true, true, true}};
  stir(problem);
  problem.refinement = {.criteria = {{.threshold = 1e-9, .level = 3}}, .maxBlocks = 50};
  RefinedRun run(problem, {8, 8, 1});
  for (int leg = 0; leg < 2; ++leg) {
    run.adapt();
    EXPECT_THAT(run.forest.blockCount(), ::testing::AllOf(::testing::Gt(46), ::testing::Le(50)));
    run.advance(1);
  }
  EXPECT_GT(run.refusedSplits, 0);
  problem.refinement.regions = {regionOf(2, {0, 0, 0}, {32, 32, 1})};
  EXPECT_THAT([&] { lbm::planFlow(problem, world(), {8, 8, 1}); }, throwsWith<MemoryError>("more than 50 blocks"));
}

TEST(AdaptiveFlow, MemoryIsFlatOverAThousandRegriddings) {
  if (isEmulated() || world().size() > 1) GTEST_SKIP() << "takes many steps";
  for (const auto collision : bothEngines) {
    RefinedRun run(on(collision, {.grid = {.cells = {24, 24, 1}},
                                  .periodic = {true, true, true},
                                  .acceleration = {1e-6, 0, 0},
                                  .bodies = {bodyOf(Cylinder({12, 12, 0}, 5, 2))},
                                  .refinement = {.criteria = {orbit(1, {12.1, 12.1, 0.5}, 8, 4)}}}),
                   {8, 8, 1});
    const auto usedAfter = [&](int regriddings) {
      for (int i = 0; i < regriddings; ++i) {
        EXPECT_TRUE(run.adapt());
        run.advance(1);
      }
      return std::array{static_cast<double>(run.flow.bytes()),
                        static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd)};
    };
    const auto early = usedAfter(40);
    const auto late = usedAfter(1000);
    EXPECT_EQ(late[0], early[0]);
    // The allocator's own caches vary, but a leak of 64 bytes each time would show.
    EXPECT_LT(late[1] - early[1], 64'000);
  }
}

TEST(RefinedFlow, AnOpeningLiesOnTheFinestLevelAndGivesItsFlow) {
  if (isEmulated()) GTEST_SKIP() << "takes many steps";
  for (const auto collision : bothEngines) {
    FlowProblem problem{
        .grid = {.cells = {64, 16, 1}},
        .periodic = {false, false, true},
        .precision = lbm::Precision::fp64,
        .openings = {{.center = {6.2, 8, 0.5}, .radius = 4, .kind = lbm::Opening::Kind::uniformFlow, .value = 0.1}},
        .refinement = {.regions = {regionOf(2, {63, 0, 0}, {64, 1, 1})}}};
    problem.faces[1] = {FaceType::pressure};
    RefinedRun run(on(collision, problem), {8, 8, 1});
    EXPECT_TRUE(run.forest.find({2, {3, 4, 0}}));
    EXPECT_NEAR(run.advance(10).flow.openings()[0].flow, 0.1, 1e-9);
  }
}

TEST(RefinedFlow, ReportsADivergenceOnAFineLevelInCoarseTerms) {
  FlowProblem problem{.grid = {.cells = {32, 16, 1}}, .periodic = {true, true, true}};
  problem.initialPressure = steadyFormula([](const Point& p) { return p.x == 12.25 && p.y == 4.75 ? NAN : 0.0; });
  problem.refinement.regions = {regionOf(1, {8, 0, 0}, {16, 8, 1})};
  RefinedRun run(problem, {8, 8, 1});
  const std::optional<lbm::Divergence> found = run.advance(2).flow.divergence();
  ASSERT_TRUE(found);
  EXPECT_EQ(found->step, 0);
  EXPECT_EQ(found->cell, (Cell{12, 4, 0}));
}

}  // namespace
}  // namespace coppice::test
