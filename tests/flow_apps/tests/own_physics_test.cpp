#include <cmath>

#include "continued_test.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;

/// Between walls 0.02 m apart.
const std::string ownChannel = R"toml(
[domain]
min = [0, -0.01]
max = [0.005, 0.01]
cells = [8, 32]
periodic = ["x"]
[fluid]
viscosity = 1e-5
density = 1000
[[probe]]
name = "middle"
points = [[0.0025, 0]]
[run]
time = 40
[output]
fields = []
)toml";

const std::string ownBox = R"toml(
[domain]
max = [1, 1]
cells = [8, 8]
periodic = ["x", "y"]
[fluid]
viscosity = 1e-3
velocity = [0.5, 0]
[[probe]]
name = "middle"
points = [[0.5, 0.5]]
[run]
time = 10
)toml";

const std::string dyedWake = R"toml(
[app]
physics = "dye"
amount = 0.3
[domain]
max = [6, 4]
spacing = 0.125
block = [8, 8]
[fluid]
viscosity = 0.03
velocity = [1, 0]
[method]
time_step = 0.005
[initial]
dye = "exp(-4 * ((x - 1)^2 + (y - 1)^2))"
[boundary]
x_min = { type = "velocity", velocity = ["y * (4 - y) / 4", 0], dye = "y > 2 ? sin(9 * t)^2 : 0" }
x_max = { type = "outflow" }
y_max = { type = "slip" }
[[body]]
box = { min = [1.8, 0.8], max = [3.2, 2.2] }
[[probe]]
name = "point"
points = [[1, 1]]
[run]
steps = 40
ramp = 0.1
average_from = 0
)toml";

const std::string movingRegion = R"toml(
[[refine]]
level = 2
where = "0.1 - (x - 0.6 - 12 * t)^2 - (y - 3.2)^2"
every_steps = 7
)toml";

class OwnPhysics : public ContinuedTest, public ::testing::WithParamInterface<std::string> {
 protected:
  OwnPhysics() : ContinuedTest("sample-own-physics") {}

  /// With the collision of the test, and so in its engine.
  AppRun runWith(const std::string& physics, const std::string& scenario, Arguments settings) {
    settings.insert(settings.end(), {"app.physics=\"" + physics + "\"", collision()});
    return runToEnd(scenario, set(settings));
  }
  static std::string collision() { return "method.collision=\"" + GetParam() + "\""; }
  static double lastInMiddle(const AppRun& run, const std::string& column) {
    return run.columns("probe_middle.csv").at(column).back();
  }
};

TEST_P(OwnPhysics, AForceAcrossTheVelocityTurnsIt) {
  const AppRun run = runWith("stir", ownBox, {});
  const double angle = 0.1 * run.number("/time");
  EXPECT_NEAR(lastInMiddle(run, "ux"), 0.5 * std::cos(angle), 1e-3);
  EXPECT_NEAR(lastInMiddle(run, "uy"), 0.5 * std::sin(angle), 1e-3);
}

TEST_P(OwnPhysics, ADragGivesBrinkmansProfile) {
  const AppRun run = runWith("drag", ownChannel, {"app.amount=0.9", "fluid.acceleration=[0.002, 0]"});
  EXPECT_NEAR(lastInMiddle(run, "ux") / (0.002 / 0.9 * (1 - 1 / std::cosh(3))), 1, 0.005);
}

TEST_P(OwnPhysics, AViscosityAddsToTheFluids) {
  const AppRun run = runWith("viscosity", ownChannel, {"app.amount=1e-5", "fluid.acceleration=[0.002, 0]"});
  EXPECT_NEAR(lastInMiddle(run, "ux") / (0.002 * 1e-4 / (2 * 2e-5)), 1, 0.005);
}

