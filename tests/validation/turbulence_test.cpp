#include <algorithm>

#include "coppice/core/magnitude.hpp"
#include "coppice/lbm/synthetic_eddies.hpp"
#include "lbm/problems.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using lbm::FlowProblem;
using lbm::Quantity;

TEST(SubgridModel, VanishesInLaminarShearAndNotInAStirredFlow) {
  FlowProblem problem{.grid = {.cells = {6, 8, 6}},
                      .periodic = {true, false, true},
                      .precision = lbm::Precision::fp64,
                      .viscosity = 0.01,
                      .initialVelocity = steadyFormula([](const Point& p) { return Point{0.01, 0, 0.005} * p.y; }),
                      .smagorinskyConstant = 0.1,
                      .subgridModel = lbm::SubgridModel::qr};
  problem.faces[3].velocity = Point{0.08, 0, 0.04};
  const auto eddyViscosity = [&] {
    return Simulation(problem).advance(3).snapshot(Quantity::viscosity)({2, 4, 3}) - 0.01;
  };
  EXPECT_NEAR(eddyViscosity(), 0, 1e-6);
  problem.subgridModel = lbm::SubgridModel::smagorinsky;
  EXPECT_NEAR(eddyViscosity() / (0.01 * std::hypot(0.01, 0.005)), 1, 0.02);
  problem.subgridModel = lbm::SubgridModel::qr;
  stir(problem);
  EXPECT_GT(eddyViscosity(), 1e-5);
}

TEST(WallModel, TheForceOnABodyIsTheMomentumThatTheFluidLoses) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const Placement placement{1, {random.real(0, 90), random.real(0, 90), random.real(0, 90)}, {10.1, 10.2, 10.3}};
    FlowProblem problem{
        .grid = {.cells = {20, 20, 20}},
        .periodic = {true, true, true},
        .precision = lbm::Precision::fp64,
        .viscosity = 1e-6,
        .initialVelocity = Point{0.06, 0, 0},
        .smagorinskyConstant = 0.1,
        .bodies = {seed == 0 ? bodyOf(Sphere({}, 5, placement))
                             : bodyOf(Box({{-5, -3, -0.1 * seed * seed * seed}, {5, 3, 0}}, placement))},
        .subgridModel = lbm::SubgridModel::qr};
    problem.bodies[0].wallModel = true;
    Simulation run(problem);
    const auto momentum = [&] {
      const auto velocity = run.snapshot(Quantity::velocity);
      const auto pressure = run.snapshot(Quantity::pressure);
      double sum = 0;
      problem.grid.interval().forEach([&](const Cell& cell) { sum += (1 + 3 * pressure(cell)) * velocity(cell); });
      return sum;
    };
    run.advance(100);
    const double before = momentum();
    double impulse = 0;
    for (int step = 0; step < 100; ++step, run.advance(1)) impulse += run.flow.loads()[0].force.x;
    EXPECT_NEAR(impulse / (before - momentum()), 1, 0.01) << seed;
  }
}

TEST(WallModel, AFlowAlongABodyOnlyLosesEnergy) {
  Random random(4);
  // Halfway and just beyond, the plain rules of a wall damp least.
  for (const double distance : {0.5, 0.501, random.real(0, 0.5), random.real(0.5, 1)}) {
    const auto start = [](const Point& p) {
      const Point noise{std::sin(91 * p.x * p.y + p.z), std::sin(57 * p.y * p.z + p.x), std::sin(73 * p.z * p.x + p.y)};
      return Point{0.08 * std::exp(-(p.z - 2) * (p.z - 2) / 4), 0, 0} + noise * 0.008;
    };
    FlowProblem problem{.grid = {.cells = {16, 8, 12}},
                        .periodic = {true, true, false},
                        .viscosity = 4e-6,
                        .initialVelocity = steadyFormula(start),
                        .smagorinskyConstant = 0.1,
                        .bodies = {bodyOf(Box(BoundingBox{{-50, -50, -50}, {50, 50, 2.5 - distance}}))},
                        .subgridModel = lbm::SubgridModel::qr};
    problem.bodies[0].wallModel = true;
    Simulation run(problem);
    for (int round = 0; round < 6; ++round) {
      const double before = run.flow.totals().kineticEnergy;
      ASSERT_LT(run.advance(500).flow.totals().kineticEnergy, before) << distance;
    }
  }
}

TEST(WallModel, GivesLittleViscosityToAStrainThatNoFrictionCouldSustain) {
  // The speed is 0.02 at 1.5 cells, where l² S would be 0.41² × 0.02. Spalding's u⁺ is above 16 at y u / ν = 5000.
  FlowProblem problem{.grid = {.cells = {4, 4, 8}},
                      .periodic = {true, true, false},
                      .precision = lbm::Precision::fp64,
                      .viscosity = 6e-6,
                      .initialVelocity = steadyFormula([](const Point& p) { return Point{0.02 * (p.z - 2.5), 0, 0}; }),
                      .smagorinskyConstant = 0.1,
                      .bodies = {bodyOf(Box(BoundingBox{{-50, -50, -50}, {50, 50, 2}}))},
                      .subgridModel = lbm::SubgridModel::qr};
  problem.bodies[0].wallModel = true;
  const double viscosity = Simulation(problem).advance(1).snapshot(Quantity::viscosity)({1, 1, 3});
  EXPECT_LT(viscosity, 0.41 * 0.02 / 16);
  EXPECT_GT(viscosity, 0.41 * 0.02 / 24);
}

