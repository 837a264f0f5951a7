#include <algorithm>

#include "coppice/core/error.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "lbm/problems.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using lbm::CollisionModel;
using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Opening;
using lbm::Quantity;

double lengthOf(const Point& vector) { return std::sqrt(dot(vector, vector)); }

/// A square of no thickness in the plane y = 0, before the placement.
MeshShape sheet(const Placement& placement) {
  return MeshShape({{{-90, 0, -90}, {90, 0, -90}, {90, 0, 90}, {-90, 0, 90}}, {{0, 1, 2}, {0, 2, 3}}}, placement);
}

MeshShape facetedSphere(double radius, const Point& center) {
  constexpr int rings = 48;
  TriangleMesh mesh;
  for (int ring = 0; ring <= rings; ++ring) {
    for (int i = 0; i < 2 * rings; ++i) {
      const double width = ring % rings == 0 ? 0 : std::sin(pi * ring / rings);
      mesh.vertices.push_back(
          {width * std::cos(pi * i / rings), width * std::sin(pi * i / rings), std::cos(pi * ring / rings)});
      const int here = 2 * rings * ring + i;
      const int next = 2 * rings * ring + (i + 1) % (2 * rings);
      if (ring == rings) continue;
      mesh.triangles.push_back({here, here + 2 * rings, next});
      mesh.triangles.push_back({next, here + 2 * rings, next + 2 * rings});
    }
  }
  return MeshShape(mesh, {.scale = radius, .translation = center});
}

/// Zick and Homsy's K for a simple cubic array of spheres that fill 21.6% of space.
double arrayDrag(double viscosity, bool faceted) {
  constexpr double edge = 20;
  constexpr double radius = 0.37221 * edge;
  const Point center{10.2, 9.9, 10.3};
  const FlowProblem problem{
      .grid = {.cells = {20, 20, 20}},
      .periodic = {true, true, true},
      .viscosity = viscosity,
      .acceleration = {1e-5 * viscosity, 0, 0},
      .bodies = {faceted ? bodyOf(facetedSphere(radius, center)) : bodyOf(Sphere(center, radius))},
      .collision = CollisionModel::trt,
      .lattice = lbm::Lattice::d3q19};
  Simulation run(problem, {20, 20, 20});
  const double speed = run.advance(std::llround(100 / viscosity)).flow.totals().meanVelocity.x;
  return problem.acceleration.x * std::pow(edge, 3) / (6 * pi * viscosity * radius * speed);
}

TEST(SphereArray, HasZickAndHomsysDragAtAnyViscosity) {
  const double drag = arrayDrag(0.4, false);
  EXPECT_NEAR(drag / 7.442, 1, 0.02);
  EXPECT_NEAR(arrayDrag(0.1, false) / drag, 1, 0.001);
  EXPECT_NEAR(arrayDrag(0.4, true) / drag, 1, 0.01);
}

/// Each test runs on both engines.
class Walls : public ::testing::TestWithParam<CollisionModel> {
 protected:
  static Simulation start(FlowProblem problem) {
    problem.collision = GetParam();
    if (problem.usesPopulations())
      problem.lattice = problem.grid.cells.z == 1 ? lbm::Lattice::d2q9 : lbm::Lattice::d3q19;
    return Simulation(problem, problem.grid.cells);
  }

  /// Along z, and settled.
  static Simulation pipe(double radius) {
    const auto width = static_cast<std::int64_t>(2 * radius + 3);
    Simulation run = start({.grid = {.cells = {width, width, 2}, .origin = {-radius - 1.2, -radius - 1.4, 0}},
                            .periodic = {false, false, true},
                            .precision = lbm::Precision::fp64,
                            .acceleration = {0, 0, 1e-6},
                            .bodies = {hollowOf(Cylinder({}, radius, 2))}});
    run.advance(std::llround(20 * radius * radius));
    return run;
  }
};

