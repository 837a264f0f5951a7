#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

/// The plug is 12.9 cells thick.
constexpr const char* plugInStream = R"toml(
domain = { max = [2, 0.25], cells = [64, 8], periodic = ["y"] }
fluid = { viscosity = 0.01, density = 1.2 }
boundary = { x_min = { type = "velocity", velocity = [0.5, 0] }, x_max = { type = "pressure" } }
zone = [{ name = "plug", box = { min = [0.71, -1], max = [1.113, 1] }, permeability = 1e-4 }]
probe = [{ name = "ends", points = [[0.3, 0.1], [1.7, 0.1]] }]
run = { time = 100, steady = 1e-4 }
output = { fields = [] }
)toml";

constexpr const char* porousChannel = R"toml(
domain = { min = [0, -1], max = [1, 1], cells = [16, 32], periodic = ["x"] }
fluid = { viscosity = 0.5, acceleration = [0.3, 0] }
zone = [{ name = "bed", box = { min = [-9, -9], max = [9, 9] }, permeability = 0.04 }]
probe = [{ name = "across", from = [0.5, 0.03125], to = [0.5, 0.96875], count = 16 }]
run = { time = 50, steady = 1e-4 }
output = { fields = [] }
)toml";

class Zones : public FlowTest {};

TEST_F(Zones, APlugLosesDarcysAndForchheimersPressure) {
  for (const auto& [permeability, inertial] : {std::pair{1e-4, 0.0}, {1e-3, 80.0}, {1e20, 300.0}}) {
    const double drop = 1.2 * 0.403 * (0.01 * 0.5 / permeability + inertial * 0.5 * 0.5 / 2);
    for (const std::string further :
         {"output.surface=false", "method.collision=trt", "refine=[{level=1,box={min=[0.9,0],max=[1.4,1]}}]"}) {
      SCOPED_TRACE(fmt::format("K = {}, C = {}, {}", permeability, inertial, further));
      const AppRun run =
          runToEnd(plugInStream, set({fmt::format("zone.plug.permeability={}", permeability),
                                      fmt::format("zone.plug.inertial_resistance={}", inertial), further}));
      const std::vector<double> p = run.columns("probe_ends.csv").at("p");
      EXPECT_NEAR((p[0] - p[1]) / drop, 1, 0.01);
      EXPECT_NEAR(run.number("/zones/plug/force/0") / (0.25 * drop), -1, 0.01);
      EXPECT_EQ(run.errors, "");
    }
  }
}

TEST_F(Zones, ATightBlockOnARefinedGridIsAsGoodAsSolid) {
  const char* const duct = R"toml(
    domain = { max = [3, 1], cells = [48, 16], block = [8, 8] }
    fluid = { viscosity = 0.05 }
    boundary = { x_min = { type = "velocity", velocity = ["4 * y * (1 - y)", 0] }, x_max = { type = "pressure" } }
    refine = [{ level = 1, box = { min = [1.2, 0], max = [2, 1] } }]
    probe = [{ name = "gap", points = [[1.25, 0.75], [1.1, 0.2]] }]
    run = { time = 8 }
    output = { fields = [] })toml";
  const std::string block = "box={min=[1,-1],max=[1.5,0.5]}";
  const double solid = runToEnd(duct, set({"body=[{" + block + "}]"})).columns("probe_gap.csv").at("ux")[0];
  for (const auto& [permeability, crosses] : {std::pair{1e-12, false}, {1e-5, true}}) {
    const AppRun run = runToEnd(
        duct, set({fmt::format("zone=[{{{},permeability={},across_levels={}}}]", block, permeability, crosses)}));
    const std::vector<double> ux = run.columns("probe_gap.csv").at("ux");
    EXPECT_NEAR(ux[0] / solid, 1, 0.05) << crosses;
    EXPECT_NEAR(ux[1], 0, 1e-6 + 300 * permeability) << crosses;  // Darcy's law for 15 Pa/m.
    EXPECT_EQ(run.output.find("finer level is extended") == std::string::npos, crosses);
  }
}