TEST_P(OwnPhysics, AForceThatNoEstimateKnowsShortensTheTimeStep) {
  const AppRun steady = runWith("push", ownChannel, {"app.amount=0.02"});
  EXPECT_THAT(steady.output, HasSubstr("starts again"));
  EXPECT_NEAR(lastInMiddle(steady, "ux") / (0.02 * 1e-4 / (2 * 1e-5)), 1, 0.005);

  // The walls' friction has not reached the middle by then.
  for (const double start : {0.0, 0.07}) {
    const AppRun sudden =
        runWith("push", ownChannel, {"app.amount=50", "run.time=0.1", "app.start=" + std::to_string(start)});
    EXPECT_NEAR(lastInMiddle(sudden, "ux") / (50 * (sudden.number("/time") - start)), 1, 0.005) << start;
  }
}

TEST_P(OwnPhysics, ASourceActsOnItsScalar) {
  const AppRun run = runWith("decay", ownBox + "[scalar.smoke]\ndiffusivity = 1e-3\ninitial = 2\n", {"app.amount=0.1"});
  EXPECT_NEAR(lastInMiddle(run, "smoke"), 2 * std::exp(-0.1 * run.number("/time")), 1e-3);
}

TEST_P(OwnPhysics, LinearProfilesGoOnThroughFacesAndLevels) {
  const std::string refined = "[[refine]]\nlevel = 1\nbox = { min = [0, 0.008], max = [0.005, 0.01] }\n";
  const std::string heated = "[temperature]\ndiffusivity = 1e-5\ninitial = \"305 + 500 * y\"\n";
  const auto expectSlope = [&](const std::string& scenario, Arguments settings, double slope, double top) {
    settings.insert(settings.end(), {"domain.block=[8, 8]", "run.ramp=0", "run.time=1"});
    const AppRun run = runWith("slopes", scenario, settings);
    for (const char* entry : {"/least", "/most"}) EXPECT_NEAR(run.number(entry) / slope, 1, 0.005) << settings.front();
    EXPECT_NEAR(run.number("/top"), top, std::abs(slope) * 0.02 / 32) << settings.front();
  };
  for (const std::string& scenario : {ownChannel, ownChannel + refined}) {
    expectSlope(scenario,
                {"app.of=\"velocity\"", "boundary.y_max={type=\"wall\", velocity=[0.004, 0]}",
                 "fluid.velocity=[\"0.002 + 0.2 * y\", 0]"},
                0.2, 0.004);
    expectSlope(
        scenario,
        {"app.of=\"pressure\"", "fluid.acceleration=[0, -10]", "boundary.y_max={type=\"pressure\", pressure=500}"},
        -1e4, 700);
    expectSlope(scenario + heated,
                {"app.of=\"temperature\"", "boundary.y_min.temperature=300", "boundary.y_max.temperature=310"}, 500,
                310);
  }
}

TEST_P(OwnPhysics, ARestartOnOtherRanksGivesTheSameBits) {
  expectContinued(dyedWake, {collision(), "app.after=true"}, 13, 30);
  const auto [whole, rest] = expectContinued(dyedWake + movingRegion, {collision()}, 14, 30);
  EXPECT_EQ(rest.columns("history.csv").at("calls").back(), 30);
  EXPECT_GT(rest.columns("probe_point.csv").at("dye").back(), 0.3);
  EXPECT_EQ(rest.columns("probe_point.csv").at("dye").back(), whole.columns("probe_point.csv").at("dye").back());
}

TEST_P(OwnPhysics, AnotherRunStartsTheAppsFields) {
  const std::string tinted = ownBox + "[app]\nphysics = \"dye\"\namount = 0\n";
  for (const std::string output : {"output.fields=[velocity,dye]", "output={fields=[],checkpoint=true}"}) {
    const std::filesystem::path folder = scratch.path() / std::to_string(output.size());
    Arguments first = set({collision(), output, "run={steps=0}", "initial.dye=\"x + 2 * y\""});
    first.insert(first.end(), {"--output", folder});
    runToEnd(tinted, first);
    const AppRun run = runToEnd(
        tinted, set({collision(), "run={steps=0}", "domain.cells=[20,20]", "fluid.start_from=" + folder.string()}));
    EXPECT_NEAR(lastInMiddle(run, "dye"), 1.5, 1e-5) << output;
  }
}