TEST_P(Walls, APipeConvergesAtSecondOrder) {
  const auto errorAt = [](double radius) {
    const Simulation run = pipe(radius);
    const auto velocity = run.snapshot(Quantity::velocity);
    double error = 0;
    double norm = 0;
    run.problem.grid.interval().forEach([&](const Cell& cell) {
      const Point p = run.problem.grid.center(cell);
      const double exact = std::max(1e-6 * (radius * radius - p.x * p.x - p.y * p.y) / 0.4, 0.0);
      error += std::pow(velocity(cell, 2) - exact, 2);
      norm += exact * exact;
    });
    return std::sqrt(error / norm);
  };
  const double fine = errorAt(12.6);
  EXPECT_LT(fine, 0.005);
  EXPECT_GT(std::log(errorAt(4.2) / fine) / std::log(3), 1.8);
}

TEST_P(Walls, APipesSurfaceHasTheExactShearStress) {
  constexpr double radius = 10.3;
  Simulation run = pipe(radius);
  const std::vector<lbm::SurfaceSample> samples = run.flow.surface();
  ASSERT_GT(samples.size(), 2 * 2 * pi * radius);
  double mean = 0;
  for (const lbm::SurfaceSample& sample : samples) {
    const Point outwards{sample.position.x, sample.position.y, 0};
    EXPECT_NEAR(lengthOf(outwards), radius, 0.05);
    EXPECT_NEAR(dot(sample.normal, outwards) / radius, -1, 0.01);
    EXPECT_NEAR(sample.pressure, 0, 1e-7);
    const double share = sample.shearStress.z / (1e-6 * radius / 2);
    mean += share / static_cast<double>(samples.size());
  }
  // The cells lie 0.6 cells from the wall on average, where the stress is that much lower.
  EXPECT_NEAR(mean, 1 - 0.6 / radius, 0.02);
  EXPECT_NEAR(run.flow.loads()[0].force.z / (1e-6 * run.flow.totals().mass), 1, 1e-3);
}

TEST_P(Walls, ASpinningCylinderGivesTaylorCouetteFlow) {
  constexpr double inner = 8.3;
  constexpr double outer = 18.6;
  constexpr double rate = 0.002;
  FlowProblem problem{.grid = {.cells = {40, 40, 1}, .origin = {-20.2, -19.9, 0}},
                      .periodic = {false, false, true},
                      .precision = lbm::Precision::fp64,
                      .rampTime = 100,
                      .bodies = {bodyOf(Cylinder({}, inner, 2)), hollowOf(Cylinder({}, outer, 2))}};
  problem.bodies[0].torqueCenter = problem.bodies[1].torqueCenter = {};
  problem.bodies[0].velocity = Formula<Point>(
      [](const Point& p, double time) { return Point{-p.y, p.x, 0} * (rate * std::tanh((time - 300) / 40)); }, {});
  Simulation run = start(problem);
  const double mass = run.flow.totals().mass;
  EXPECT_GT(run.advance(250).flow.loads()[0].torque.z, 0);
  const auto velocity = run.advance(1500).snapshot(Quantity::velocity);
  const double strength = rate * inner * inner / (1 - inner * inner / (outer * outer));
  double worst = 0;
  problem.grid.interval().forEach([&](const Cell& cell) {
    const Point p = problem.grid.center(cell);
    const double r = std::hypot(p.x, p.y);
    if (r < inner || r > outer) return;
    const Point exact = Point{-p.y, p.x, 0} * (strength * (1 / (r * r) - 1 / (outer * outer)));
    worst = std::max(worst, lengthOf(Point{velocity(cell, 0), velocity(cell, 1), 0} - exact) / (rate * inner));
  });
  const double torque = 4 * pi * problem.viscosity * strength;
  EXPECT_LT(worst, 0.02);
  EXPECT_NEAR(run.flow.loads()[0].torque.z / torque, -1, 0.01);
  EXPECT_NEAR(run.flow.loads()[1].torque.z / torque, 1, 0.01);
  EXPECT_NEAR(run.flow.totals().mass / mass, 1, 1e-7);
}

