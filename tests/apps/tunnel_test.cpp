#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::array sixCoefficients{"drag", "lift", "side", "roll", "pitch", "yaw"};

/// 1 long, 0.5 wide and 0.4 high. The groups "nose" and "shell" share out its sides, and "whole" has them all.
constexpr const char* brickMesh = R"(o whole
v 0 -0.25 0
v 1 -0.25 0
v 1 0.25 0
v 0 0.25 0
v 0 -0.25 0.4
v 1 -0.25 0.4
v 1 0.25 0.4
v 0 0.25 0.4
g nose
f 1 5 8 4
g shell
f 2 3 7 6
f 1 2 6 5
f 4 8 7 3
f 5 6 7 8
f 1 4 3 2
)";

/// On three levels, in a domain far smaller than the tunnel would choose.
constexpr const char* smallTunnel = R"(
domain = { min = [-1.5, -1.25, -1], max = [3, 1.25, 1.5], spacing = 0.25, block = [4, 4, 4] }
body = [
  { name = "brick", mesh = "brick.obj" },
  { name = "ball", sphere = { center = [0.5, 0.5, 0.6], radius = 0.15 }, spin = { center = [0.5, 0.5, 0.6], axis = "y", rate = 20 } },
]
picture = []
tunnel = { speed = 10, cells = 16 }
run = { steps = 40 }
output = { fields = [] }
)";

class WindTunnel : public FlowTest {
 protected:
  WindTunnel() { scratch.write("brick.obj", brickMesh); }

  static double meanOf(const AppRun& run, const std::string& account, const char* coefficient) {
    return run.number(fmt::format("/{}/{}/mean", account, coefficient));
  }
};

TEST_F(WindTunnel, AMeshAndASpeedAreAScenarioThatTheResultsHold) {
  const AppRun first =
      runProgram("coppice-flow", {"brick.obj", "--speed", "30", "--set", "tunnel.cells=8", "--set", "run.steps=4"});
  ASSERT_EQ(first.status, 0) << first.errors;
  const AppRun results{.folder = scratch.path() / "results" / "brick"};
  for (const char* line :
       {"speed = 30", "viscosity = 1.516e-05", "density = 1.204", "reference_length = 1", R"(wall_model = "log")"})
    EXPECT_THAT(results.file("scenario.toml"), HasSubstr(line));
  EXPECT_LT(results.number("/bodies/body1/blockage_ratio"), 0.01);
  EXPECT_THAT(first.output, ::testing::ContainsRegex("drag on body1: [^\n]*too coarse to trust"));
  EXPECT_EQ(results.text("/total/too_coarse"), "true");
  EXPECT_EQ(runFile(results.folder / "scenario.toml").text("/digest"), results.text("/digest"));
}

TEST_F(WindTunnel, ACoarseSphereHasTheMeasuredDragAndEndsWhenThatHasSettled) {
  const AppRun run = runToEnd(R"(
domain = { min = [-4, -4, -4], max = [8, 4, 4], spacing = 0.4, block = [8, 8, 8] }
body = [{ sphere = { center = [0, 0, 0], radius = 0.5 } }]
fluid = { viscosity = 0.01 }
tunnel = { speed = 1, cells = 10, coarse_time = 12 }
)");
  // Clift, Grace and Weber (1978) give 1.087 at Re 100. Of an error of the second order, a third of the change is left.
  EXPECT_NEAR((meanOf(run, "total", "drag") + run.number("/total/drag/grid_change") / 3) / 1.087, 1, 0.05);
  EXPECT_EQ(run.text("/status"), "finished");
  EXPECT_EQ(run.text("/converged"), "true");
  EXPECT_LT(run.number("/time"), 40);
  EXPECT_THAT(run.output, Not(HasSubstr("too coarse")));
}

TEST_F(WindTunnel, GroupsAddUpToTheirBodyAndBodiesToTheTotal) {
  const AppRun run = runToEnd(smallTunnel, set({"run.average_from=0.06"}));
  for (const char* name : sixCoefficients) {
    const double brick = meanOf(run, "bodies/brick", name);
    EXPECT_NEAR(meanOf(run, "bodies/brick/groups/nose", name) + meanOf(run, "bodies/brick/groups/shell", name), brick,
                1e-9);
    EXPECT_NEAR(meanOf(run, "bodies/brick/groups/whole", name), brick, 1e-9);
    EXPECT_NEAR(brick + meanOf(run, "bodies/ball", name), meanOf(run, "total", name), 1e-9);
    EXPECT_FALSE(run.columns("coefficients.csv").at(std::string("brick.nose_") + name).empty());
  }
  EXPECT_GT(meanOf(run, "bodies/brick/groups/nose", "drag"), 0.3);
  const Columns growth = run.columns("drag_growth.csv");
  EXPECT_NEAR(growth.at("drag").back(), meanOf(run, "total", "drag"), 1e-6);
  EXPECT_NEAR(growth.at("lift").back(), meanOf(run, "total", "lift"), 1e-6);
}

