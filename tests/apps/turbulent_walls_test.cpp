#include <cmath>
#include <numbers>
#include <numeric>

#include "apps/flow_runner.hpp"
#include "apps/surface_file.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using TurbulentWalls = FlowTest;

constexpr const char* roughFetch = R"toml(
parameters = { z0 = 0.3, friction = 0.58 }
domain = { max = [300, 90], spacing = 3 }
fluid = { viscosity = 1.5e-5, velocity = ["friction / 0.41 * log(1 + y / z0)", 0] }
probe = [{ name = "p", points = [[241.5, 1.5], [241.5, 10.5], [241.5, 31.5]], average = true }]
run = { time = 200 }
[boundary]
x_min = { type = "velocity", velocity = ["friction / 0.41 * log(1 + y / z0)", 0] }
x_max = { type = "outflow" }
y_min = { roughness = "z0" }
y_max = { type = "slip" }
)toml";

TEST_F(TurbulentWalls, ACoarseBoundaryLayerHoldsOverRoughGround) {
  const auto shares = [&](const Arguments& keys) {
    const Columns probe = runToEnd(roughFetch, set(keys)).columns("probe_p.csv");
    std::vector<double> all;
    for (std::size_t row = probe.at("y").size() - 3; row < probe.at("y").size(); ++row)
      all.push_back(probe.at("ux_mean")[row] / (0.58 / 0.41 * std::log(1 + probe.at("y")[row] / 0.3)));
    return all;
  };
  EXPECT_THAT(shares({}), ::testing::Each(::testing::DoubleNear(1, 0.02)));
  EXPECT_LT(shares({"boundary.y_min.sustain=false"}).front(), 0.9);
}

TEST_F(TurbulentWalls, ACoarsePocketInACarsMirrorStaysSlowerThanTheWind) {
  const auto mesh = dataFile("meshes/drivaer/body.obj.gz");
  if (!mesh) GTEST_SKIP() << "COPPICE_TEST_DATA holds no meshes";
  const AppRun run = runToEnd(R"(
parameters = { h = 0.0120119, nose = -0.815828 }
domain = { min = ["nose + 132 * h", "-96 * h", "78 * h"], max = ["nose + 172 * h", "-68 * h", "102 * h"], spacing = "h" }
fluid = { viscosity = 1.5e-5, velocity = [16, 0, 0] }
method = { lattice_velocity = 0.08 }
body = [{ name = "car", wall_model = "log" }]
probe = [{ name = "p", points = [["nose + 148.5 * h", "-81.5 * h", "87.5 * h"]] }]
run = { steps = 1500 }
[boundary]
x_min = { type = "velocity", velocity = [16, 0, 0] }
x_max = { type = "outflow" }
y_min = { type = "slip" }
y_max = { type = "slip" }
z_min = { type = "slip" }
z_max = { type = "slip" }
)",
                              set({"body.car.mesh=" + mesh->string()}));
  const Columns probe = run.columns("probe_p.csv");
  EXPECT_LT(std::hypot(probe.at("ux").back(), probe.at("uy").back(), probe.at("uz").back()), 16);
}