TEST_P(Walls, APlateThinnerThanACellKeepsTheFlowOnOneSide) {
  const Point middle{6.5, 7.5, 2.5};
  for (const Point& degrees : {Point{}, Point{0, 0, 45}, Point{21, 0, -13}}) {
    for (const double shift : {0.0, 0.3, 0.5}) {
      const Placement placement{.rotationDegrees = degrees, .translation = middle + Point{0, shift, 0}};
      for (const lbm::Body& plate :
           {bodyOf(sheet(placement)), bodyOf(Box({{-90, 0.01, -90}, {90, 0.11, 90}}, placement))}) {
        FlowProblem problem{.grid = {.cells = {12, 18, 5}}, .precision = lbm::Precision::fp64, .bodies = {plate}};
        const Point up = placement.apply({0, 1, 0}) - placement.translation;
        const auto heightOf = [=](const Point& p) { return dot(p - placement.translation, up); };
        problem.initialPressure = steadyFormula([=](const Point& p) { return heightOf(p) > 2 ? 0.01 : 0.0; });
        Simulation run = start(problem);
        const double mass = run.flow.totals().mass;
        const auto pressure = run.advance(30).snapshot(Quantity::pressure);
        double behind = 0;
        problem.grid.interval().forEach([&](const Cell& cell) {
          if (heightOf(problem.grid.center(cell)) < -0.01) behind = std::max(behind, std::abs(pressure(cell)));
        });
        EXPECT_LT(behind, 1e-15) << degrees << " " << shift;
        EXPECT_NEAR(run.flow.totals().mass / mass, 1, 1e-13) << degrees << " " << shift;
        EXPECT_LT(dot(run.flow.loads()[0].force, up), -0.01);
      }
    }
  }
}

TEST_P(Walls, APlateAcrossPeriodicFacesMakesAChannel) {
  for (const double height : {0.2, 5.7, 11.9}) {
    Simulation run = start({.grid = {.cells = {3, 12, 1}},
                            .periodic = {true, true, true},
                            .acceleration = {1e-5, 0, 0},
                            .bodies = {bodyOf(sheet({.translation = {0, height, 0}}))}});
    EXPECT_NEAR(run.advance(1500).flow.totals().meanVelocity.x / (1e-5 * 12 * 12 / 1.2), 1, 0.02) << height;
  }
}

TEST_P(Walls, FluidUnderGravityRestsOnACurvedWall) {
  Simulation run = start({.grid = {.cells = {14, 14, 1}},
                          .periodic = {false, false, true},
                          .precision = lbm::Precision::fp64,
                          .acceleration = {3e-7, -1e-6, 0},
                          .bodies = {hollowOf(Cylinder({7.1, 6.8, 0}, 5.6, 2))},
                          .reducedPressure = false});
  const lbm::FlowTotals totals = run.advance(1500).flow.totals();
  EXPECT_LT(std::sqrt(2 * totals.kineticEnergy / totals.mass), 1e-9);
}

TEST_P(Walls, ABeltThatEndsKeepsTheMassOfAClosedBox) {
  FlowProblem problem{.grid = {.cells = {24, 20, 1}},
                      .periodic = {false, false, true},
                      .precision = lbm::Precision::fp64,
                      .bodies = {bodyOf(Cylinder({9.3, 2.1, 0}, 7.4, 2))}};
  problem.bodies[0].velocity = steadyFormula([](const Point& p) { return Point{0.003 * p.x, 0.02, 0}; });
  Simulation run = start(problem);
  const double mass = run.flow.totals().mass;
  // Without the refund it would drift by 7e-5 a step.
  EXPECT_NEAR(run.advance(2000).flow.totals().mass / mass, 1, 1e-9);
  EXPECT_GT(run.flow.totals().kineticEnergy, 1e-3);
}

