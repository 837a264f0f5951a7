#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <random>

#include "apps/flow_runner.hpp"
#include "coppice/flow/estimates/settling.hpp"
#include "coppice/flow/monitors/statistics.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;

/// Of a state that is `error(step)` from its end, in windows of 100 steps.
std::vector<flow::Change> changesUntil(int steps, const std::function<double(double)>& error) {
  std::vector<flow::Change> changes;
  for (int step = 0; step < steps; step += 100) {
    changes.push_back({1.0 * step, step + 100.0, std::abs(error(step) - error(step + 100))});
  }
  return changes;
}

TEST(ChangeToCome, IsTheRestOfADecayAndNeverLessThanTheSlowestModeAllows) {
  const auto slow = [](double step) { return std::exp(-step / 3000); };
  EXPECT_NEAR(flow::changeToCome(changesUntil(5000, slow), 10, 0) / slow(5000), 1, 1e-9);
  const auto hidden = [](double step) { return std::exp(-step / 100) + 0.05 * std::exp(-step / 1e5); };
  EXPECT_GT(flow::changeToCome(changesUntil(1000, hidden), 1e5, 0), hidden(1000));
  EXPECT_EQ(flow::changeToCome(changesUntil(300, slow), 10, 0), INFINITY);
  const auto flicker = [](double step) { return std::fmod(step, 200) * 1e-9; };
  EXPECT_LT(flow::changeToCome(changesUntil(5000, flicker), 100, 1e-6), 1e-7);
}

TEST(Trends, AreToldFromNoiseAndFromSteadySwings) {
  std::mt19937 random(7);
  std::normal_distribution<double> noise;
  const auto signal = [](const std::function<double(double)>& value) {
    std::vector<double> samples(900);
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = value(static_cast<double>(i));
    return samples;
  };
  for (int draw = 0; draw < 50; ++draw) {
    const auto steady = signal([&](double i) { return 2 + std::sin(i / (3 + draw / 5.0)) + noise(random); });
    EXPECT_EQ(flow::driftError(steady), 0);
    EXPECT_FALSE(flow::swingsGrow(steady, 0));
  }
  const auto decay = signal([](double i) { return 2 + std::exp(-i / 700); });
  EXPECT_NEAR(flow::driftError(decay), flow::statisticsOf(decay).mean - 2, 1e-6);
  EXPECT_FALSE(flow::swingsGrow(decay, 0));
  EXPECT_TRUE(flow::swingsGrow(
      signal([&](double i) { return 1e-6 * (noise(random) + std::exp(i / 100 - 5) * std::sin(i / 5)); }), 4e-6));
}

/// Between plates 1 m apart, the permeability is 1/12 m², and the start decays in 5 s, or 16,000 steps.
constexpr const char* slowChannel = R"toml(
domain = { max = [0.05, 1], spacing = 0.025, periodic = ["x"] }
fluid = { viscosity = 0.02, acceleration = [0.64, 0] }
method = { collision = "trt" }
output = { fields = [] }
)toml";

using Endings = FlowTest;

TEST_F(Endings, SteadyLeavesAboutTheErrorThatItWasAskedFor) {
  for (const double tolerance : {2e-2, 2e-3}) {
    // From rest, and from a guess that is 5% off and has a ripple, which dies soon.
    for (const char* start : {"0", "'0.95 * 16 * y * (1 - y) + 0.3 * sin(12 * pi * y)'"}) {
      const AppRun run = runToEnd(slowChannel, set({fmt::format("run={{time=200, steady={}}}", tolerance),
                                                    fmt::format("fluid.velocity=[{}, 0]", start)}));
      EXPECT_EQ(run.text("/status"), "steady");
      const double error = 1 - 12 * run.number("/permeability") / (1 + 0.5 / 1600);
      EXPECT_LT(error, 1.2 * tolerance) << start;
      EXPECT_GT(error, tolerance / 4) << start;
    }
  }
}

TEST_F(Endings, AFlowThatRoundOffWouldStallRunsInDoublePrecision) {
  const Arguments slower =
      set({"fluid={viscosity=0.008, acceleration=[0.256, 0]}", "method={}", "run={time=400, steady=1e-3}"});
  const AppRun run = runToEnd(slowChannel, slower);
  EXPECT_THAT(run.output, HasSubstr("so it runs in fp64"));
  EXPECT_EQ(run.text("/status"), "steady");
  EXPECT_NEAR(12 * run.number("/permeability"), 1, 2e-3);
}

TEST_F(Endings, WithoutASteadyTestConvergedTellsTheSame) {
  const AppRun early = runToEnd(slowChannel, set({"run.time=15"}));
  EXPECT_EQ(early.text("/converged"), "false");
  const double said = std::stod(early.errors.substr(early.errors.find("by about ") + 9)) / 100;
  EXPECT_NEAR(said / (1 / (12 * early.number("/permeability")) - 1), 1, 0.1);
  EXPECT_EQ(runToEnd(slowChannel, set({"run.time=40"})).text("/converged"), "true");
}

/// It sheds vortices, which take some 60 s to grow from round-off.
constexpr const char* squarePost = R"toml(
domain = { min = [-3, -3], max = [8, 3], spacing = 0.125 }
fluid = { viscosity = 0.008 }
boundary = { x_min = { type = "velocity", velocity = [1, 0] }, x_max = { type = "outflow" }, y_min = { type = "slip" }, y_max = { type = "slip" } }
body = [{ name = "post", box = { min = [-0.5, -0.5], max = [0.5, 0.5] } }]
output = { fields = [] }
)toml";

TEST_F(Endings, AWakeThatIsYetToShedIsNeitherSteadyNorCertain) {
  const AppRun early = runToEnd(squarePost, set({"run={time=60, steady=0.03}"}));
  EXPECT_EQ(early.text("/converged"), "false");
  EXPECT_EQ(early.text("/bodies/post/drag/uncertainty"), "null");
  EXPECT_THAT(early.errors, HasSubstr(R"(the force on "post" has not settled)"));
  const AppRun developed = runToEnd(squarePost, set({"run={time=260, steady=0.03, average_from=200}"}));
  EXPECT_EQ(developed.text("/converged"), "false");
  EXPECT_EQ(developed.text("/bodies/post/drag/settled"), "true");
  EXPECT_GT(developed.number("/bodies/post/lift/max"), 0.1);
}

TEST_F(Endings, TheUncertaintyOfADriftingMeanCoversItsError) {
  const AppRun settled = runToEnd(squarePost, set({"fluid.viscosity=0.04", "run={time=200, steady=1e-4}"}));
  EXPECT_EQ(settled.text("/status"), "steady");
  const AppRun early = runToEnd(squarePost, set({"fluid={viscosity=0.04, velocity=[1, 0]}", "run.time=14"}));
  EXPECT_NEAR(early.number("/bodies/post/drag/mean"), settled.number("/bodies/post/drag_coefficient"),
              2 * early.number("/bodies/post/drag/uncertainty"));
}

}  // namespace
}  // namespace coppice::test
