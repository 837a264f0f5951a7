#include "lbm/problems.hpp"

namespace coppice::test {
namespace {

using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Precision;
using lbm::Quantity;

TEST(Faces, AMovingWallGivesCouettesLine) {
  FlowProblem problem{.grid = {.cells = {2, 2, 10}}, .periodic = {true, true, false}, .precision = Precision::fp64};
  problem.faces[5].velocity = Point{0.003, -0.004, 0};
  const auto velocity = Simulation(problem).advance(4000).snapshot(Quantity::velocity);
  for (int z = 0; z < 10; ++z) {
    EXPECT_NEAR(velocity({0, 1, z}, 0), 0.0003 * (z + 0.5), 1e-9);
    EXPECT_NEAR(velocity({1, 0, z}, 1), -0.0004 * (z + 0.5), 1e-9);
  }
}

TEST(Vorticity, IsCouettesBesideABodyToo) {
  FlowProblem problem{.grid = {.cells = {2, 2, 12}},
                      .periodic = {true, true, false},
                      .precision = Precision::fp64,
                      .bodies = {bodyOf(Box(BoundingBox{{-1, -1, -1}, {3, 3, 2}}))}};
  problem.faces[5].velocity = Point{0.003, 0, 0};
  // The smaller blocks leave the body out of the forest.
  for (const Cell& blockCells : {Cell{2, 2, 12}, Cell{2, 2, 2}}) {
    const auto vorticity = Simulation(problem, blockCells).advance(4000).snapshot(Quantity::vorticity);
    for (int z = 2; z < 12; ++z) EXPECT_NEAR(vorticity({1, 0, z}, 1), 0.0003, 1e-9) << z;
  }
}

TEST(Faces, ASlipFaceIsAPlaneOfSymmetry) {
  const auto flowBelow = [](std::int64_t height, FaceType top) {
    FlowProblem problem{.grid = {.cells = {20, height, 1}},
                        .periodic = {true, false, true},
                        .precision = Precision::fp64,
                        .acceleration = {1e-4, 0, 0},
                        .bodies = {bodyOf(Cylinder({8, 9, 0}, 3.2, 2))}};
    problem.faces[3].type = top;
    return Simulation(problem).advance(200).snapshot(Quantity::velocity);
  };
  const auto half = flowBelow(9, FaceType::slip);
  const auto whole = flowBelow(18, FaceType::wall);
  EXPECT_GT(half({0, 8, 0}), 1e-4);
  CellInterval::ofSize({20, 9, 1}).forEach([&](const Cell& cell) {
    for (int axis = 0; axis < 3; ++axis) ASSERT_NEAR(half(cell, axis), whole(cell, axis), 1e-15) << cell;
  });
}

TEST(Faces, APressureDifferenceGivesPoiseuillesFlow) {
  constexpr double drop = 1e-4;
  FlowProblem problem{.grid = {.cells = {40, 20, 1}}, .periodic = {false, false, true}, .precision = Precision::fp64};
  problem.faces[0] = {.type = FaceType::pressure, .pressure = drop};
  problem.faces[1] = {.type = FaceType::pressure};
  Simulation run(problem);
  const auto pressure = run.advance(8000).snapshot(Quantity::pressure);
  EXPECT_NEAR(run.flow.totals().meanVelocity.x / (drop / 40 * 20 * 20 / (12 * problem.viscosity)), 1, 0.005);
  for (const int x : {0, 13, 39}) EXPECT_NEAR(pressure({x, 7, 0}) / drop, 1 - (x + 0.5) / 40, 0.002);
}

TEST(Faces, FluidUnderGravityComesToRestWithHydrostaticPressure) {
  const Point gravity{2e-7, 3e-7, -1e-6};
  FlowProblem problem{
      .grid = {.cells = {5, 4, 20}}, .precision = Precision::fp64, .acceleration = gravity, .reducedPressure = false};
  problem.faces[0].type = problem.faces[5].type = FaceType::slip;
  Simulation run(problem);
  const auto pressure = run.advance(4000).snapshot(Quantity::pressure);
  EXPECT_NEAR((pressure({4, 3, 19}) - pressure({0, 0, 0})) / dot(gravity, {4, 3, 19}), 1, 1e-4);
  const lbm::FlowTotals totals = run.flow.totals();
  EXPECT_LT(std::sqrt(2 * totals.kineticEnergy / totals.mass), 1e-10);
}

/// The largest pressure in a duct after a pulse of sound has run into one end, over the pulse's own.
double echoFrom(int face, FaceType type) {
  const int axis = face / 2;
  constexpr double amplitude = 1e-4;
  FlowProblem problem{.periodic = {true, true, true}, .viscosity = 1e-3, .reducedPressure = type == FaceType::outflow};
  problem.grid.cells[axis] = 1200;
  problem.periodic[axis] = false;
  problem.faces[face].type = type;
  const double start = face % 2 == 0 ? 100 : 1100;
  const auto pulse = [=](const Point& p) { return amplitude * std::exp(-std::pow((p[axis] - start) / 15, 2)); };
  problem.initialPressure = steadyFormula(pulse);
  problem.initialVelocity = steadyFormula([=](const Point& p) {
    Point velocity;
    velocity[axis] = (face % 2 == 0 ? -1 : 1) * std::sqrt(3.0) * pulse(p);
    return velocity;
  });
  const auto pressure = Simulation(problem, {64, 64, 64}).advance(350).snapshot(Quantity::pressure);
  double echo = 0;
  problem.grid.interval().forEach([&](const Cell& cell) { echo = reference::worse(echo, std::abs(pressure(cell))); });
  return echo / amplitude;
}

TEST(Outflow, LetsSoundOutWhereAFixedDensitySendsItBack) {
  EXPECT_GT(echoFrom(1, FaceType::pressure), 0.7);
  for (int face = 0; face < 6; ++face) EXPECT_LT(echoFrom(face, FaceType::outflow), 0.03) << face;
}

FlowProblem duct() {
  FlowProblem problem{.grid = {.cells = {160, 48, 1}},
                      .periodic = {false, false, true},
                      .viscosity = 1e-5,
                      .smagorinskyConstant = 0.1,
                      .outflowViscosity = 0.025};
  problem.faces = {{{FaceType::velocity, Point{0.05, 0, 0}}, {FaceType::outflow}, {FaceType::slip}, {FaceType::slip}}};
  return problem;
}

TEST(Outflow, LetsAVortexOut) {
  FlowProblem problem = duct();
  problem.initialVelocity = steadyFormula([](const Point& p) {
    const Point r{(p.x - 100) / 6, (p.y - 24) / 6, 0};
    return Point{0.05, 0, 0} + Point{-r.y, r.x, 0} * (0.03 * std::exp(-dot(r, r) / 2));
  });
  Simulation run(problem);
  const auto disturbance = [&] {
    const auto velocity = run.snapshot(Quantity::velocity);
    double squares = 0;
    problem.grid.interval().forEach(
        [&](const Cell& cell) { squares += std::pow(velocity(cell, 0) - 0.05, 2) + std::pow(velocity(cell, 1), 2); });
    return squares;
  };
  const double before = disturbance();
  run.advance(2400);
  EXPECT_LT(disturbance(), 0.01 * before);
}

TEST(Outflow, StaysNearPressureZeroUnderAPulsingInflow) {
  constexpr double speed = 0.01;
  constexpr double frequency = 2 * pi / 4000;
  FlowProblem problem{.grid = {.cells = {40, 1, 1}}, .periodic = {false, true, true}};
  const auto pulse = [](const Point&, double t) { return Point{speed * std::sin(frequency * t), 0, 0}; };
  problem.faces = {{{FaceType::velocity, Formula<Point>(pulse, {.space = false})}, {FaceType::outflow}}};
  Simulation run(problem);
  run.advance(2000);
  // What the inlet needs to accelerate the duct's fluid.
  constexpr double inletPressure = speed * frequency * 40;
  for (int sample = 0; sample < 8; ++sample) {
    EXPECT_NEAR(run.advance(500).snapshot(Quantity::pressure)({39, 0, 0}) / inletPressure, 0, 0.1);
  }
}

TEST(Ramp, TakesAPressureFaceFromTheInitialPressure) {
  FlowProblem problem{.grid = {.cells = {4, 1, 1}},
                      .periodic = {false, true, true},
                      .initialPressure = 1e-3,
                      .rampTime = 2000,
                      .reducedPressure = false};
  problem.faces[0] = {.type = FaceType::pressure, .pressure = 3e-3};
  Simulation run(problem);
  EXPECT_NEAR(run.advance(1000).snapshot(Quantity::pressure)({0, 0, 0}), 2e-3, 1e-5);
  EXPECT_NEAR(run.advance(1000).snapshot(Quantity::pressure)({0, 0, 0}), 3e-3, 1e-5);
}

TEST(Ramp, StartsADuctWithoutRinging) {
  FlowProblem problem = duct();
  problem.grid.cells.y = 2;
  problem.rampTime = 4 * 160 * std::sqrt(3.0);
  Simulation run(problem);
  // The largest pressure at the inlet during the next ramp time, in dynamic pressures. A sudden start gives 23.
  const auto peak = [&] {
    double largest = 0;
    for (int sample = 0; sample < 22; ++sample) {
      largest = reference::worse(largest, std::abs(run.advance(50).snapshot(Quantity::pressure)({0, 0, 0})));
    }
    return largest / (0.5 * 0.05 * 0.05);
  };
  run.advance(std::llround(2 * problem.rampTime));
  // Between faces that reflect, what is left would ring on at the same height.
  const double first = peak();
  const double second = peak();
  EXPECT_LT(first, 1);
  EXPECT_LT(second, first / 4);
  EXPECT_LT(peak(), second / 4);
  EXPECT_NEAR(run.flow.totals().meanVelocity.x, 0.05, 1e-5);
}

TEST(Loads, BalanceTheForceThatDrivesAPeriodicArray) {
  constexpr double spacing = 0.01;
  const Point center = Point{10, 9, 8} * spacing;
  const Point arm{0, 0.5, 0};
  const FlowProblem problem{.grid = {{20, 18, 16}, spacing},
                            .periodic = {true, true, true},
                            .timeStep = 0.002,
                            .precision = Precision::fp64,
                            .density = 1000,
                            .viscosity = 0.01,
                            .acceleration = {1e-3, 0, 0},
                            .bodies = {{std::make_shared<Sphere>(center, 6.2 * spacing), center - arm}}};
  Simulation run(problem);
  const lbm::BodyLoad load = run.advance(3000).flow.loads().front();
  const double drive = run.flow.totals().mass * problem.acceleration.x;
  EXPECT_NEAR(load.force.x / drive, 1, 1e-6);
  EXPECT_NEAR(load.force.y / drive, 0, 1e-9);
  EXPECT_NEAR(load.torque.z / (-arm.y * drive), 1, 1e-6);
}

TEST(Stability, ACavityAtAReynoldsNumberOfAMillionStaysFinite) {
  FlowProblem problem{.grid = {.cells = {24, 24, 24}}, .viscosity = 1e-6, .smagorinskyConstant = 0.1, .rampTime = 200};
  problem.faces[3].velocity = Point{0.08, 0, 0};
  Simulation run(problem);
  const lbm::FlowTotals totals = run.advance(5000).flow.totals();
  EXPECT_FALSE(run.flow.divergence());
  EXPECT_LT(totals.kineticEnergy / totals.mass, 0.5 * 0.08 * 0.08);
}

}  // namespace
}  // namespace coppice::test