TEST_F(WindTunnel, MomentsReferToTheirCentreAndLength) {
  const auto about = [&](const char* center) {
    return runToEnd(smallTunnel,
                    set({"run.steps=6", "tunnel.reference_length=2", std::string("tunnel.moment_center=") + center}));
  };
  const AppRun first = about("[0, 0, 0]");
  const AppRun moved = about("[1, 0, -3]");
  const auto gain = [&](const char* name) { return 2 * (meanOf(moved, "total", name) - meanOf(first, "total", name)); };
  EXPECT_NEAR(gain("pitch"), 3 * meanOf(first, "total", "drag") + meanOf(first, "total", "lift"), 1e-6);
  EXPECT_NEAR(gain("yaw"), -meanOf(first, "total", "side"), 1e-6);
  EXPECT_NEAR(gain("roll"), -3 * meanOf(first, "total", "side"), 1e-6);
}

TEST_F(WindTunnel, TheBodiesOwnAxesDoNotShowInTheCoefficients) {
  const auto runWith = [&](const char* box, const char* tunnel) {
    return runToEnd(fmt::format(R"(
body = [{{ box = {{ {} }} }}]
fluid = {{ viscosity = 0.01 }}
method = {{ precision = "fp64" }}
tunnel = {{ speed = 1, cells = 5, yaw = 20, pitch = 10, ground = "moving", {} }}
run = {{ steps = 10 }}
picture = []
)",
                                box, tunnel),
                    set({"output.fields=[]"}));
  };
  const AppRun usual = runWith("min = [0, 0, 0], max = [1, 0.7, 0.5]", "moment_center = [0.1, 0.2, 0.3]");
  // x has become -z, y has become -x, and z has become y.
  const AppRun other = runWith("min = [-0.7, 0, -1], max = [0, 0.5, 0]",
                               R"(moment_center = [-0.2, 0.3, -0.1], direction = "-z", up = "+y")");
  for (const char* name : sixCoefficients)
    EXPECT_NEAR(meanOf(other, "total", name), meanOf(usual, "total", name), 1e-4) << name;
}

TEST_F(WindTunnel, AYawTurnsTheBodiesWithTheirSpinsAndCentres) {
  const std::string scenario = R"(
domain = { min = [-2, -2, -2], max = [3, 2, 2], spacing = 0.25 }
fluid = { viscosity = 0.05 }
tunnel = { speed = 1, cells = 8, reference_area = 1, reference_length = 1 }
run = { steps = 30 }
picture = []
[[body]]
name = "ball"
sphere = { center = [0.6, 0, 0], radius = 0.4 }
spin = { center = [0.6, 0, 0], axis = "x", rate = 2 }
[[body]]
name = "block"
box = { min = [-1, -0.4, -0.4], max = [-0.3, 0.4, 0.4] }
)";
  const AppRun yawed = runToEnd(scenario, set({"tunnel.yaw=90", "tunnel.moment_center=[0.2, 0, 0]"}));
  const AppRun byHand = runToEnd(
      scenario, set({"body.ball.rotate=[0, 0, 90]", "body.block.rotate=[0, 0, 90]", "tunnel.moment_center=[0, 0.2, 0]",
                     R"(body.ball.spin={center=[0, 0.6, 0], axis="y", rate=2})"}));
  for (const char* name : sixCoefficients)
    EXPECT_NEAR(meanOf(yawed, "total", name), meanOf(byHand, "total", name), 1e-4) << name;
  EXPECT_LT(meanOf(yawed, "bodies/ball", "pitch"), -0.05);
}