TEST_F(TurbulentWalls, ACoarsePlateHasTheTurbulentFriction) {
  const AppRun run = runToEnd(R"(
domain = { min = [-0.25, -0.25], max = [1.5, 0.25], spacing = 0.0125, periodic = ["y"] }
fluid = { viscosity = 2e-7, velocity = [1, 0] }
boundary = { x_min = { type = "velocity", velocity = [1, 0] }, x_max = { type = "outflow" } }
body = [{ name = "plate", box = { min = [0, 0.002], max = [1, 0.00201] }, reference_area = 2 }]
run = { time = 4 }
)");
  const double friction = 0.455 / std::pow(std::log10(5e6), 2.58);
  EXPECT_NEAR(run.number("/bodies/plate/drag/mean") / friction, 1, 0.08);
  const SurfaceFile surface(run);
  int checked = 0;
  for (vtkIdType vertex = 0; vertex < surface.size(); ++vertex) {
    if (std::abs(surface.place(vertex).x - 0.6) > 0.2) continue;
    // White's local coefficient.
    const double local = 0.455 / std::pow(std::log(0.06 * 5e6 * surface.place(vertex).x), 2);
    EXPECT_NEAR(surface.at("skin_friction", vertex) / local, 1, 0.15);
    EXPECT_NEAR(surface.at("y_plus", vertex) / (std::sqrt(local / 2) * 0.00625 / 2e-7), 1, 0.08);
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

TEST_F(TurbulentWalls, TheModelIsOnOnlyWhereATurbulentLayerIsNotResolved) {
  const std::string pipe = R"(
domain = { min = [0, -0.6, -0.6], max = [4, 0.6, 0.6], spacing = 0.05 }
fluid = { viscosity = 1e-5 }
boundary = { x_min = { type = "velocity", velocity = [1, 0, 0] }, x_max = { type = "pressure" } }
body = [{ name = "wall", cylinder = { center = [0, 0, 0], radius = 0.5, axis = "x" }, inside = "fluid" }]
run = { steps = 0 }
)";
  const auto asRun = [&](const Arguments& keys) { return runToEnd(pipe, set(keys)).file("scenario.toml"); };
  const auto isModelled = HasSubstr(R"(wall_model = "log")");
  EXPECT_THAT(asRun({}), ::testing::AllOf(isModelled, HasSubstr(R"(turbulence = "qr")")));
  EXPECT_THAT(asRun({"fluid.viscosity=1e-3"}), Not(isModelled));
  EXPECT_THAT(asRun({"method.turbulence=none"}), Not(isModelled));
  // Below the transition on a body, its layer is laminar.
  const std::string ball = R"(body=[{sphere={center=[2, 0, 0], radius=0.2}}])";
  const std::string slip = R"(domain.periodic=["y", "z"])";
  EXPECT_THAT(asRun({ball, slip}), Not(isModelled));
  EXPECT_THAT(asRun({ball, slip, "fluid.viscosity=1e-6"}), isModelled);
}

TEST_F(TurbulentWalls, ACoarseInflowHasItsIntensity) {
  const AppRun run = runToEnd(R"(
domain = { max = [2, 4], spacing = 0.05 }
fluid = { viscosity = 1e-3, velocity = [2, 0] }
probe = [{ name = "p", points = [[0.325, 2.025]], every_steps = 9 }]
run = { steps = 18000, average_from = 0 }
[boundary]
x_min = { type = "velocity", velocity = [2, 0], turbulence = { intensity = 0.1, length = 0.3 } }
x_max = { type = "outflow" }
y_min = { type = "slip" }
y_max = { type = "slip" }
)");
  const Columns probe = run.columns("probe_p.csv");
  for (const auto& [column, mean] : {std::pair{"ux", 2.0}, std::pair{"uy", 0.0}}) {
    double squares = 0;
    for (const double value : probe.at(column)) squares += (value - mean) * (value - mean);
    // Some 150 eddies pass, which leaves a tenth to chance.
    EXPECT_NEAR(std::sqrt(squares / static_cast<double>(probe.at(column).size())) / 0.2, 1, 0.2) << column;
  }
}

TEST_F(TurbulentWalls, BadInputNamesItsKey) {
  const std::vector<std::pair<Arguments, const char*>> cases{
      {{"boundary.y_min.roughness=-1"}, "boundary.y_min.roughness"},
      {{"boundary.y_max.roughness=1"}, "boundary.y_max.roughness"},
      {{"boundary.y_min.wall_model=power"}, "boundary.y_min.wall_model"},
      {{"method.collision=trt"}, "cumulant"},
      {{"boundary.y_min.sustain=true", "boundary.x_min.velocity=[1, 0]"}, "boundary.y_min.sustain"},
      {{"boundary.x_min.turbulence={intensity=5, length=20}"}, "turbulence.intensity"},
      {{"boundary.x_min.turbulence={intensity=0.1, length=1}"}, "turbulence.length"},
      {{"boundary.x_max.turbulence={intensity=0.1, length=20}"}, "boundary.x_max.turbulence"}};
  for (const auto& [keys, named] : cases) expectRefusal(run(roughFetch, set(keys)), {named});
}

using SurfaceMeans = FlowTest;

TEST_F(SurfaceMeans, GiveTheMeanShearAndTheOscillatoryIndexOfAPulsingFlow) {
  // So slowly that the shear stress follows the lid: 1 + 2 sin(t), over a gap of 1.
  const std::string couette = R"toml(
domain = { min = [0, -0.25], max = [2, 1], spacing = 0.125, periodic = ["x"], block = [4, 4] }
fluid = { viscosity = 1 }
method = { time_step = 0.002 }
boundary.y_max = { type = "wall", velocity = ["1 + 2 * sin(t * pi / 10)", 0] }
body = [{ box = { min = [-1, -1], max = [3, 0] } }]
run = { time = 24, average_from = 4 }
)toml";
  const double magnitude = (std::numbers::pi / 6 + std::numbers::sqrt3) * 2 / std::numbers::pi;
  // A level that comes and goes elsewhere moves the wall's blocks between the ranks.
  const std::string adaptive = "refine=[{level=1, where='y > 0.6 && x < 0.4 && sin(3 * t) > 0', every_steps=200}]";
  for (const auto& [keys, ranks] : {std::pair{Arguments{}, 1}, std::pair{Arguments{adaptive}, 2}}) {
    const SurfaceFile surface(runToEnd(couette, set(keys), ranks));
    ASSERT_GT(surface.size(), 0);
    for (vtkIdType vertex = 0; vertex < surface.size(); ++vertex) {
      EXPECT_NEAR(surface.at("average_wall_shear_stress", vertex), 1, 0.01);
      EXPECT_NEAR(surface.at("average_shear_magnitude", vertex), magnitude, 0.015);
      EXPECT_NEAR(surface.at("oscillatory_shear_index", vertex), (1 - 1 / magnitude) / 2, 0.003);
    }
  }
}

}  // namespace
}  // namespace coppice::test
