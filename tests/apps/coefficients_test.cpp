#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <random>

#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Takes a scenario's axes to others, some reversed: a quarter turn, a mirror image, or both.
struct Turn {
  int dimensions = 3;
  std::array<int, 3> axes{0, 1, 2};
  std::array<double, 3> signs{1, 1, 1};

  Point operator()(const Point& point) const {
    Point image;
    for (int axis = 0; axis < 3; ++axis) image[axes.at(axis)] = signs.at(axis) * point[axis];
    return image;
  }
  std::string list(const Point& p) const {
    return dimensions == 2 ? fmt::format("[{}, {}]", p.x, p.y) : fmt::format("[{}, {}, {}]", p.x, p.y, p.z);
  }
  std::string vector(const Point& point) const { return list((*this)(point)); }
  std::string box(const Point& a, const Point& b) const {
    return fmt::format("min={}, max={}", list(componentMin((*this)(a), (*this)(b))),
                       list(componentMax((*this)(a), (*this)(b))));
  }
  std::string face(int axis, double side) const {
    return fmt::format("{}_{}", "xyz"[axes.at(axis)], side * signs.at(axis) < 0 ? "min" : "max");
  }
};

Turn drawTurn(int dimensions, std::mt19937& random) {
  Turn turn{dimensions};
  while (turn({1, 0, 0}) == Point{1, 0, 0}) {
    std::shuffle(turn.axes.begin(), turn.axes.begin() + dimensions, random);
    for (int axis = 0; axis < dimensions; ++axis) turn.signs.at(axis) = random() % 2 == 0 ? 1 : -1;
  }
  return turn;
}

/// A block and a ball off the axis of a duct, whose flow an inlet, a pressure or a force drives.
std::string drawDuct(int seed, const Turn& turn) {
  std::mt19937 random(seed);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  const auto near = [&](double x) { return Point{x + between(0, 0.2), between(-0.2, 0), between(-0.2, 0)}; };
  const Point corner = near(-0.7);
  const std::string block = turn.box(corner, corner + Point{0.4, between(0.2, 0.35), between(0.2, 0.35)});
  const std::string ball = fmt::format("{}={{center={}, radius=0.17}}", turn.dimensions == 2 ? "cylinder" : "sphere",
                                       turn.vector(near(0.2)));
  const std::string outlet =
      fmt::format("boundary.{}={{type='{}'}}", turn.face(0, 1), seed % 2 == 0 ? "outflow" : "pressure");
  const std::array drives{
      fmt::format("boundary.{}={{type='velocity', velocity={}}}\n{}", turn.face(0, -1), turn.vector({1, 0, 0}), outlet),
      fmt::format("boundary.{}={{type='pressure', pressure=0.02}}\n{}", turn.face(0, -1), outlet), std::string()};
  const bool isForced = seed % 3 == 2;
  const double viscosity = between(0.008, 0.05);
  return fmt::format(
      "domain={{{}, spacing=0.1, periodic=[{}]}}\nfluid={{viscosity={}, "
      "acceleration={}}}\n{}\nboundary.{}={{type='slip'}}\n"
      "body=[{{name='block', box={{{}}}}}, {{name='ball', {}}}]\nrun.time=3\noutput.fields=[]\n",
      turn.box({-1.2, -0.6, -0.5}, {1.2, 0.6, 0.5}), isForced ? fmt::format("'{}'", "xyz"[turn.axes[0]]) : "",
      viscosity, turn.vector({isForced ? 0.01 : 0, 0, 0}), drives.at(seed % 3), turn.face(1, 1), block, ball);
}

Point vectorAt(const AppRun& run, const std::string& pointer) {
  return {run.number(pointer + "/0"), run.number(pointer + "/1"), run.number(pointer + "/2")};
}

void expectSameEntry(const AppRun& run, const AppRun& turned, const std::string& pointer) {
  ASSERT_EQ(run.has(pointer), turned.has(pointer)) << pointer;
  if (!run.has(pointer) || run.text(pointer) == turned.text(pointer)) return;
  EXPECT_NEAR(turned.number(pointer) / run.number(pointer), 1, 1e-3) << pointer;
}

using Coefficients = FlowTest;

TEST_F(Coefficients, AndAllOtherNumbersAreTheSameInATurnedOrMirroredScenario) {
  for (int seed = 0; seed < 9; ++seed) {
    const int dimensions = seed < 6 ? 2 : 3;
    std::mt19937 random(seed);
    const Turn turn = drawTurn(dimensions, random);
    SCOPED_TRACE(drawDuct(seed, turn));
    const AppRun run = runToEnd(drawDuct(seed, {dimensions}));
    const AppRun turned = runToEnd(drawDuct(seed, turn));
    for (const char* key : {"/grid/time_step", "/kinetic_energy", "/permeability", "/pore_reynolds", "/converged"}) {
      expectSameEntry(run, turned, key);
    }
    for (const std::string body : {"/bodies/block/", "/bodies/ball/"}) {
      for (const char* key : {"drag_coefficient", "drag/mean", "blockage_ratio"})
        expectSameEntry(run, turned, body + key);
      const Point force = turn(vectorAt(run, body + "force"));
      const Point error = vectorAt(turned, body + "force") - force;
      EXPECT_LT(dot(error, error), 1e-6 * dot(force, force)) << body;
    }
  }
}

