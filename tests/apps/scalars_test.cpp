#include <cmath>

#include "apps/flow_runner.hpp"

// Scalars, sources and conducting bodies, from scenarios.
namespace coppice::test {
namespace {

class Scalars : public FlowTest {};

/// A uniform stream that passes a strip which releases smoke.
const std::string strip = R"toml(
[domain]
max = [2, 0.25]
cells = [64, 8]
block = [8, 8]
periodic = ["y"]
[fluid]
viscosity = 0.01
velocity = [1, 0]
[scalar.smoke]
diffusivity = 0.005
[scalar.age]
diffusivity = 0
source = 1
[boundary]
x_min = { type = "velocity", velocity = [1, 0], smoke = 0.5, age = 0 }
x_max = { type = "pressure" }
[[zone]]
name = "vent"
box = { min = [0.5, -1], max = [0.7, 1] }
source = { smoke = 3 }
[[probe]]
name = "p"
points = [[1.5, 0.1]]
average = true
[run]
time = 5
ramp = 0
average_from = 4
)toml";

/// A heated plate on a cold floor, under still water and a cold lid.
const std::string plate = R"toml(
[domain]
max = [0.004, 0.016]
cells = [4, 16]
periodic = ["x"]
[fluid]
viscosity = 1e-4
density = 1000
[temperature]
diffusivity = 1e-4
heat_capacity = 4000
[boundary]
y_min = { temperature = 300 }
y_max = { temperature = 300 }
[[body]]
name = "plate"
box = { min = [-1, -1], max = [1, 0.006] }
conductivity = 2000
density = 2000
heat_capacity = 1000
power = 4000
[[probe]]
name = "p"
points = [[0.002, 0.0025], [0.002, 0.011]]
[run]
time = 5
steady = 1e-6
)toml";

TEST_F(Scalars, AStreamCarriesOffWhatItsSourcesRelease) {
  const std::string levels = "refine=[{level=1, box={min=[0.6, 0], max=[0.9, 0.25]}}]";
  for (const Arguments& settings : {Arguments{}, {levels}, {levels, "method.collision=trt"}}) {
    const AppRun run = runToEnd(strip, set(settings));
    const Columns probe = run.columns("probe_p.csv");
    EXPECT_NEAR(probe.at("smoke").back(), 0.5 + 3 * 0.2, 1e-3);
    EXPECT_NEAR(probe.at("smoke_mean").back(), 0.5 + 3 * 0.2, 1e-3);
    EXPECT_NEAR(probe.at("age").back(), 1.5, 2e-3);
    // Diffusion carries D / u of the strip's gain upstream.
    const double total = 0.25 * (0.5 * 2 + 0.6 * (1.4 + 0.005));
    EXPECT_NEAR(run.number("/scalars/smoke/total") / total, 1, 2e-3);
    EXPECT_EQ(run.columns("history.csv").at("smoke_total").back(), run.number("/scalars/smoke/total"));
  }
}

TEST_F(Scalars, SaltWeighsAsColdDoes) {
  const std::string cavity = R"toml(
[domain]
max = [1, 1]
cells = [16, 16]
[fluid]
viscosity = 0.02
[run]
time = 4
)toml";
  const AppRun heated = runToEnd(cavity, set({"temperature={diffusivity=0.03, expansion=0.1, gravity=[0,-10]}",
                                              "boundary={x_min={temperature=1}, x_max={temperature=-1}}"}));
  const AppRun salted = runToEnd(cavity, set({"scalar.salt={diffusivity=0.03, expansion=-0.1, gravity=[0,-10]}",
                                              "boundary={x_min={salt=-1}, x_max={salt=1}}"}));
  EXPECT_GT(heated.number("/kinetic_energy"), 1e-3);
  EXPECT_DOUBLE_EQ(salted.number("/kinetic_energy"), heated.number("/kinetic_energy"));
  EXPECT_NEAR(salted.number("/scalars/salt/wall_flow/x_max"), heated.number("/nusselt/x_max") * 0.03 * 2, 1e-9);
}

TEST_F(Scalars, AStratifiedRoomStaysAtRest) {
  const AppRun room = runToEnd(R"toml(
    domain = { max = [3, 3], cells = [12, 12] }
    fluid = { viscosity = 1.5e-5 }
    temperature = { diffusivity = 2e-5, initial = "290 + 2 * y", expansion = 0.0034, gravity = [0, -9.81] }
    probe = [{ name = "diagonal", from = [0.125, 0.125], to = [2.875, 2.875], count = 12 }]
    run = { steps = 40000 }
    output = { fields = [] })toml");
  // Against 0.8 m/s in a free fall through the room.
  for (const char* component : {"ux", "uy"}) {
    EXPECT_THAT(room.columns("probe_diagonal.csv").at(component), ::testing::Each(::testing::DoubleNear(0, 2e-3)));
  }
}