TEST(WallModel, PutsTheFlowOneCellOffTheWallOnTheLogarithmicLaw) {
  for (const auto& [collision, distance] :
       {std::pair(CollisionModel::cumulant, 0.1), std::pair(CollisionModel::cumulant, 0.5),
        std::pair(CollisionModel::cumulant, 0.9), std::pair(CollisionModel::mrt, 0.9)}) {
    // Couette's flow, whose stress is the same at any height.
    const double halfHeight = 1.5 + distance;
    FlowProblem problem{.grid = {.cells = {2, 8, 1}, .origin = {0, -4, 0}},
                        .periodic = {true, false, true},
                        .viscosity = 4e-6,
                        .smagorinskyConstant = 0.1,
                        .bodies = {bodyOf(Box(BoundingBox{{-9, -9, -9}, {9, -halfHeight, 9}})),
                                   bodyOf(Box(BoundingBox{{-9, halfHeight, -9}, {9, 9, 9}}))}};
    problem.bodies[0].wallModel = problem.bodies[1].wallModel = true;
    problem.bodies[0].velocity = Point{-0.08, 0, 0};
    problem.bodies[1].velocity = Point{0.08, 0, 0};
    problem.collision = collision;
    Simulation run(problem, problem.grid.cells);
    const auto velocity = run.advance(30000).snapshot(Quantity::velocity);
    const double stress = run.flow.loads()[0].force.x / 2;
    const double speed = 0.08 + velocity({0, 2, 0}) * distance + velocity({0, 3, 0}) * (1 - distance);
    const double law = std::log(std::sqrt(stress) / problem.viscosity) / 0.41 + 5.2;
    EXPECT_NEAR(speed / std::sqrt(stress) / law, 1, 0.01) << distance;
    EXPECT_NEAR(std::abs(run.flow.surface().at(0).shearStress.x) / stress, 1, 0.02) << distance;
  }
}

TEST_P(Walls, OpeningsDrivePoiseuillesFlowAtAnyAngle) {
  constexpr double flow = 0.1;
  constexpr double half = 6.2;
  for (const double degrees : {0.0, 27.0}) {
    // The disks lie inside the caps, on them, and outside.
    for (const double reach : {18.6, 20.0, 21.2}) {
      const Placement placement{.rotationDegrees = {0, 0, degrees}, .translation = {23.1, 17.2, 0}};
      const Point along = placement.apply({1, 0, 0}) - placement.translation;
      Simulation run =
          start({.grid = {.cells = {46, 34, 1}},
                 .periodic = {false, false, true},
                 .rampTime = 200,
                 .bodies = {hollowOf(Box({{-20, -half, -5}, {20, half, 5}}, placement))},
                 .openings = {{placement.apply({-reach, 0, 0}), along, half + 1, Opening::Kind::parabolicFlow, flow},
                              {placement.apply({reach, 0, 0}), -along, half + 1, Opening::Kind::pressure, 0.001}}});
      const std::vector<lbm::OpeningState> openings = run.advance(2000).flow.openings();
      const double drop = 1.5 * 0.1 * flow / std::pow(half, 3) * 2 * std::min(reach, 20.0);
      EXPECT_NEAR(openings[0].flow / flow, 1, 1e-5);
      EXPECT_NEAR(openings[1].flow / flow, -1, 1e-3);
      EXPECT_NEAR(openings[1].pressure, 0.001, 0.05 * drop);
      EXPECT_NEAR((openings[0].pressure - openings[1].pressure) / drop, 1, 0.05) << degrees << " " << reach;
    }
  }
}

TEST_P(Walls, AnOpeningMayLieInAFaceOfTheDomain) {
  Simulation run = start({.grid = {.cells = {12, 8, 8}},
                          .rampTime = 50,
                          .bodies = {hollowOf(Cylinder({0, 4, 4}, 3.7, 0))},
                          .openings = {{{0, 4, 4}, {1, 0, 0}, 4, Opening::Kind::uniformFlow, 0.2},
                                       {{12, 4, 4}, {-1, 0, 0}, 4, Opening::Kind::pressure}}});
  const std::vector<lbm::OpeningState> openings = run.advance(600).flow.openings();
  EXPECT_NEAR(openings[0].flow, 0.2, 1e-6);
  EXPECT_NEAR(openings[1].flow, -0.2, 2e-4);
}