TEST_F(WindTunnel, RestartsOnEitherGridAndOnOtherRanksGiveTheSameResults) {
  const Arguments phases{"tunnel.coarse_time=0.024", "run.average_from=0.04", "output.checkpoint=true"};
  const AppRun straight = runToEnd(smallTunnel, set(phases));
  for (const char* stop : {"run.wall_minutes=1e-9", "run.steps=30"}) {
    Arguments arguments = set(phases);
    arguments.insert(arguments.end(), {"--output", (scratch.path() / stop).string()});
    Arguments first = arguments;
    first.insert(first.end(), {"--set", stop});
    runToEnd(smallTunnel, first, 3);
    arguments.emplace_back("--restart");
    runToEnd(smallTunnel, arguments, 2);
    const AppRun continued{.folder = scratch.path() / stop};
    for (const char* entry : {"/digest", "/total", "/bodies", "/cell_updates"})
      EXPECT_EQ(continued.text(entry), straight.text(entry)) << stop;
    EXPECT_EQ(continued.file("drag_growth.csv"), straight.file("drag_growth.csv")) << stop;
  }
}

TEST_F(WindTunnel, AListOfAnglesIsASweep) {
  const AppRun sweep = runToEnd(smallTunnel, set({"tunnel.yaw=[-10, 2.5]", "run.steps=6"}), 2);
  const AppRun single = runToEnd(smallTunnel, set({"tunnel.yaw=2.5", "run.steps=6"}));
  const Columns table = sweep.columns("sweep.csv");
  EXPECT_THAT(table.at("yaw_degrees"), ::testing::ElementsAre(-10, 2.5));
  for (const char* name : sixCoefficients) EXPECT_EQ(table.at(name).back(), meanOf(single, "total", name));
  EXPECT_EQ(AppRun{.folder = sweep.folder / "yaw_2.5"}.text("/digest"), single.text("/digest"));
}

TEST_F(WindTunnel, BadInputNamesItsKey) {
  const std::vector<std::pair<Arguments, const char*>> cases{
      {{"tunnel.speed=-1"}, "tunnel.speed"},
      {{"tunnel.sped=1"}, "tunnel.sped"},
      {{"tunnel.up=x"}, "tunnel.up"},
      {{"tunnel.ground_height=0"}, "tunnel.ground_height"},
      {{"tunnel.ground=fixed", "tunnel.ground_height=5"}, "buried"},
      {{"tunnel.cells=1"}, "tunnel.cells"},
      {{"tunnel.coarse_time=1", "run.average_from=0.01"}, "tunnel.coarse_time"},
      {{"tunnel.yaw=[1, 1]"}, "duplicate"},
      {{"tunnel.yaw=[1]", "tunnel.pitch=[2]"}, "tunnel.pitch"},
      {{"tunnel.yaw=5", "zone=[{box={min=[0, 0, 1], max=[1, 1, 2]}, permeability=1}]"}, "tunnel.yaw"},
      {{"body.brick.inside=fluid"}, "body.brick.inside"},
      {{"body.brick.roughness=0.01", "body.brick.wall_model=none"}, "body.brick.roughness"},
      {{"body=[]"}, "[[body]]"}};
  for (const auto& [keys, named] : cases) expectRefusal(run(smallTunnel, set(keys)), {named});
  expectOneError(runProgram("coppice-flow", {"brick.obj"}, 2), 2, {"brick.obj", "tunnel.speed", "--speed"});
}

TEST_F(WindTunnel, ABodyThatSeemsMisplacedOrInMillimetresIsNamed) {
  const auto check = [&](const std::string& scenario, const Arguments& keys) {
    Arguments arguments = set(keys);
    arguments.emplace_back("--check");
    return runToEnd(scenario, arguments).errors;
  };
  EXPECT_EQ(check(smallTunnel, {}), "");
  EXPECT_THAT(check(smallTunnel, {"body.brick.translate=[2.5, 0, 0]"}),
              HasSubstr(R"("body.brick" sticks out of the domain by 0.5 m at x_max)"));
  EXPECT_THAT(check(smallTunnel, {"boundary.z_min.type=wall"}),
              HasSubstr(R"("body.brick" floats 1 m above the ground)"));
  scratch.write("large.obj", "v 0 0 0\nv 4000 0 0\nv 0 2000 0\nv 0 0 1500\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  const std::string large = "body = [{ name = 'body1', mesh = 'large.obj' }]\ntunnel = { speed = 30, cells = 8 }";
  EXPECT_THAT(check(large, {}), HasSubstr("millimetres"));
  EXPECT_EQ(check(large, {"body.body1.scale=1"}), "");
}

}  // namespace
}  // namespace coppice::test