TEST_F(Zones, AFanDrivesWhatAPlugLetsThrough) {
  const AppRun run =
      runToEnd(plugInStream, set({R"(boundary.x_min={type="pressure"})",
                                  R"(zone=[{name="plug",box={min=[0.71,-1],max=[1.113,1]},permeability=[1e-4,1]},)"
                                  R"({name="fan",box={min=[1.4,-1],max=[1.47,1]},pressure_rise=12}])"}));
  EXPECT_NEAR(run.number("/zones/plug/mean_velocity/0") / (12 * 1e-4 / (1.2 * 0.01 * 0.403)), 1, 0.01);
  EXPECT_NEAR(run.number("/zones/fan/force/0"), 12 * 0.25, 1e-3);
  EXPECT_EQ(run.text("/status"), "steady");
}

TEST_F(Zones, AChannelHasBrinkmansProfile) {
  for (const char* further :
       {"output.surface=false", "method.collision=cumulant", "refine=[{level=1,box={min=[0,0.6],max=[1,1]}}]"}) {
    const Columns probe = runToEnd(porousChannel, set({further})).columns("probe_across.csv");
    for (std::size_t i = 0; i < 16; ++i) {
      const double exact = 0.3 * 0.04 / 0.5 * (1 - std::cosh(5 * probe.at("y")[i]) / std::cosh(5));
      EXPECT_NEAR(probe.at("ux")[i], exact, 0.01 * 0.024) << further << " at " << i;
    }
  }
}

/// Garrett and Cummins (2007): the velocity through a disk in a channel, by that of its wake, and its thrust
/// coefficient.
std::pair<double, double> confinedDisk(double wake, double blockage) {
  const double bypass =
      (1 - wake + std::sqrt(blockage * std::pow(1 - wake, 2) + std::pow((1 - blockage) * wake, 2))) / (1 - blockage);
  return {wake * (bypass + wake) / (bypass + 2 * wake - 1), bypass * bypass - wake * wake};
}

TEST_F(Zones, AnActuatorDiskFollowsMomentumTheory) {
  const auto [throughDisk, thrust] = confinedDisk(0.8, 0.25);
  const AppRun run = runToEnd(fmt::format(R"toml(
    domain = {{ min = [-6, 0], max = [10, 4], cells = [128, 32] }}
    fluid = {{ viscosity = 1e-3, velocity = [1, 0] }}
    boundary = {{ x_min = {{ type = "velocity", velocity = [1, 0] }}, x_max = {{ type = "outflow" }}, y_min = {{ type = "slip" }}, y_max = {{ type = "slip" }} }}
    zone = [{{ name = "rotor", disk = {{ center = [0.03, 0], normal = [1, 0], radius = 1, thickness = 0.125 }}, thrust = {} }}]
    probe = [{{ name = "wake", points = [[5, 0.2]] }}]
    run = {{ time = 30 }}
    output = {{ fields = [] }})toml",
                                          -thrust / 2));
  EXPECT_NEAR(run.number("/zones/rotor/force/0"), -thrust / 2, 1e-6);
  EXPECT_NEAR(run.number("/zones/rotor/mean_velocity/0") / throughDisk, 1, 0.01);
  EXPECT_NEAR(run.columns("probe_wake.csv").at("ux")[0] / 0.8, 1, 0.01);
}

