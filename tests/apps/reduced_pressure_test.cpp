#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "apps/flow_runner.hpp"
#include "apps/vessels.hpp"

namespace coppice::test {
namespace {

class ReducedPressure : public FlowTest, public ::testing::WithParamInterface<const char*> {
 protected:
  AppRun runWith(const std::string& scenario, Arguments assignments = {}) {
    assignments.push_back(fmt::format("method.collision={}", GetParam()));
    return runToEnd(scenario, set(assignments));
  }
};

TEST_P(ReducedPressure, AStillPoolIsHydrostaticFromTheStartAndLiftsABall) {
  const AppRun run = runWith(R"toml(
domain = { max = [2, 2, 3], spacing = 0.1 }
fluid = { viscosity = 1e-6, density = 800, acceleration = [0, 0, -9.81] }
boundary.z_max = { type = "pressure", pressure = 101325 }
body = [{ name = "ball", sphere = { center = [1.03, 0.98, 1.21], radius = 0.6 }, torque_center = [0.03, 0.98, 0] }]
probe = [{ name = "deep", points = [[0.3, 0.3, 0.5]], every_steps = 3, average = true }]
run = { steps = 30 }
output = { fields = [] }
)toml");
  const Columns deep = run.columns("probe_deep.csv");
  for (const char* column : {"p", "p_mean"}) {
    for (const double pressure : deep.at(column)) EXPECT_NEAR(pressure, 101325 + 800 * 9.81 * 2.5, 0.1);
  }
  const double buoyancy = 800 * 9.81 * 4 / 3 * std::numbers::pi * 0.216;
  EXPECT_NEAR(run.number("/bodies/ball/force/2") / buoyancy, 1, 0.005);
  EXPECT_NEAR(run.number("/bodies/ball/torque/1") / buoyancy, -1, 0.005);
  EXPECT_EQ(run.number("/kinetic_energy"), 0);
}

constexpr const char* blockInAStream = R"toml(
domain = { max = [5, 2], spacing = 0.1 }
fluid = { viscosity = 0.04, density = 2 }
boundary = { x_min = { type = "velocity", velocity = [1, 0] }, x_max = { type = "outflow" } }
body = [{ name = "b", box = { min = [1.2, 0.7], max = [1.8, 1.1] } }]
probe = [{ name = "exit", points = [[4.9, 0.5], [4.9, 1.5]] }]
run = { time = 16 }
output = { fields = [] }
)toml";

TEST_P(ReducedPressure, GravityAndTheOutletsKindAndLevelLeaveAStreamAsItIs) {
  const AppRun plain = runWith(blockInAStream);
  for (const char* outlet : {R"({type="outflow"})", R"({type="pressure",pressure=2000})",
                             R"x({type="pressure",pressure="2000 + 60 * (1 - y) + 500 * sin(t)"})x"}) {
    const AppRun run =
        runWith(blockInAStream, {"fluid.acceleration=[0,-30]", fmt::format("boundary.x_max={}", outlet)});
    const Columns exit = run.columns("probe_exit.csv");
    const Columns before = plain.columns("probe_exit.csv");
    EXPECT_NEAR(exit.at("ux")[0], before.at("ux")[0], 0.02) << outlet;
    EXPECT_NEAR(exit.at("p")[0] - exit.at("p")[1], 60 + before.at("p")[0] - before.at("p")[1], 0.02) << outlet;
    // Sound would swing the drag about.
    for (const char* extreme : {"/bodies/b/drag/min", "/bodies/b/drag/max"})
      EXPECT_NEAR(run.number(extreme) / plain.number("/bodies/b/drag/mean"), 1, 0.005) << outlet;
  }
}

TEST_P(ReducedPressure, WeightDrivesTheFlowBetweenOpeningsAtTwoHeights) {
  const AppRun run = runWith(channelScenario(4, -30, 16, 0.1), {"fluid.acceleration=[0,-2.4]", "opening.a.pressure=0",
                                                                "opening.b.pressure=0", "run.time=8"});
  EXPECT_NEAR(run.number("/openings/a/flow"), 2.4 * 0.5 / (12 * 0.1), 0.02);
  EXPECT_NEAR(run.number("/openings/b/pressure"), 0, 0.02);
}

TEST_P(ReducedPressure, APressureStartsAChannelOnTimeThroughAnOutflow) {
  const AppRun run = runWith(R"toml(
domain = { max = [3, 1], spacing = 0.0625 }
fluid = { viscosity = 0.025 }
boundary = { x_min = { type = "pressure", pressure = 0.9 }, x_max = { type = "outflow" } }
run = { time = 24, ramp = 0 }
output = { fields = [] }
)toml");
  // The slowest mode holds 96/π⁴ of the flow, and has the steady profile's shape to a few percent.
  const Columns history = run.columns("history.csv");
  const auto atFour = std::ranges::lower_bound(history.at("time"), 4) - history.at("time").begin();
  const double reached = std::sqrt(history.at("kinetic_energy")[atFour] / history.at("kinetic_energy").back());
  EXPECT_NEAR(reached, 1 - 0.9855 * std::exp(-std::numbers::pi * std::numbers::pi * 0.025 * 4), 0.02);
  EXPECT_NEAR(run.number("/mean_velocity/0"), 1, 0.02);
}

INSTANTIATE_TEST_SUITE_P(Engines, ReducedPressure, ::testing::Values("cumulant", "trt"));

}  // namespace
}  // namespace coppice::test
