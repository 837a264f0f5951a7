#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "apps/flow_runner.hpp"
#include "coppice/flow/estimates/pace.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using TimeStep = FlowTest;

double settingAsRun(const AppRun& run, const std::string& key) {
  const std::string text = run.file("scenario.toml");
  return std::stod(text.substr(text.find(key + " = ") + key.size() + 3));
}

double laterMean(const std::vector<double>& values) {
  const auto half = std::ssize(values) / 2;
  return std::accumulate(values.end() - half, values.end(), 0.0) / static_cast<double>(half);
}

double scaleOfCurve(double (*curve)(double)) {
  std::vector<double> samples(4000);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = curve(static_cast<double>(i));
  return flow::timeScaleOf(samples);
}

TEST(DriveTimeScale, IsThatOfTheSwingsHoweverSteepOrLongTheRun) {
  EXPECT_NEAR(scaleOfCurve([](double i) { return std::sin(i / 30); }), 30, 2);
  EXPECT_NEAR(scaleOfCurve([](double i) { return 3 + std::sin(i / 30); }), 30, 4);
  EXPECT_NEAR(scaleOfCurve([](double i) { return i > 700 && i <= 800 ? 1.0 : 0.0; }), 50, 3);
  EXPECT_GT(scaleOfCurve([](double i) { return std::min(i / 20, 1.0); }), 3900) << "a soft start is no swing";
  EXPECT_EQ(scaleOfCurve([](double i) { return 1 + 0.005 * std::sin(i); }), INFINITY) << "noise";
}

/// 2-D, with slip walls, so that the fluid moves as one plug.
constexpr const char* plug = R"toml(
domain = { max = [0.6, 0.04], spacing = 0.01 }
fluid = { viscosity = 2e-5, density = 900 }
boundary = { x_max = { type = "pressure" }, y_min = { type = "slip" }, y_max = { type = "slip" } }
probe = [{ name = "ends", points = [[0.05, 0.02], [0.55, 0.02]], every = 0.01 }]
output = { fields = [] }
)toml";

TEST_F(TimeStep, LetsAPulseLeaveAsItEntersAgainstTheFluidsInertia) {
  const AppRun run =
      runToEnd(plug, set({"boundary.x_min={type='velocity', velocity=['0.02 * sin(3 * t)^3', 0]}", "run.time=4"}));
  const Columns probe = run.columns("probe_ends.csv");
  double largestDrop = 0;
  for (std::size_t row = 0; row < probe.at("ux").size(); row += 2) {
    EXPECT_NEAR(probe.at("ux")[row + 1], 0.02 * std::pow(std::sin(3 * probe.at("time")[row]), 3), 0.002) << row;
    largestDrop = std::max(largestDrop, probe.at("p")[row] - probe.at("p")[row + 1]);
  }
  EXPECT_NEAR(std::ranges::max(probe.at("ux")) / 0.02, 1, 0.04);
  // ρ L du/dt, whose factor sin² cos peaks at 2/√27.
  EXPECT_NEAR(largestDrop / (900 * 0.5 * 0.02 * 9 * 2 / std::sqrt(27)), 1, 0.08);
}

TEST_F(TimeStep, PassesAllOfAShortPulseInAFewSteps) {
  const AppRun run = runToEnd(plug, set({"boundary.x_min={type='velocity', velocity=['t < 0.5 ? 0.02 : 0', 0]}",
                                         "run.time=3", "probe.ends.every=0.002"}));
  const Columns probe = run.columns("probe_ends.csv");
  double travel = 0;
  for (std::size_t row = 3; row < probe.at("ux").size(); row += 2) {
    travel += probe.at("ux")[row] * (probe.at("time")[row] - probe.at("time")[row - 2]);
  }
  EXPECT_NEAR(travel / 0.01, 1, 0.02);
  EXPECT_EQ(settingAsRun(run, "ramp"), 0);
  EXPECT_LT(run.number("/steps"), 20000);
}