TEST_P(OwnPhysics, BlocksDoNotShowBesideABody) {
  expectSameInAnyBlocks(dyedWake, set({collision(), "domain.block=[48, 32]"}), {"[8, 8]", "[20, 7]"});
}

INSTANTIATE_TEST_SUITE_P(Both, OwnPhysics, ::testing::Values("cumulant", "trt"),
                         [](const auto& engine) { return engine.param; });

class OwnMistakes : public AppTest {
 protected:
  OwnMistakes() : AppTest("sample-own-physics") {}
};

TEST_F(OwnMistakes, BadInputIsRefusedWithItsKey) {
  expectRefusal(run(dyedWake, set({"app.amont=1"})), {"app.amont", "amount"});
  expectRefusal(run(dyedWake, set({"boundary.y_max.die=1"}), 2), {"boundary.y_max.die", "dye"});
  expectRefusal(run(dyedWake, set({"initial.dye=[1, 2]"})), {"initial.dye"});
  expectRefusal(run(ownBox, set({"app.physics=\"decay\"", "app.amount=1"})), {"scalar.smoke", "this app needs it"});
}

TEST_F(OwnMistakes, ASetUpThatGoesOnAfterItsLastCallbackIsStoppedBeforeTheRun) {
  const AppRun late = run(ownBox, set({"app.physics=\"late\"", "app.amount=1"}));
  expectOneError(late, 1, {"FlowApp::run"});
  EXPECT_FALSE(std::filesystem::exists(late.folder));
}

TEST_F(OwnMistakes, DivergenceIsTracedToTheApp) {
  const AppRun field = run(ownChannel, set({"app.physics=\"slopes\"", "initial.slope=\"sqrt(y)\""}), 2);
  expectOneError(field, 3, {"\"slope\" diverged"});
  EXPECT_EQ(field.text("/status"), "diverged");
  expectOneError(run(dyedWake, set({"boundary.x_min.dye=\"sqrt(0.05 - t)\""})), 3, {"the app's own sweeps"});
}

class Hartmann : public AppTest {
 protected:
  Hartmann() : AppTest("tutorial-hartmann") {}

  const std::string scenario = readFile(sourceFile("docs/tutorial/hartmann.toml"));
};

TEST_F(Hartmann, TheTutorialGivesTheExactProfile) {
  EXPECT_LE(std::ranges::count(readFile(sourceFile("docs/tutorial/hartmann.cpp")), '\n'), 40);
  for (const double speed : {0.01, 0.005}) {
    const Columns probe = runToEnd(scenario, set({"magnet.alfven_speed=" + std::to_string(speed),
                                                  "probe.middle.points=[[0.0025, 0], [0.0025, 0.008]]"}))
                              .columns("probe_middle.csv");
    const double hartmann = speed * 0.01 / std::sqrt(1e-5 * 4e-5);
    const std::size_t rows = probe.at("ux").size();
    for (const std::size_t row : {rows - 2, rows - 1}) {
      const double shape = 1 - std::cosh(hartmann * probe.at("y")[row] / 0.01) / std::cosh(hartmann);
      EXPECT_NEAR(probe.at("ux")[row] / (0.002 * 4e-5 / (speed * speed) * shape), 1, 0.01) << speed;
    }
  }
}

TEST_F(Hartmann, ACheckWritesNothingAndATimeStepBeyondTheAppsLimitIsRefused) {
  const AppRun checked = runToEnd(scenario, {"--check"});
  EXPECT_THAT(checked.output, HasSubstr("time step: 0.000868"));
  EXPECT_FALSE(std::filesystem::exists(checked.folder));
  expectRefusal(run(scenario, set({"method.time_step=0.002"})), {"method.time_step", "at most 0.000868 s"});
}

}  // namespace
}  // namespace coppice::test