TEST_F(Zones, ATiltedDiskGivesTheFluidItsWholeThrust) {
  const char* const box = R"toml(
    domain = { max = [1, 1, 1], cells = [16, 16, 16], periodic = ["x", "y", "z"] }
    fluid = { viscosity = 0.01, density = 2 }
    zone = [{ name = "fan", disk = { center = [0.9, 0.5, 0.4], normal = [2, 1, 2], radius = 0.23, thickness = 0.05 }, thrust = 0.06 }]
    run = { time = 0.5 }
    output = { fields = [] })toml";
  const AppRun run = runToEnd(box);
  EXPECT_NEAR(run.number("/zones/fan/volume") / (std::numbers::pi * 0.23 * 0.23 * 0.05), 1, 0.02);
  EXPECT_NEAR(run.number("/mean_velocity/1") / (0.02 / 2 * run.number("/time")), 1, 0.01);
  expectSameInAnyBlocks(box, set({"run={steps=10}"}), {"[8,8,8]", "[16,4,8]"});
}

TEST_F(Zones, TheAccelerationMayBeAField) {
  const char* const kolmogorov = R"toml(
    domain = { max = [0.125, 1], cells = [4, 32], periodic = ["x", "y"] }
    fluid = { viscosity = 0.05, acceleration = ["sin(2 * pi * y)", 0] }
    probe = [{ name = "crest", points = [[0.1, 0.265625]] }]
    run = { time = 20, steady = 1e-4 })toml";
  const double k = 2 * std::numbers::pi;
  EXPECT_NEAR(runToEnd(kolmogorov).columns("probe_crest.csv").at("ux")[0] * 0.05 * k * k, std::sin(k * 0.265625),
              0.005);

  // The constant component stays off the lattice, as gravity does.
  const AppRun shaken =
      runToEnd(kolmogorov, set({"domain.periodic=[x]", R"(boundary={y_min={type="slip"},y_max={type="slip"}})",
                                R"x(fluid.acceleration=["cos(10*t)",-9.81])x", "run={time=0.8}"}));
  const Columns probe = shaken.columns("probe_crest.csv");
  EXPECT_NEAR(probe.at("ux")[0], std::sin(10 * shaken.number("/time")) / 10, 5e-4);
  EXPECT_NEAR(probe.at("p")[0], 9.81 * (0.5 - 0.265625), 1e-3);
}

TEST_F(Zones, AFluidThatAFieldOnlyPressesIsSteady) {
  const AppRun run = runToEnd(R"toml(
    domain = { max = [1, 1], cells = [16, 16] }
    fluid = { viscosity = 0.02, acceleration = ["2 - 4 * x", "2 - 4 * y"] }
    probe = [{ name = "radius", points = [[0.53125, 0.53125], [0.90625, 0.53125]] }]
    run = { time = 50, steady = 1e-3 })toml");
  const std::vector<double> p = run.columns("probe_radius.csv").at("p");
  EXPECT_NEAR((p[0] - p[1]) / (2 * (0.40625 * 0.40625 - 0.03125 * 0.03125)), 1, 0.01);
  EXPECT_EQ(run.text("/status"), "steady");
}

TEST_F(Zones, BadInputNamesItsKey) {
  for (const auto& [assignment, key] : std::initializer_list<std::pair<const char*, const char*>>{
           {"zone.plug.permeability=-1e-4", "zone.plug.permeability"},
           {"zone.plug.permeability=[1,0]", "zone.plug.permeability[1]"},
           {"zone.plug.permeability=[1,1,1]", "zone.plug.permeability"},
           {"zone.plug.inertial_resistance=-2", "zone.plug.inertial_resistance"},
           {"zone.plug.translate=[5,0]", "zone.plug.box"},
           {"zone.plug.permeabilty=1", "zone.plug.permeabilty"},
           {R"(zone.plug.force=["x",0])", "zone.plug.force"},
           {"zone.plug.direction=[1,0]", "zone.plug.direction"},
           {"zone.plug.source={smoke=1}", "zone.plug.source"},
           {"body=[{box={min=[0.6,-1],max=[1.2,1]}}]", "zone.plug.box"}}) {
    expectRefusal(run(plugInStream, set({assignment})), {key});
  }
}

}  // namespace
}  // namespace coppice::test
