#include "coppice/core/error.hpp"
#include "refined_flow/refined_run.hpp"
#include "support/random.hpp"

// Scalars on several levels, and through regrids.
namespace coppice::test {
namespace {

using lbm::Criterion;
using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Precision;

/// A sealed box with a lid, and a cylinder that the levels sweep over.
FlowProblem stirredBox(lbm::CollisionModel collision, bool flat) {
  FlowProblem problem{.grid = {.cells = {flat ? 28 : 16, flat ? 24 : 12, flat ? 1 : 8}},
                      .periodic = {false, false, true},
                      .precision = Precision::fp64,
                      .viscosity = 0.02};
  const Point size = problem.grid.cells.as<double>();
  problem.faces[3].velocity = Point{0.05, 0, 0};
  problem.initialVelocity = steadyFormula([=](const Point& p) {
    const double x = pi * p.x / size.x;
    const double y = pi * p.y / size.y;
    return Point{-std::sin(x) * std::cos(y) * size.x / size.y, std::cos(x) * std::sin(y), 0} * 0.04;
  });
  problem.refinement.criteria = {orbit(flat ? 2 : 1, size / 2, 0.4 * size.y, 13)};
  problem.scalars = {{.diffusivity = 1e-3,
                      .initial = steadyFormula([](const Point& p) { return std::sin(p.x * p.y / 40) > 0 ? 3.0 : 2.0; }),
                      .name = "dye"}};
  return on(collision, problem);
}

TEST(RefinedScalars, TheTotalAndTheBoundsAreKeptThroughAHundredRegrids) {
  if (isEmulated()) GTEST_SKIP() << "takes many steps";
  for (int variant = 0; variant < 4; ++variant) {
    const bool flat = variant != 3;
    FlowProblem problem = stirredBox(bothEngines[variant % 2], flat);
    if (variant > 0) problem.bodies = {bodyOf(Cylinder({9.3, 7.1, 0}, 3.4, 2))};
    if (variant == 2) problem.scalars[0].diffusivity = 0.12;
    problem.scalars.push_back(
        {.diffusivity = 0.01, .initial = 5.0, .reference = 4, .expansion = 1e-9, .gravity = {1, 0, 0}, .name = "even"});
    RefinedRun run(problem, {4, 4, 4});
    run.adapt();
    const double total = run.flow.scalarFlows("dye").total;
    for (int regrids = 0; regrids < (flat ? 100 : 10);) {
      run.advance(1);
      regrids += run.adapt() ? 1 : 0;
      ASSERT_FALSE(run.flow.divergence());
    }
    EXPECT_NEAR(run.flow.scalarFlows("dye").total / total, 1, 1e-12) << variant;
    EXPECT_LE(run.largestError("dye", [](const Point&) { return 2.5; }), 0.5 + 1e-9) << variant;
    EXPECT_LE(run.largestError("even", [](const Point&) { return 5.0; }), 1e-12) << variant;
  }
}

TEST(RefinedScalars, MakeNoNewExtremumAtAnyPecletNumber) {
  for (unsigned seed = 0; seed < (isEmulated() ? 1 : 6); ++seed) {
    Random random(seed);
    const bool flat = seed % 2 == 0;
    FlowProblem problem{.grid = {.cells = {24, 16, flat ? 1 : 8}}, .periodic = {true, false, true}, .viscosity = 0.02};
    problem.initialVelocity = Point{random.real(-0.1, 0.1), 0, flat ? 0 : random.real(-0.1, 0.1)};
    problem.smagorinskyConstant = random.coin() ? 0.15 : 0;
    problem.refinement.regions = {regionOf(flat ? 2 : 1, {10, 0, 0}, {14, 6, 3})};
    problem.scalars = {{.diffusivity = std::array{0.0, 1e-3, 0.3}[seed % 3],
                        .initial = steadyFormula([phase = random.real(0, 6)](const Point& p) {
                          return std::sin(p.x * p.y / 9 + p.z + phase) > 0 ? 1.0 : 0.0;
                        }),
                        .name = "dye"}};
    RefinedRun run(problem, {4, 4, 4});
    for (int round = 0; round < (isEmulated() ? 1 : 12); ++round) {
      run.advance(1 + round);
      ASSERT_LE(run.largestError("dye", [](const Point&) { return 0.5; }), 0.5 + 1e-6) << seed << ' ' << round;
    }
  }
}

TEST(RefinedScalars, TheRanksNeverShow) {
  for (const auto collision : bothEngines) {
    FlowProblem problem = stirredBox(collision, collision == bothEngines[1]);
    problem.precision = Precision::fp32;
    problem.smagorinskyConstant = 0.1;
    problem.bodies = {bodyOf(Sphere({5.3, 6.1, 1}, 2.6)), bodyOf(Box(BoundingBox{{7.2, -1, -1}, {17, 5.3, 9}}))};
    problem.bodies[0].heat.temperature = 2.0;
    problem.bodies[0].scalars["dye"].flux = 1e-3;
    problem.bodies[1].conductor = {.conductivity = 3, .capacity = 2, .initial = -1.0, .power = 0.1};
    problem.faces[2].heat.temperature = {[](const Point& p, double t) { return std::sin(p.x + t); }, {}};
    problem.heat = {.diffusivity = 0.07, .expansion = 0.01, .gravity = {0, -0.01, 0}};
    problem.zones = {
        {.shape = std::make_shared<Sphere>(Point{4, 9, 1}, 2.2),
         .sources = {{"temperature", 0.01}, {"dye", {[](const Point& p, double t) { return 1e-3 * p.x * t; }, {}}}}}};
    problem.refinement.criteria.push_back(
        {.kind = Criterion::Kind::scalarGradient, .threshold = 0.9, .scalar = "temperature"});
    const auto outcomeOf = [&](const Communicator& ranks, Device on) {
      RefinedRun run(problem, {5, 4, 4}, ranks, on);
      for (int leg = 0; leg < (isEmulated() ? 2 : 6); ++leg) {
        run.adapt();
        run.advance(isEmulated() ? 1 : 2).flow.addToAverages();
      }
      EXPECT_FALSE(run.flow.divergence());
      const lbm::HeatFlows flows = run.flow.heatFlows();
      return std::tuple(run.digest(), flows.faces, flows.bodies, flows.bodyTemperatures,
                        run.flow.scalarFlows("dye").total);
    };
    EXPECT_EQ(outcomeOf(world(), device()), outcomeOf(Communicator::self(), Device::cpu()));
  }
}

TEST(RefinedScalars, ALinearProfileStaysWhereLevelsMeetItsWalls) {
  for (const int depth : {1, 8}) {
    FlowProblem problem{
        .grid = {.cells = {16, 16, depth}}, .periodic = {false, true, true}, .precision = Precision::fp64};
    const auto exact = [](const Point& p) { return 1 - p.x / 16; };
    problem.heat = {.diffusivity = 0.2, .initial = steadyFormula(exact)};
    problem.faces[0].heat.temperature = 1.0;
    problem.faces[1].heat.flux = -0.2 / 16;
    problem.refinement.regions = {regionOf(2, {0, 6, 0}, {2, 8, 2}), regionOf(1, {15, 0, 0}, {16, 1, 1})};
    RefinedRun run(problem, {4, 4, 4});
    run.advance(isEmulated() ? 1 : 10);
    EXPECT_LT(run.largestError("temperature", exact), 1e-14);
    EXPECT_NEAR(run.flow.heatFlows().faces[0], 0.2 * depth, 1e-13);
  }
}

TEST(RefinedScalars, APuffCrossesAFineStripWithSecondOrder) {
  if (isEmulated()) GTEST_SKIP() << "takes many steps";
  const auto errorWith = [](int cells, bool isRefined) {
    const double spacing = 1.0 / cells;
    const auto puff = [](const Point& p, double t) {
      const double variance = 0.004 + 2 * 0.002 * t;
      return 0.004 / variance *
             std::exp(-(std::pow(p.x - 0.25 - t, 2) + std::pow(p.y - 0.4 - 0.3 * t, 2)) / (2 * variance));
    };
    FlowProblem problem{.grid = {.cells = {cells, cells, 1}, .spacing = spacing},
                        .periodic = {true, true, true},
                        .timeStep = 0.1 * spacing,
                        .precision = Precision::fp64,
                        .viscosity = 0.005,
                        .initialVelocity = Point{1, 0.3, 0},
                        .scalars = {{.diffusivity = 0.002, .initial = Formula<double>(puff, {}), .name = "puff"}}};
    if (isRefined) problem.refinement.regions = {regionOf(1, {0.38, 0, -1}, {0.49, 0.62, 1})};
    RefinedRun run(problem, {cells / 8, cells / 8, 1});
    run.advance(4 * cells);
    return run.largestError("puff", [&](const Point& p) { return puff(p, 0.4); });
  };
  const double coarse = errorWith(32, true);
  const double fine = errorWith(64, true);
  EXPECT_LT(fine, errorWith(64, false));
  EXPECT_GT(std::log2(coarse / fine), 1.7);
}

TEST(RefinedScalars, SourcesAddJustWhatTheySay) {
  FlowProblem problem = stirredBox(bothEngines[0], true);
  problem.refinement = {.regions = {regionOf(2, {10, 10, 0}, {13, 13, 1})}};
  problem.timeStep = 0.5;
  problem.scalars[0].source = 1e-3;
  problem.zones = {{.shape = std::make_shared<Box>(BoundingBox{{3, 5, -1}, {12, 12, 2}}), .sources = {{"dye", 0.01}}},
                   {.shape = std::make_shared<Box>(BoundingBox{{11, 2, -1}, {20, 14, 2}}),
                    .sources = {{"dye", {[](const Point&, double t) { return 0.002 * t; }, {.space = false}}}}}};
  RefinedRun run(problem, {4, 4, 4});
  const double before = run.flow.scalarFlows("dye").total;
  const double time = 0.5 * static_cast<double>(run.advance(isEmulated() ? 1 : 8).flow.stepCount());
  EXPECT_NEAR(run.flow.scalarFlows("dye").total - before,
              (1e-3 * 28 * 24 + 0.01 * 9 * 7) * time + 0.001 * time * time * 9 * 12, 1e-10);

  problem.zones[0].sources["smoke"] = 1.0;
  EXPECT_THAT([&] { RefinedRun(problem, {4, 4, 4}); }, throwsWith<UsageError>("smoke"));
}

TEST(RefinedScalars, AnAverageIsTheMeanOfItsSamplesOnAnyLevel) {
  FlowProblem problem = stirredBox(bothEngines[0], true);
  problem.initialVelocity = problem.faces[3].velocity = Point{};
  problem.bodies = {bodyOf(Cylinder({20.3, 17.1, 0}, 2.4, 2))};
  problem.scalars[0] = {.diffusivity = 0.01, .initial = 7.0, .name = "dye"};
  RefinedRun run(problem, {4, 4, 4});
  for (int leg = 0; leg < (isEmulated() ? 2 : 8); ++leg) {
    run.advance(1).flow.addToAverages();
    run.adapt();
  }
  run.forEachLeafCell(run.flow.averageScalar("dye"),
                      [](const Point&, int, const double* mean) { ASSERT_NEAR(*mean, 7, 1e-12); });
}

/// At a Rayleigh number of 10⁴, with the finest level at the heated walls.
TEST(RefinedScalars, TheHeatedCavityOnThreeLevelsHasTheFineGridsNusseltNumber) {
  if (isEmulated() || world().size() > 1) GTEST_SKIP() << "takes many steps";
  constexpr int side = 16;
  FlowProblem problem{.grid = {.cells = {side, side, 1}}, .periodic = {false, false, true}, .viscosity = 0.015};
  const double diffusivity = problem.viscosity / 0.71;
  problem.heat = {.diffusivity = diffusivity,
                  .initial = steadyFormula([](const Point& p) { return 0.5 - p.x / side; }),
                  .expansion = 1e4 * problem.viscosity * diffusivity / std::pow(side, 3),
                  .gravity = {0, -1, 0}};
  problem.faces[0].heat.temperature = 0.5;
  problem.faces[1].heat.temperature = -0.5;
  problem.refinement.regions = {regionOf(2, {0, 0, 0}, {1, side, 1}), regionOf(2, {side - 1, 0, 0}, {side, side, 1})};
  constexpr int steps = 2000;
  const double expected =
      4 * Simulation(uniformlyAt(2, on(bothEngines[1], problem))).advance(4 * steps).flow.heatFlows().faces[0] /
      diffusivity;
  EXPECT_NEAR(expected, 2.243, 0.02);  // De Vahl Davis (1983)
  for (const auto collision : bothEngines) {
    RefinedRun run(on(collision, problem), {4, 16, 1});
    ASSERT_FALSE(run.forest.localBlocks({.level = 0, .leavesOnly = true}).empty());
    const lbm::HeatFlows flows = run.advance(steps).flow.heatFlows();
    EXPECT_NEAR(flows.faces[0] / diffusivity / expected, 1, 0.01);
    EXPECT_NEAR(flows.faces[1] / flows.faces[0], -1, 1e-3);
  }
}

}  // namespace
}  // namespace coppice::test