constexpr const char* postInWind = R"toml(
domain = { min = [-2, -2], max = [2, 2], spacing = 0.1 }
fluid = { viscosity = 0.1, density = 1.5 }
boundary = { x_min = { type = "velocity", velocity = [2, 0] }, x_max = { type = "outflow" }, y_min = { type = "slip" }, y_max = { type = "slip" } }
body = [{ name = "post", cylinder = { center = [0, 0], radius = 0.25 } }]
run = { steps = 400, ramp = 0 }
output = { fields = [] }
)toml";

TEST_F(Coefficients, FollowTheWindAndNotTheFastestThing) {
  const auto expectWind = [&](const Arguments& assignments, const Point& wind) {
    const AppRun run = runToEnd(postInWind, set(assignments));
    const Point force = vectorAt(run, "/bodies/post/force");
    const double scale = 1.5 / 2 * std::pow(dot(wind, wind), 1.5) * 0.5;
    const double drag = dot(force, wind) / scale;
    const double tolerance = 2e-3 * std::hypot(drag, cross(wind, force).z / scale);
    EXPECT_NEAR(run.number("/bodies/post/drag_coefficient"), drag, tolerance) << assignments.front();
    EXPECT_NEAR(run.number("/bodies/post/lift_coefficient"), cross(wind, force).z / scale, tolerance)
        << assignments.front();
  };
  expectWind({"body.post.spin={center=[0, 0], rate=20}"}, {2, 0, 0});
  expectWind({"boundary.x_min.velocity=['abs(y - 1.2) < 0.1 ? 8 : 2', 0]"}, {2, 0, 0});
  expectWind({"boundary.y_min={type='velocity', velocity=[0, 'abs(x) < 0.1 ? 6 : 0']}"}, {2, 0, 0});
  expectWind({"boundary.x_min.velocity=[2, 't < 0.1 ? 0.5 : 0']"}, {2, 0, 0});
  expectWind({"boundary.x_min.velocity=[2, 1]", "boundary.y_min={type='velocity', velocity=[2, 1]}",
              "boundary.y_max={type='outflow'}"},
             {2, 1, 0});
  expectWind({"fluid.velocity=[1, -2]", "boundary={}", "domain.periodic=[x, y]"}, {1, -2, 0});
}

TEST_F(Coefficients, AreAbsentWithoutAStreamToStandIn) {
  std::string voxels(400, '\0');
  voxels[210] = '\1';
  scratch.write("rock.raw", voxels);
  for (const Arguments& assignments :
       {Arguments{"boundary={}", "body.post.spin={center=[0, 0], rate=2}"},
        Arguments{"body=[{name='post', box={min=[-3, -1], max=[3, 1]}, inside='fluid'}]"},
        Arguments{"body=[{name='post', translate=[-2, -2], voxels={file='rock.raw', size=[20, 20], solid=[1], "
                  "spacing=0.2}}]"}}) {
    const AppRun run = runToEnd(postInWind, set(assignments));
    EXPECT_EQ(run.text("/bodies/post/drag_coefficient"), "null") << assignments.front();
    EXPECT_THAT(run.output, Not(HasSubstr("coefficient")));
    EXPECT_FALSE(std::filesystem::exists(run.folder / "forces.csv"));
    EXPECT_EQ(runFile(run.folder / "scenario.toml").text("/bodies/post/drag"), "null");
  }
}

TEST_F(Coefficients, APermeabilityIsDarcysOrAbsent) {
  const auto driven = [&](const std::string& fluid, const std::string& body) {
    return runToEnd(postInWind, set({"boundary={}", "domain={max=[1, 1], spacing=0.05, periodic=['x', 'y']}",
                                     "fluid=" + fluid, "body=[{" + body + "}]", "run={time=12}"}));
  };
  const std::string post = "cylinder={center=[0.5, 0.5], radius=0.25}";
  const double darcys = driven("{viscosity=0.05, acceleration=[0.01, 0]}", post).number("/permeability");
  const AppRun fast = driven("{viscosity=0.05, acceleration=[5, 0]}", post);
  EXPECT_FALSE(fast.has("/permeability"));
  EXPECT_LT(fast.number("/apparent_permeability"), 0.95 * darcys);
  const std::string slit = "box={min=[-1, 0.25], max=[2, 0.75]}, inside='fluid'";
  EXPECT_NEAR(driven("{viscosity=0.02, acceleration=[2, 0]}", slit).number("/permeability"), 0.5 * 0.25 / 12, 2e-4);
  const AppRun turbulent = driven("{viscosity=1e-6, acceleration=[0.01, 0]}", slit);
  EXPECT_THAT(turbulent.file("summary.json") + turbulent.output, Not(HasSubstr("permeability")));
}

TEST_F(Coefficients, AStreamAtTheTemperatureOfItsInletHasNoBuoyancy) {
  const Arguments warmPost{"temperature={diffusivity=0.1, expansion=0.01, gravity=[0, -9.81]}",
                           "body.post.temperature=350", "boundary.x_min.temperature=290"};
  Arguments stated = warmPost;
  stated.insert(stated.end(), {"temperature.initial=290", "temperature.reference=290"});
  EXPECT_EQ(runToEnd(postInWind, set(warmPost)).text("/digest"), runToEnd(postInWind, set(stated)).text("/digest"));
}

}  // namespace
}  // namespace coppice::test