TEST_F(Scalars, AHeatedPlateSharesItsPowerBetweenFloorAndFluid) {
  const AppRun run = runToEnd(plate);
  // T = 300 + a y − q y² / 2k in the plate, and linear in the water, whose conductivity is 400.
  const double q = 4000 / (0.004 * 0.006);
  const double slope = (q * 0.006 + 400 / 0.01 * q * 0.006 * 0.006 / (2 * 2000)) / (2000 + 400 / 0.01 * 0.006);
  const auto inPlate = [=](double y) { return slope * y - q * y * y / (2 * 2000); };
  EXPECT_EQ(run.text("/converged"), "true");
  EXPECT_NEAR(run.number("/heat_flow/y_min") / (-2000 * slope * 0.004), 1, 1e-3);
  EXPECT_NEAR(run.number("/heat_flow/plate") / (400 * inPlate(0.006) / 0.01 * 0.004), 1, 1e-3);
  EXPECT_NEAR((run.number("/bodies/plate/mean_temperature") - 300) / (slope * 0.003 - q * 0.006 * 0.006 / 12000), 1,
              0.02);
  const std::vector<double> probed = run.columns("probe_p.csv").at("T");
  EXPECT_NEAR((probed[probed.size() - 2] - 300) / inPlate(0.0025), 1, 0.02);
  EXPECT_NEAR((probed.back() - 300) / (inPlate(0.006) / 2), 1, 1e-3);
}

TEST_F(Scalars, AnAdaptiveRunRestartsOnOtherRanks) {
  const Arguments settings = set(
      {"refine=[{level=2, gradient_above=1, field='smoke', every_steps=3}]", "run={steps=40, ramp=0, average_from=0}",
       "temperature={diffusivity=0.01, heat_capacity=1, expansion=0.1, gravity=[0,-1]}",
       "zone.vent.source={smoke='3 + t', temperature=1}", "output.fields=['average_smoke', 'average_temperature']",
       "body=[{sphere={center=[1, 0.1], radius=0.07}, conductivity=5, power='t', smoke_flux=0.1, across_levels=true}]",
       "method.time_step=0.002", "output.checkpoint=true"});
  const AppRun whole = runToEnd(strip, settings);
  EXPECT_TRUE(whole.has("/levels/2"));
  const auto with = [&](const Arguments& more) {
    Arguments all = settings;
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  runToEnd(strip, with({"--output", "out", "--set", "run.steps=17"}));
  const AppRun continued = runToEnd(strip, with({"--output", "out", "--restart"}), 2);
  EXPECT_EQ(continued.text("/digest"), whole.text("/digest"));
  EXPECT_EQ(continued.columns("probe_p.csv").at("smoke_mean").back(),
            whole.columns("probe_p.csv").at("smoke_mean").back());
}

TEST_F(Scalars, BadInputIsRefusedWithItsKey) {
  const std::vector<std::pair<std::string, std::string>> ofStrip{
      {"scalar.smoke.diffusivity=-1", "scalar.smoke.diffusivity"},
      {"scalar.smoke.expansion=1", "scalar.smoke.gravity"},
      {"scalar=3", "[scalar.NAME]"},
      {"scalar.dye=3", "scalar.dye"},
      {"scalar.pressure={diffusivity=1}", "scalar.pressure"},
      {"scalar.power={diffusivity=1}", "scalar.power"},
      {"scalar.smoke_flux={diffusivity=1}", "scalar.smoke_flux"},
      {"scalar={'a,b'={diffusivity=1}}", "a letter first"},
      {"zone.vent.source={smok=1}", R"(did you mean "smoke")"},
      {"zone.vent.source={temperature=1}", "[temperature]"},
      {"zone.vent.source=1", "zone.vent.source"},
      {"boundary.x_max.smoke_flux=1", "boundary.x_max.smoke_flux"},
      {"boundary.x_max.dye=1", "boundary.x_max.dye"},
      {"output.fields=['average_temperature']", "[temperature]"}};
  for (const auto& [assignment, message] : ofStrip) expectRefusal(run(strip, set({assignment})), {message});
  const std::vector<std::pair<std::string, std::string>> ofPlate{
      {"body.plate.conductivity=0", "body.plate.conductivity"},
      {"body.plate.temperature=300", "body.plate.temperature"},
      {"body.plate.power='x'", "body.plate.power"},
      {"body.plate.box={min=[-1, 0.0059], max=[1, 0.0061]}", "cannot release heat"},
      {"temperature={diffusivity=1e-4}", "temperature.heat_capacity"},
      {"body=[{box={min=[-1,-1], max=[1,0.006]}, power=1}]", R"(without "conductivity")"},
      {"body=[{box={min=[-1,-1], max=[1,0.006]}, conductivity=1, density=2}]", "heat_capacity"}};
  for (const auto& [assignment, message] : ofPlate) expectRefusal(run(plate, set({assignment})), {message});
}

}  // namespace
}  // namespace coppice::test
