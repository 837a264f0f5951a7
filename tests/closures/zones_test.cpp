#include <numeric>
#include <random>

#include "closures/channels.hpp"
#include "coppice/lbm/cells/shares.hpp"

namespace coppice::test {
namespace {

using lbm::FaceType;

std::shared_ptr<const Shape> slabOf(double from, double to) {
  return std::make_shared<Box>(BoundingBox{Point{from, -99, -99}, Point{to, 99, 99}});
}

Point alongAll(double value) { return {value, value, value}; }

using ZoneStudy = Study;

TEST_F(ZoneStudy, ABrinkmanChannelHasItsExactProfile) {
  constexpr double depth = 5;  // √K
  const auto exact = [](const Point& p) {
    return 1e-5 * depth * depth / 0.05 * (1 - std::cosh(p.y / depth) / std::cosh(16 / depth));
  };
  lbm::FlowProblem given = channelOf(16, 1e-5, 0.05);
  given.zones = {{.inversePermeability = alongAll(1 / (depth * depth))}};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    Simulation run(problem);
    EXPECT_LT(largestGap(run.advance(6000), exact), 0.01 * exact({})) << engineOf(problem);
  }
}

TEST_F(ZoneStudy, APlugTakesThePressureOfDarcyAndForchheimer) {
  // The drag in a step goes from slight to far more than the fluid's momentum.
  for (const auto [speed, linear, quadratic] :
       {Point{0.01, 0.02, 0}, {0.01, 0, 0.5}, {1e-3, 0.3, 40}, {1e-6, 400, 0}}) {
    lbm::FlowProblem given{.grid = {.cells = {40, 2, 1}},
                           .periodic = {false, true, true},
                           .precision = lbm::Precision::fp64,
                           .viscosity = 0.1,
                           .rampTime = 500};
    given.faces[0] = {FaceType::velocity, Point{speed, 0, 0}};
    given.faces[1] = {FaceType::pressure};
    given.zones = {{slabOf(14.3, 20.9), {linear, 7 * linear, 0}, {quadratic, 3 * quadratic, 0}}};
    for (const lbm::FlowProblem& problem : inBothEngines(given)) {
      Simulation run(problem);
      const auto pressure = run.advance(linear > 1 ? 150000 : 20000).snapshot(lbm::Quantity::pressure);
      const auto mean = [&](std::int64_t x) { return (pressure({x, 0, 0}) + pressure({x + 1, 0, 0})) / 2; };
      const double exact = (0.1 * linear * speed + quadratic * speed * speed / 2) * 6.6;
      EXPECT_NEAR((mean(5) - mean(30)) / exact, 1, 0.005) << engineOf(problem) << " at " << speed;
    }
  }
}

TEST_F(ZoneStudy, AnObliqueFlowMeetsTheDragOfEachAxis) {
  const Point linear{0.02, 0.3, 0.1};
  const Point quadratic{0.5, 8, 2};
  const Point velocity{0.03, -0.004, 0.01};
  lbm::FlowProblem given{
      .grid = {.cells = {2, 2, 2}}, .periodic = {true, true, true}, .precision = lbm::Precision::fp64};
  for (int axis = 0; axis < 3; ++axis)
    given.acceleration[axis] =
        (0.1 * linear[axis] + quadratic[axis] * std::sqrt(dot(velocity, velocity)) / 2) * velocity[axis];
  given.zones = {{nullptr, linear, quadratic}};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    const Point gap = Simulation(problem).advance(3000).flow.totals().meanVelocity - velocity;
    EXPECT_LT(std::sqrt(dot(gap, gap)), 1e-5) << engineOf(problem);
  }
}

TEST_F(ZoneStudy, AFieldThatIsUniformActsAsTheUniformAcceleration) {
  lbm::FlowProblem given{.grid = {.cells = {12, 10, 9}},
                         .periodic = {true, false, false},
                         .precision = lbm::Precision::fp64,
                         .viscosity = 0.02,
                         .bodies = {bodyOf(Sphere({5, 4, 4.5}, 2.7))},
                         .reducedPressure = false};
  given.faces[4].type = FaceType::slip;
  given.faces[3].velocity = Point{0.02, 0, 0.01};
  stir(given);
  const Point acceleration{2e-5, -3e-5, 1e-5};
  for (lbm::FlowProblem problem : inBothEngines(given)) {
    lbm::FlowProblem zoned = problem;
    problem.acceleration = acceleration;
    zoned.zones = {{.acceleration = acceleration}};
    const auto expected = Simulation(problem).advance(60).snapshot(lbm::Quantity::velocity);
    Simulation run(zoned);
    EXPECT_LT(largestGap(run.advance(60), [&](const Point& p) { return expected(p.as<std::int64_t>()); }), 1e-8)
        << engineOf(problem);
  }
}

TEST_F(ZoneStudy, AnAccelerationFollowsItsTime) {
  lbm::FlowProblem given{
      .grid = {.cells = {4, 16, 1}}, .periodic = {true, true, true}, .precision = lbm::Precision::fp64};
  const auto pulse = [](const Point& p, double t) {
    return Point{1e-4 * std::sin(t / 50) * (1 + std::cos(pi * p.y / 8)), 0, 0};
  };
  given.zones = {{.acceleration = Formula<Point>(pulse, {})},
                 {slabOf(1, 2.5),
                  {},
                  {},
                  Formula<Point>([](const Point&, double t) { return Point{0, 1e-7 * t, 0}; }, {.space = false})}};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    const Point mean = Simulation(problem).advance(100).flow.totals().meanVelocity;
    EXPECT_NEAR(mean.x / (1e-4 * 50 * (1 - std::cos(2.0))), 1, 2e-4) << engineOf(problem);
    EXPECT_NEAR(mean.y / (1.5 / 4 * 1e-7 * 100 * 100 / 2), 1, 2e-4) << engineOf(problem);
  }
}

TEST(Shares, AddUpToTheVolumeOfAnyShape) {
  std::mt19937 random(5);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const Grid grid{.cells = {14, 14, 14}};
  const auto volumeOf = [&](const Shape& shape) {
    const std::vector<double> shares = lbm::detail::sharesInside(&shape, grid, grid.interval());
    return std::accumulate(shares.begin(), shares.end(), 0.0);
  };
  for (int trial = 0; trial < 10; ++trial) {
    const Point center{between(6, 8), between(6, 8), between(6, 8)};
    const double radius = between(2.5, 5);
    const double thickness = between(0.05, 2);
    EXPECT_NEAR(volumeOf(Sphere(center, radius)) / (4 * pi / 3 * std::pow(radius, 3)), 1, 0.005);
    EXPECT_NEAR(volumeOf(*slabOf(center.x, center.x + thickness)) / (196 * thickness), 1, 1e-6);
  }
}

}  // namespace
}  // namespace coppice::test