TEST(WallModel, AFaceTakesTheStressOfItsLaw) {
  for (const double roughness : {0.0, 0.02}) {
    constexpr double friction = 0.004;
    FlowProblem problem{.grid = {.cells = {2, 4, 1}},
                        .periodic = {true, false, true},
                        .viscosity = 4e-6,
                        .acceleration = {friction * friction / 4, 0, 0},
                        .initialVelocity = Point{0.06, 0, 0},
                        .smagorinskyConstant = 0.1};
    problem.faces[2] = {.velocity = Point{-0.02, 0, 0}, .wallModel = true, .roughness = roughness};
    problem.faces[3].type = lbm::FaceType::slip;
    const double law =
        roughness > 0 ? std::log(1 + 0.5 / roughness) / 0.41 : std::log(0.5 * friction / 4e-6) / 0.41 + 5.2;
    EXPECT_NEAR((Simulation(problem).advance(60000).snapshot(Quantity::velocity)({0, 0, 0}) + 0.02) / friction / law, 1,
                0.02);
  }
}

TEST(SurfacePressure, IsExtrapolatedToTheWall) {
  const auto pressureAt = [](const Point& p) { return dot(p, Point{1e-4, -2e-4, 3e-4}); };
  Simulation run({.grid = {.cells = {12, 12, 12}},
                  .precision = lbm::Precision::fp64,
                  .initialPressure = steadyFormula(pressureAt),
                  .bodies = {bodyOf(Box({{-50, -50, -50}, {50, 50, 0}}, {1, {20, 10, 0}, {6, 6, 5}}))}});
  int checked = 0;
  for (const lbm::SurfaceSample& sample : run.flow.surface()) {
    if (magnitude(sample.position - Point{6, 6, 5}) > 4) continue;
    EXPECT_NEAR(sample.pressure, pressureAt(sample.position), 1e-9);
    ++checked;
  }
  EXPECT_GT(checked, 40);
}

TEST(Fluctuations, AreThoseOfAPlainLoopOverTheSamples) {
  FlowProblem problem{.grid = {.cells = {7, 6, 5}},
                      .periodic = {true, true, true},
                      .precision = lbm::Precision::fp64,
                      .viscosity = 0.01,
                      .keepsFluctuations = true};
  stir(problem);
  Simulation run(problem, {4, 4, 4});
  const Cell cell{5, 2, 4};
  std::vector<std::array<double, 4>> samples;
  for (int sample = 0; sample < 9; ++sample) {
    const auto velocity = run.advance(2).snapshot(Quantity::velocity);
    samples.push_back(
        {velocity(cell, 0), velocity(cell, 1), velocity(cell, 2), run.snapshot(Quantity::pressure)(cell)});
    run.flow.addToAverages();
  }
  const auto covariance = [&](int a, int b) {
    double sum = 0;
    for (const auto& first : samples) {
      for (const auto& second : samples) sum += (first.at(a) - second.at(a)) * (first.at(b) - second.at(b));
    }
    return sum / (2 * 9 * 9);
  };
  int component = 0;
  for (const auto [a, b] : {std::array{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}})
    EXPECT_NEAR(run.snapshot(Quantity::reynoldsStress)(cell, component++), covariance(a, b), 1e-15);
  EXPECT_NEAR(run.snapshot(Quantity::rmsVelocity)(cell, 1), std::sqrt(covariance(1, 1)), 1e-12);
  EXPECT_NEAR(run.snapshot(Quantity::rmsPressure)(cell), std::sqrt(covariance(3, 3)), 1e-12);
}

TEST(SyntheticEddies, HaveUnitVarianceAndTheirIntegralLength) {
  for (const int dimensions : {2, 3}) {
    const lbm::SyntheticEddies eddies({{{1, 0, 0}, {1, 20, 20}}, 0, dimensions, 0.7, 2, 5});
    Point squares;
    double integral = 0;
    constexpr int samples = 12000;
    constexpr int lags = 8;
    for (int sample = 0; sample < samples; ++sample) {
      const Point place{1, 7, 11};
      const Point now = eddies(place, 0.9 * sample);
      squares += Point{now.x * now.x, now.y * now.y, now.z * now.z} / (1.0 * samples);
      for (int lag = 0; lag < lags; ++lag)
        integral += now.x * eddies(place, 0.9 * sample + 0.125 * (lag + 0.5)).x * 0.25 / samples;
    }
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(squares[axis], axis < dimensions ? 1 : 0, 0.06);
    EXPECT_NEAR(integral / 0.7, 1, 0.08);
  }
}

TEST(SyntheticEddies, HaveNoDivergenceAndCarryNothingThroughTheFace) {
  const lbm::SyntheticEddies eddies({{{0, 2, 0}, {3, 2, 2}}, 1, 3, 0.5, -1, 9});
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const Point place{random.real(0, 3), 2, random.real(0, 2)};
    double divergence = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Point step;
      step[axis] = 1e-5;
      divergence += (eddies(place + step, trial) - eddies(place - step, trial))[axis] / 2e-5;
    }
    EXPECT_NEAR(divergence, 0, 1e-5);
  }
  double mean = 0;
  CellInterval::ofSize({150, 1, 100}).forEach([&](const Cell& cell) {
    mean += eddies((cell.as<double>() + Point{0.5, 100, 0.5}) * 0.02, 4).y / 15000;
  });
  EXPECT_NEAR(mean, 0, 1e-3);
}

}  // namespace
}  // namespace coppice::test