TEST_F(TimeStep, KeepsTheStartOfAFlowWhoseTransientIsTheAnswer) {
  // Stokes's first problem, and a plug that a pressure speeds up.
  const AppRun plate = runToEnd(R"toml(
domain = { max = [0.04, 1], spacing = 0.01, periodic = ["x"] }
fluid = { viscosity = 0.01 }
boundary.y_min = { type = "wall", velocity = [0.5, 0] }
probe = [{ name = "above", points = [[0.02, 0.1]] }]
run = { time = 0.6 }
)toml");
  EXPECT_NEAR(plate.columns("probe_above.csv").at("ux")[0] / (0.5 * std::erfc(0.05 / std::sqrt(0.006))), 1, 0.01);
  const AppRun pushed = runToEnd(plug, set({"boundary.x_min={type='pressure', pressure=5}", "run.time=1"}));
  EXPECT_NEAR(pushed.number("/mean_velocity/0") / (5 / (900 * 0.6)), 1, 0.04);
}

/// A slit between two sheets, which hold no cell and so are in no estimate.
constexpr const char* hiddenSlit = R"toml(
domain = { max = [2, 1], spacing = 0.0625 }
fluid = { viscosity = 0.04 }
boundary = { x_min = { type = "velocity", velocity = [1, 0] }, x_max = { type = "outflow" }, y_min = { type = "slip" }, y_max = { type = "slip" } }
body = [{ name = "lower", box = { min = [0.5, -1], max = [0.501, 0.375] } },
        { name = "upper", box = { min = [0.5, 0.625], max = [0.501, 2] } }]
run = { time = 2.5 }
output = { every = 0.5 }
)toml";

TEST_F(TimeStep, ThatProvesTooLongIsGivenUpEarlyAndLeavesNoTrace) {
  const AppRun run = runToEnd(hiddenSlit);
  ASSERT_THAT(run.output, HasSubstr("so the run starts again with a time step of"));
  EXPECT_LT(std::stod(run.output.substr(run.output.find("note: at ") + 9)), 0.7);
  const double latticeVelocity = settingAsRun(run, "lattice_velocity");
  const AppRun finer = runToEnd(hiddenSlit, set({fmt::format("method.lattice_velocity={}", latticeVelocity / 3)}));
  EXPECT_NEAR(run.number("/bodies/lower/drag/mean") / finer.number("/bodies/lower/drag/mean"), 1, 0.02);

  const AppRun again = runFile(run.folder / "scenario.toml");
  EXPECT_THAT(again.output, Not(HasSubstr("starts again")));
  EXPECT_EQ(again.text("/digest"), run.text("/digest"));
  for (const char* name : {"history.csv", "forces.csv", "fields.pvd"})
    EXPECT_EQ(again.file(name), run.file(name)) << name;
  EXPECT_EQ(runToEnd(hiddenSlit, set({"domain.block=[8, 8]"}), 2).text("/digest"), run.text("/digest"));
}

TEST_F(TimeStep, IsShortenedAsInAnUnbrokenRunAfterARestart) {
  const std::string digest = runToEnd(hiddenSlit).text("/digest");
  const AppRun stopped = runToEnd(hiddenSlit, {"--output", "out", "--set", "run.wall_minutes=1e-9"});
  ASSERT_EQ(stopped.text("/status"), "interrupted");
  const AppRun continued = runToEnd(hiddenSlit, {"--output", "out", "--restart", "--set", "output.checkpoint=true"});
  EXPECT_THAT(continued.output, HasSubstr("starts again"));
  EXPECT_EQ(continued.text("/digest"), digest);
  EXPECT_EQ(runToEnd(hiddenSlit, {"--output", "out", "--restart"}).text("/digest"), digest);
}

TEST_F(TimeStep, AndTheCollisionSuitAJetThatNoEstimateSaw) {
  // A curve has no ramp, so the jet is there at once. It has a cell Reynolds number of over 50.
  const AppRun run = runToEnd(hiddenSlit, set({"boundary.x_min.velocity=['1 + t / 1000', 0]", "fluid.viscosity=0.007",
                                               "body.lower.box.max=[0.501, 0.44]", "run.time=1"}));
  EXPECT_THAT(run.file("scenario.toml"), HasSubstr(R"(collision = "cumulant")"));
  EXPECT_LT(settingAsRun(run, "lattice_velocity") * 16 / 3, 0.1);
}

