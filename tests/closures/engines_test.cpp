#include "closures/channels.hpp"

// What both engines must do alike.
namespace coppice::test {
namespace {

using lbm::FaceType;

using EngineStudy = Study;

TEST_F(EngineStudy, TheVorticityIsRightAtCurvedAndMovingWalls) {
  // Couette's flow over a body whose surface lies near the centres of its cells, and under a lid.
  lbm::FlowProblem given = channelOf(6, 0, 0.1);
  given.bodies = {bodyOf(Box(BoundingBox{{-9, -9, -9}, {9, -4.7, 9}}))};
  given.bodies[0].velocity = Point{-0.01, 0, 0};
  given.faces[3].velocity = Point{0.02, 0, 0};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    Simulation run(problem);
    const auto vorticity = run.advance(3000).snapshot(lbm::Quantity::vorticity);
    for (std::int64_t y = 1; y < 12; ++y)
      EXPECT_NEAR(vorticity({0, y, 0}, 2) / (-0.03 / 10.7), 1, 0.01) << engineOf(problem) << y;
  }
}

TEST_F(EngineStudy, TheViscosityRisesBeforeAnOutflow) {
  lbm::FlowProblem given{.grid = {.cells = {100, 16, 1}},
                         .periodic = {false, true, true},
                         .precision = lbm::Precision::fp64,
                         .viscosity = 0.01,
                         .outflowViscosity = 0.21};
  given.faces[0] = {FaceType::velocity,
                    steadyFormula([](const Point& p) { return Point{0.05 + 0.002 * std::sin(pi * p.y / 8), 0, 0}; })};
  given.faces[1].type = FaceType::outflow;
  given.initialVelocity = Point{0.05, 0, 0};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    Simulation run(problem);
    const auto viscosity = run.advance(4000).snapshot(lbm::Quantity::viscosity);
    EXPECT_NEAR(viscosity({89, 0, 0}), 0.01, 1e-12);
    EXPECT_NEAR(viscosity({94, 0, 0}), 0.06, 1e-12);
    // Over these ten cells, the fluid's own viscosity would leave three quarters of the wave.
    const auto velocity = run.snapshot(lbm::Quantity::velocity);
    const auto wave = [&](std::int64_t x) { return velocity({x, 4, 0}) - velocity({x, 12, 0}); };
    EXPECT_LT(wave(98) / wave(88), 0.5) << engineOf(problem);
  }
}

TEST_F(EngineStudy, EachBodyFollowsItsOwnLawOfTheWall) {
  lbm::FlowProblem given = channelOf(5, 0, 1e-4);
  given.initialVelocity = Point{0.05, 0, 0};
  given.smagorinskyConstant = 0.1;
  given.bodies = {bodyOf(Box(BoundingBox{{-9, -9, -9}, {9, -4, 9}})), bodyOf(Box(BoundingBox{{-9, 4, -9}, {9, 9, 9}}))};
  given.bodies[0].wallModel = given.bodies[1].wallModel = true;
  given.bodies[1].wallLaw = std::make_shared<lbm::WallLaw>([](double u) { return std::max(u, std::pow(u / 8.3, 7)); });
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    const std::vector<lbm::SurfaceSample> samples = Simulation(problem).flow.surface();
    ASSERT_EQ(samples.size(), 4U);
    for (const lbm::SurfaceSample& sample : samples) {
      const double friction = std::sqrt(sample.shearStress.x);
      const double speed = 0.05 / friction;
      const double distance = sample.body == 0 ? lbm::spaldingsLaw(speed) : std::pow(speed / 8.3, 7);
      const double height = problem.usesPopulations() ? 0.5 : 1;
      EXPECT_NEAR(distance / (height * friction / 1e-4), 1, 1e-3) << engineOf(problem) << sample.body;
    }
  }
}

/// With every kind of zone across faces, bodies and the borders of blocks.
lbm::FlowProblem crowdedProblem(bool isFlat) {
  lbm::FlowProblem problem{.grid = {.cells = {37, 19, isFlat ? 1 : 9}},
                           .periodic = {false, false, true},
                           .viscosity = 0.03,
                           .acceleration = {1e-5, 0, 0},
                           .smagorinskyConstant = 0.1,
                           .outflowViscosity = 0.1,
                           .bodies = {bodyOf(Cylinder({11, 8, 0}, 3.3, 2))}};
  problem.faces[0] = {FaceType::velocity, Point{0.03, 0, 0}};
  problem.faces[1].type = FaceType::outflow;
  problem.faces[3].type = FaceType::slip;
  const auto swirl = [](const Point& p, double t) { return Point{std::sin(p.y + t), std::cos(p.x), 0} * 1e-4; };
  problem.zones = {
      {std::make_shared<Sphere>(Point{14, 3, 1}, 6), {0.5, 2, 1}, {1, 1, 1}, Point{1e-4, 0, 0}},
      {std::make_shared<Box>(BoundingBox{Point{28.5, 12.2, -1}, Point{40, 30, 4}}), {}, {}, Formula<Point>(swirl, {})}};
  stir(problem);
  return problem;
}

std::vector<double> readingsOf(Simulation& run) {
  const lbm::FlowTotals totals = run.flow.totals();
  std::vector<double> all{totals.dissipation, totals.unyieldedVolume, run.flow.loads()[0].force.x};
  for (const lbm::Quantity quantity : {lbm::Quantity::vorticity, lbm::Quantity::viscosity})
    std::ranges::copy(reference::gatherAll(run.forest, run.flow.cellData(quantity)), std::back_inserter(all));
  return all;
}

void expectTheSameOnAnyBlocks(const lbm::FlowProblem& problem) {
  const int steps = detail::TileEmulator::of(device()) != nullptr ? 2 : 15;
  Simulation whole(problem, problem.grid.cells, Communicator::self(), Device::cpu());
  ASSERT_FALSE(whole.advance(steps).flow.divergence());
  for (const Cell& blockCells : {Cell{12, 6, 4}, Cell{32, 16, 5}}) {
    Simulation run(problem, blockCells);
    EXPECT_EQ(run.advance(steps).digest(), whole.digest()) << engineOf(problem) << blockCells;
    EXPECT_TRUE(readingsOf(run) == readingsOf(whole)) << engineOf(problem) << blockCells;
  }
}

TEST(Closures, DoNotDependOnBlocksRanksOrTheDevice) {
  for (const lbm::Precision precision : {lbm::Precision::fp32, lbm::Precision::fp64, lbm::Precision::fp16}) {
    for (const bool isFlat : {false, true}) {
      lbm::FlowProblem given = crowdedProblem(isFlat);
      given.precision = precision;
      if (isFlat == (precision == lbm::Precision::fp64))
        given.rheology = lbm::Rheology::herschelBulkley(3e-3, 0.01, 0.7);
      for (lbm::FlowProblem problem : inBothEngines(given)) {
        expectTheSameOnAnyBlocks(problem);
        if (precision != lbm::Precision::fp32) continue;
        problem.storage = problem.usesPopulations() ? lbm::Storage::fluidCells : lbm::Storage::compact;
        expectTheSameOnAnyBlocks(problem);
      }
    }
  }
}

}  // namespace
}  // namespace coppice::test
