#include "refined_flow/refined_run.hpp"
#include "support/random.hpp"

// Bodies that conduct heat, against exact solutions, on one level and on several.
namespace coppice::test {
namespace {

using lbm::FlowProblem;

class Conduction : public testing::Test {
 protected:
  void SetUp() override {
    if (isEmulated()) GTEST_SKIP() << "takes many steps";
  }

  static FlowProblem stillFluid(const Cell& cells, double diffusivity) {
    return {.grid = {.cells = cells},
            .periodic = {false, true, true},
            .precision = lbm::Precision::fp64,
            .viscosity = 0.02,
            .heat = lbm::Heat{.diffusivity = diffusivity}};
  }

  static lbm::Body slab(double from, double to, const lbm::Conductor& conductor) {
    lbm::Body body = bodyOf(Box(BoundingBox{{from, -99, -99}, {to, 99, 99}}));
    body.conductor = conductor;
    return body;
  }
};

/// No interface lies on a side of a cell, and the first solid fills whole blocks.
TEST_F(Conduction, ACompositeSlabHasTheResistanceOfItsLayers) {
  for (int variant = 0; variant < 3; ++variant) {
    FlowProblem problem = stillFluid({16, variant == 0 ? 2 : 8, 1}, 1);
    problem.bodies = {slab(-1, 5.3, {.conductivity = 200, .capacity = 0.5}),
                      slab(2, 9.48, {.conductivity = 0.4, .capacity = 0.3})};
    problem.faces[0].heat.temperature = 1.0;
    problem.faces[1].heat.temperature = 0.0;
    if (variant > 0) problem.refinement.regions = {regionOf(1, {4, 0, 0}, {12, variant == 1 ? 8.0 : 4.0, 1})};
    const double flux = 1 / (5.3 / 200 + 4.18 / 0.4 + 6.52);
    const auto exact = [=](const Point& p) {
      return 1 - flux * (std::min(p.x, 5.3) / 200 + std::clamp(p.x - 5.3, 0.0, 4.18) / 0.4 + std::max(p.x - 9.48, 0.0));
    };
    RefinedRun run(on(bothEngines[variant % 2], problem), {4, 4, 1});
    const lbm::HeatFlows flows = run.advance(350).flow.heatFlows();
    // Where a level ends across the layers, its two staircases differ.
    const double tolerance = variant < 2 ? 1e-6 : 0.03;
    const double flow = flux * static_cast<double>(problem.grid.cells.y);
    EXPECT_LT(run.largestError("temperature", exact, true), tolerance) << variant;
    EXPECT_NEAR(flows.faces[0] / flow, 1, tolerance) << variant;
    EXPECT_NEAR(flows.bodies[1] / flows.faces[0], 1, 1e-6) << variant;
    EXPECT_NEAR(flows.faces[1] / flows.faces[0], -1, 1e-6) << variant;
  }
}

TEST_F(Conduction, ASheetThinnerThanACellAddsItsResistance) {
  FlowProblem problem = stillFluid({8, 2, 1}, 1);
  problem.bodies = {slab(3.7, 4.1, {.conductivity = 0.1})};
  problem.faces[0].heat.temperature = 1.0;
  problem.faces[1].heat.temperature = 0.0;
  EXPECT_NEAR(RefinedRun(problem).advance(150).flow.heatFlows().faces[0], 2 / (7.6 + 0.4 / 0.1), 1e-6);
}

TEST_F(Conduction, AHeatedRodInAPipeHasItsExactTemperatures) {
  for (const int level : {0, 1}) {
    FlowProblem problem = stillFluid({24, 24, 1}, 1);
    const Point center{12.1, 11.8, 0};
    constexpr double inner = 5.3;
    constexpr double outer = 11.2;
    problem.bodies = {bodyOf(Cylinder(center, inner, 2)), hollowOf(Cylinder(center, outer, 2))};
    problem.bodies[0].conductor = {.conductivity = 4, .source = 0.1};
    problem.bodies[1].heat.temperature = 0.0;
    if (level > 0) problem.refinement.regions = {regionOf(1, {0, 0, 0}, {12, 24, 1})};
    const auto exact = [&](const Point& p) {
      const double r = std::hypot(p.x - center.x, p.y - center.y);
      return 0.1 * inner * inner / 2 * std::log(outer / std::clamp(r, inner, outer)) +
             0.1 * std::max(inner * inner - r * r, 0.0) / (4 * 4);
    };
    RefinedRun run(problem, {4, 4, 1});
    const lbm::HeatFlows flows = run.advance(300).flow.heatFlows();
    EXPECT_LT(run.largestError("temperature", exact, true), 0.02 * exact(center)) << level;
    EXPECT_NEAR(flows.bodies[0] / (0.1 * pi * inner * inner), 1, 2e-3) << level;
    EXPECT_NEAR(flows.bodyTemperatures[0] / (exact(center) - 0.1 * inner * inner / 32), 1, 0.01) << level;
  }
}

/// Two half-spaces in contact meet at the mean of their temperatures, weighted with √(k ρ c).
TEST_F(Conduction, AHotSolidCoolsAsAHalfSpaceDoes) {
  constexpr double wall = 200;
  FlowProblem problem = stillFluid({232, 2, 1}, 0.05);
  problem.bodies = {slab(-1, wall, {.conductivity = 1, .capacity = 0.25, .initial = 1.0})};
  constexpr double time = 400;
  const double contact = 0.5 / (0.5 + std::sqrt(0.05));
  const auto exact = [&](const Point& p) {
    return p.x > wall ? contact * std::erfc((p.x - wall) / std::sqrt(4 * 0.05 * time))
                      : 1 + (contact - 1) * std::erfc((wall - p.x) / std::sqrt(4 * 4 * time));
  };
  RefinedRun run(problem, {32, 4, 1});
  run.advance(400);
  EXPECT_LT(run.largestError("temperature", exact, true), 2e-3);
}

TEST_F(Conduction, AnyMaterialIsStable) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const bool flat = seed % 4 != 0;
    FlowProblem problem = stillFluid({8, 8, flat ? 1 : 4}, std::pow(10, random.real(-1.3, -0.5)));
    problem.initialVelocity = Point{0, 0.03, 0};
    problem.bodies = {bodyOf(Sphere({random.real(3, 5), random.real(3, 5), flat ? 0.5 : 2}, random.real(1, 2.5)))};
    problem.bodies[0].conductor = {.conductivity = std::pow(10, random.real(-2, 2.5)),
                                   .capacity = std::pow(10, random.real(-2, 1)),
                                   .initial = 1.0};
    if (seed % 2 == 1) problem.refinement.regions = {regionOf(1, {0, 0, 0}, {4, 8, 1})};
    RefinedRun run(problem, {4, 4, 4});
    for (int round = 0; round < 10; ++round) {
      run.advance(1 + 8 * round);
      ASSERT_LE(run.largestError("temperature", [](const Point&) { return 0.5; }, true), 0.52) << seed << ' ' << round;
    }
  }
}

TEST_F(Conduction, SolidAndFluidTogetherKeepTheirHeat) {
  FlowProblem problem = stillFluid({24, 16, 1}, 0.05);
  problem.initialVelocity = Point{0, 0.05, 0};
  problem.bodies = {slab(3, 12, {.conductivity = 30, .capacity = 7, .initial = 2.0, .power = 0.5})};
  problem.refinement.regions = {regionOf(2, {4, 4, 0}, {6, 6, 1})};
  RefinedRun run(problem, {4, 4, 1});
  const auto heat = [&] {
    const lbm::HeatFlows flows = run.flow.heatFlows();
    return flows.total + 7 * 9 * 16 * flows.bodyTemperatures[0];
  };
  const double before = heat();
  run.advance(60);
  EXPECT_GT(run.flow.heatFlows().total, 50);
  EXPECT_NEAR(heat() - before, 0.5 * 60, 1e-9);
}

}  // namespace
}  // namespace coppice::test