TEST_F(TimeStep, ThatTheUserGaveStaysWithAWarning) {
  const AppRun run = runToEnd(hiddenSlit, set({"method.lattice_velocity=0.05"}));
  EXPECT_EQ(run.number("/grid/time_step"), 0.05 * 0.0625);
  EXPECT_THAT(run.errors,
              HasSubstr("the time step is too long for an incompressible flow; method.lattice_velocity = "));
}

TEST_F(TimeStep, NeedsNoSecondStartForAnOrificeOrAnOpenFlow) {
  const AppRun orifice = runToEnd(hiddenSlit, set({"body.lower.box.max=[0.7, 0.375]", "body.upper.box.max=[0.7, 2]"}));
  EXPECT_THAT(orifice.output, Not(HasSubstr("starts again")));
  for (const std::string viscosity : {"2e-3", "1e-6"}) {
    const AppRun open =
        runToEnd(hiddenSlit, set({"domain={max=[4, 2], spacing=0.04}", "fluid.viscosity=" + viscosity, "run.time=8",
                                  "body=[{cylinder={center=[1, 1.02], radius=0.16}}]", "output={fields=[]}"}));
    EXPECT_THAT(open.output, Not(HasSubstr("starts again")));
    EXPECT_EQ(settingAsRun(open, "lattice_velocity"), 0.05);
  }
}

/// A laminar flow past a post or through a slit, driven in one of five ways.
std::string drawLaminarFlow(int seed) {
  std::mt19937 random(seed);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  const double reynolds = std::exp(between(std::log(2), std::log(50)));
  const double duration = std::min(2 + reynolds / 4, 6.0);
  const double size = between(0.25, 0.45);
  const std::string body =
      between(0, 1) < 0.5
          ? fmt::format("{{name='b', cylinder={{center=[0.8, {}], radius={}}}}}", between(0.45, 0.55), size / 2)
          : fmt::format("{{name='b', box={{min=[0.7, -1], max=[0.9, {}]}}}}", 1 - size);
  const std::string outlet = between(0, 1) < 0.5 ? "x_max={type='outflow'}" : "x_max={type='pressure'}";
  const std::string inlet = "boundary={{x_min={{type='velocity', velocity=['4 * y * (1 - y) * ({})', 0]}}, {}}}";
  const std::array drives{
      fmt::format(fmt::runtime(inlet), "1", outlet),
      fmt::format(fmt::runtime(inlet), fmt::format("1 - {} * cos(4 * pi * t / {})", between(0.3, 1), duration), outlet),
      fmt::format("boundary={{x_min={{type='pressure', pressure={}}}, {}}}", 0.3 + 30 / reynolds, outlet),
      fmt::format("domain.periodic=['x']\nfluid.acceleration=[{}, 0]", 15 / reynolds),
      std::string("boundary.y_max={type='wall', velocity=[1, 0]}")};
  return fmt::format(
      "domain.max=[2, 1]\ndomain.cells=[{0}, {1}]\nfluid.viscosity={2}\nbody=[{3}]\n{4}\nrun.time={5}\n"
      "output.fields=[]\n",
      32 + 8 * (seed % 2), 16 + 4 * (seed % 2), 1 / reynolds, body, drives.at(seed % drives.size()), duration);
}

TEST_F(TimeStep, IfHalvedMovesNoMeanOfALaminarFlow) {
  for (int seed = 0; seed < 10; ++seed) {
    const std::string scenario = drawLaminarFlow(seed);
    const AppRun usual = runToEnd(scenario);
    const double half = settingAsRun(usual, "lattice_velocity") / 2;
    const Columns first = usual.columns("history.csv");
    const Columns second =
        runToEnd(scenario, set({fmt::format("method.lattice_velocity={}", half)})).columns("history.csv");
    const auto ratio = [&](const char* name) { return laterMean(first.at(name)) / laterMean(second.at(name)); };
    EXPECT_NEAR(ratio("b_fx"), 1, 0.02) << scenario;
    EXPECT_NEAR(std::sqrt(ratio("kinetic_energy")), 1, 0.02) << scenario;
  }
}

}  // namespace
}  // namespace coppice::test
