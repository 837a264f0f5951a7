#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;

/// Poiseuille's flow at a Reynolds number of 0.5, which needs 12 ρ ν U L / H² = 96 Pa.
constexpr const char* viscousChannel = R"toml(
domain = { max = [8, 1], cells = [128, 16] }
fluid = { viscosity = 2, density = 0.5 }
boundary.x_min = { type = "velocity", velocity = ["6 * y * (1 - y)", 0] }
boundary.x_max = { type = "pressure" }
probe = [{ name = "axis", points = [[2, 0.5], [6, 0.5]] }]
run = { time = 0.8 }
output = { fields = [] }
)toml";

constexpr const char* cavity = R"toml(
domain = { max = [1, 1], cells = [16, 16] }
fluid = { viscosity = 0.01 }
boundary.y_max = { type = "velocity", velocity = [1, 0] }
run = { steps = 2000 }
output = { fields = [] }
)toml";

/// Throws if there is none.
double numberAfter(const std::string& text, const std::string& lastWords) {
  return std::stod(text.substr(text.rfind(lastWords)).substr(lastWords.size()));
}

class Driving : public FlowTest {
 protected:
  AppRun check(const char* scenario, const Arguments& assignments) {
    Arguments arguments = set(assignments);
    arguments.emplace_back("--check");
    return run(scenario, arguments);
  }

  /// A run of one step ends within any ramp, and says so.
  bool ramps(Arguments assignments) {
    assignments.emplace_back("run={steps=1}");
    const AppRun result = check(viscousChannel, assignments);
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.errors.find("run.ramp") != std::string::npos;
  }
};

TEST_F(Driving, AViscousInletFlowIsIncompressibleByDefault) {
  const AppRun run = runToEnd(viscousChannel);
  const std::vector<double> pressures = run.columns("probe_axis.csv").at("p");
  EXPECT_NEAR((pressures[0] - pressures[1]) / 48, 1, 0.02);
  EXPECT_NEAR(run.number("/mass") / 4, 1, 0.01);
  EXPECT_EQ(run.errors, "");
}

TEST_F(Driving, ACompressedRunNamesALatticeVelocityThatCuresIt) {
  const AppRun run = runToEnd(viscousChannel, set({"method.lattice_velocity=0.02"}));
  EXPECT_THAT(run.errors, HasSubstr(R"("method.lattice_velocity" lets the pressure)"));
  ASSERT_THAT(run.errors, HasSubstr("the mean density has changed by +"));
  const double advised = numberAfter(run.errors, "method.lattice_velocity = ");
  const AppRun cured = runToEnd(viscousChannel, set({"method.lattice_velocity=" + std::to_string(advised)}));
  EXPECT_NEAR(cured.number("/mass") / 4, 1.01, 0.003);
}

TEST_F(Driving, APressureThatTheLatticeCannotBearIsNamed) {
  const std::string givenStep = "method={time_step=3e-4}";
  const AppRun high = check(viscousChannel, {givenStep, "boundary.x_max={type='outflow'}", "fluid.pressure=1e3"});
  EXPECT_EQ(high.status, 0);
  EXPECT_THAT(high.errors, HasSubstr(R"("fluid.pressure" reaches)"));
  const AppRun impossible =
      check(viscousChannel, {givenStep, "boundary={x_min={type='pressure', pressure=1e5}, x_max={type='outflow'}}"});
  EXPECT_EQ(impossible.status, 2);
  EXPECT_THAT(impossible.errors, HasSubstr(R"(.pressure" reaches 1e+05 Pa)"));
}

TEST_F(Driving, ALevelThatAllPressuresShareCostsNoSteps) {
  const double plain = numberAfter(check(viscousChannel, {}).output, "time step: ");
  for (const std::string level : {"1e5", "'1e5 * (1 + sin(20 * t))'"}) {
    EXPECT_EQ(numberAfter(check(viscousChannel, {"boundary.x_max.pressure=" + level}).output, "time step: "), plain);
  }
}

TEST_F(Driving, SteadyWaitsForFacesThatWillStillChange) {
  for (const char* delayed : {"boundary.y_max.velocity=['t > 5 ? min(t - 5, 1) : 0', 0]",
                              "boundary={x_min={type='pressure', pressure='t > 5 ? min(t - 5, 1) : 0'}, "
                              "x_max={type='pressure'}}"}) {
    const AppRun run =
        runToEnd(cavity, set({delayed, "fluid.viscosity=0.2", "run={time=100, steady=1e-4, steady_window=200}"}));
    EXPECT_EQ(run.text("/status"), "steady");
    EXPECT_GT(run.number("/time"), 6);
    EXPECT_GT(run.number("/kinetic_energy"), 0.01);
  }
}

TEST_F(Driving, AVelocityFaceThatNoFluidCrossesConservesMass) {
  EXPECT_NEAR(runToEnd(cavity).number("/mass"), 1, 1e-6);
  EXPECT_NEAR(runToEnd(cavity, set({"boundary.y_max.velocity=[1, 'sin(pi * y)']"})).number("/mass"), 1, 1e-6);
}

TEST_F(Driving, InletsWithNoOpenFaceGetAWarning) {
  EXPECT_THAT(check(viscousChannel, {"boundary.x_max={type='velocity', velocity=[1, 0]}"}).errors,
              HasSubstr("no face holds the pressure"));
  EXPECT_EQ(check(cavity, {}).errors, "");
}

TEST_F(Driving, TheDefaultRampIsOnUnlessTheInitialStateMatchesTheFaces) {
  EXPECT_TRUE(ramps({"fluid.velocity=[0, '1e-6 * sin(x)']"}));
  EXPECT_TRUE(ramps({"fluid.velocity=[-1, 0]"}));
  EXPECT_FALSE(ramps({"fluid.velocity=[1, 0]"}));
  EXPECT_FALSE(ramps({"boundary.x_min.velocity=['cos(t)', 0]"}));
  EXPECT_FALSE(ramps({"boundary={y_max={type='velocity', velocity=[1, 0]}}"}));
  EXPECT_TRUE(ramps({"boundary.x_min={type='pressure', pressure=96}"}));
  EXPECT_FALSE(ramps({"boundary.x_min={type='pressure', pressure=96}", "fluid.pressure='96 - 12 * x'"}));
}

TEST_F(Driving, GravityAgainstAWallIsNoPartOfThePermeability) {
  EXPECT_FALSE(runToEnd(cavity, set({"fluid.acceleration=[0, -1]", "run.steps=1"})).has("/permeability"));
  const AppRun tilted = runToEnd(cavity, set({"boundary={}", "domain.periodic=[x]", "fluid.viscosity=0.2",
                                              "fluid.acceleration=[1, -1]", "run={time=6}"}));
  EXPECT_NEAR(tilted.number("/permeability") * 12, 1, 0.01);
}

}  // namespace
}  // namespace coppice::test