TEST_P(Walls, TheCapOfAStaircaseOpensToo) {
  Simulation run = start({.grid = {.cells = {18, 10, 1}},
                          .periodic = {false, false, true},
                          .rampTime = 50,
                          .bodies = {hollowOf(Box(BoundingBox{{3, 2, -1}, {15, 8, 2}}))},
                          .openings = {{{1.8, 5, 0}, {1, 0, 0}, 4, Opening::Kind::uniformFlow, 0.06},
                                       {{16.2, 5, 0}, {-1, 0, 0}, 4, Opening::Kind::pressure}},
                          .walls = lbm::WallScheme::halfway});
  EXPECT_NEAR(run.advance(800).flow.openings()[1].flow, -0.06, 6e-5);
}

TEST_P(Walls, AnOpeningThatCutsNoLinkIsNamed) {
  try {
    start({.grid = {.cells = {8, 8, 8}}, .openings = {{.center = {4, 4, 4}}, {.center = {4, 14, 4}}}});
    FAIL();
  } catch (const InputError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("opening 1 ")) << error.what();
  }
}

TEST(Stability, MomentumThatAlternatesFromCellToCellDiesAtACurvedWall) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const double radius = random.real(4, 8);
    const Point center{0, 9 + 0.5 * random.integer(0, 1), 9 + (seed < 3 ? 0 : random.real(0, 1))};
    FlowProblem problem{.grid = {.cells = {2, 19, 19}},
                        .periodic = {true, false, false},
                        .viscosity = 1e-5,
                        .smagorinskyConstant = random.coin() ? 0.1 : 0,
                        .bodies = {hollowOf(Cylinder(center, radius, 0))}};
    constexpr double amplitude = 1e-4;
    problem.initialVelocity =
        steadyFormula([](const Point& p) { return Point{0.04, amplitude * std::sin(pi * p.y), 0}; });
    Simulation run(problem, problem.grid.cells);
    const auto before = run.advance(2500).snapshot(Quantity::velocity);
    const auto after = run.advance(1).snapshot(Quantity::velocity);
    double flicker = 0;
    problem.grid.interval().forEach(
        [&](const Cell& cell) { flicker = reference::worse(flicker, std::abs(after(cell, 1) - before(cell, 1)) / 2); });
    EXPECT_LT(flicker, amplitude / 10) << seed;
  }
}

TEST(Stability, ATiltedBodyAtAReynoldsNumberOfAMillionHasLessDragWithTheWallModel) {
  const auto dragWith = [](bool wallModel) {
    FlowProblem problem{.grid = {.cells = {64, 24, 1}},
                        .periodic = {false, true, true},
                        .viscosity = 1e-6,
                        .smagorinskyConstant = 0.1,
                        .outflowViscosity = 0.025,
                        .rampTime = 400,
                        .bodies = {bodyOf(Box({{-12, -0.3, -1}, {12, 0.3, 2}},
                                              {.rotationDegrees = {0, 0, 3}, .translation = {24, 12, 0}}))}};
    problem.bodies[0].wallModel = wallModel;
    problem.faces[0] = {FaceType::velocity, Point{0.05, 0, 0}};
    problem.faces[1] = {FaceType::outflow};
    Simulation run(problem);
    run.advance(1500);
    double drag = 0;
    for (int sample = 0; sample < 100; ++sample) drag += run.advance(11).flow.loads()[0].force.x / 100;
    EXPECT_FALSE(run.flow.divergence());
    return drag;
  };
  const double modelled = dragWith(true);
  EXPECT_GT(modelled, 0);
  EXPECT_LT(modelled, dragWith(false));
}

INSTANTIATE_TEST_SUITE_P(Engines, Walls, ::testing::Values(CollisionModel::cumulant, CollisionModel::trt),
                         [](const auto& entry) { return entry.param == CollisionModel::trt ? "trt" : "cumulant"; });

}  // namespace
}  // namespace coppice::test
