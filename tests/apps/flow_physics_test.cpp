#include <numbers>

#include "apps/flow_runner.hpp"
#include "apps/scenarios.hpp"

namespace coppice::test {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using RefusalCases = std::vector<std::pair<Arguments, std::string>>;

class Scenarios : public FlowTest {
 protected:
  AppRun check(const std::string& scenario, const Arguments& assignments, int ranks = 1) {
    Arguments arguments = set(assignments);
    arguments.emplace_back("--check");
    return run(scenario, arguments, ranks);
  }

  void expectRefusals(const std::string& scenario, const RefusalCases& cases) {
    for (const auto& [assignments, message] : cases) expectRefusal(check(scenario, assignments), {message});
  }
};

using Methods = Scenarios;

TEST_F(Methods, AllGiveAChannelsPermeabilityIn2D) {
  for (const std::string method : {"collision='bgk'", "collision='mrt', lattice='D3Q27'", "lattice='D3Q19'"}) {
    const AppRun run = runToEnd(channel, set({"method={" + method + "}", "domain.max=['H/6', 'H']", "probe=[]",
                                              "domain.periodic=[x]", "fluid.acceleration=[0.03, 0]"}));
    EXPECT_NEAR(run.number("/permeability") / (0.02 * 0.02 / 12), 1, 0.005) << method;
  }
}

TEST_F(Methods, ThatCannotBearAirAtSpeedAreToldSoByTheCheck) {
  const std::string air = "fluid.viscosity=1e-7";
  EXPECT_EQ(check(tunnel, {air}).errors, "");
  EXPECT_THAT(check(tunnel, {air, "method.collision=bgk"}).errors, HasSubstr(R"(use collision = "cumulant")"));
  EXPECT_THAT(check(tunnel, {air, "method.turbulence=none"}).errors, HasSubstr(R"(use turbulence = "smagorinsky")"));
  expectRefusals(tunnel, {{{"method={collision='cumulant', lattice='D3Q19'}"}, "does not suit the collision"},
                          {{"method.storage=fluid_cells"}, "needs the collision"},
                          {{"method.walls=curved"}, R"("interpolated" or "halfway")"}});
}

/// A rotor in a round housing, whose bounding box is the domain.
constexpr const char* couette = R"toml(
domain = { spacing = 0.05 }
fluid = { viscosity = 1, density = 3 }
body = [{ name = "rotor", cylinder = { center = [0, 0], radius = 0.5 }, spin = { center = [0, 0], rate = 2 } },
        { name = "housing", cylinder = { center = [0, 0], radius = 1 }, inside = "fluid" }]
run = { time = 0.6 }
output = { fields = [] }
)toml";

using Bodies = Scenarios;

TEST_F(Bodies, ARotorInAHousingMeetsCouettesTorque) {
  const AppRun run = runToEnd(couette);
  const double torque = 4 * pi * 3 * 2 * 0.25 / (1 - 0.25);
  EXPECT_EQ(run.number("/cells"), 40 * 40);
  EXPECT_NEAR(run.number("/bodies/rotor/torque/2") / torque, -1, 0.02);
  EXPECT_THAT(run.output, HasSubstr("(1 m/s, 1 m across"));
}

TEST_F(Bodies, APlateThinnerThanACellIsAWall) {
  const AppRun run = runToEnd(
      channel, set({"domain.periodic=[x, y]", "domain.max=['H/6', 'H']", "probe=[]", "fluid.acceleration=[0.03, 0]",
                    "body=[{name='plate', box={min=[-1, 'H/2 + 1e-4'], max=[1, 'H/2 + 1.01e-4']}}]"}));
  EXPECT_EQ(run.number("/bodies/plate/volume"), 0);
  EXPECT_NEAR(run.number("/permeability") / (0.02 * 0.02 / 12), 1, 0.01);
}

TEST_F(Bodies, GiveTheirBlockageAndRunningMean) {
  const AppRun run = runToEnd(tunnel, set({"body.ball.sphere.radius=0.06"}));
  EXPECT_NEAR(run.number("/bodies/ball/blockage_ratio"), pi * 0.06 * 0.06 / (0.37 * 0.13), 1e-3);
  EXPECT_THAT(run.errors, HasSubstr("has a blockage ratio of 23.5%"));
  const Columns forces = run.columns("forces.csv");
  const std::vector<double>& drag = forces.at("ball_drag");
  EXPECT_EQ(forces.at("step").front(), 30);
  EXPECT_NEAR(forces.at("ball_drag_mean")[2], (drag[0] + drag[1] + drag[2]) / 3, 1e-12);
  EXPECT_EQ(forces.at("ball_drag_mean").back(), run.number("/bodies/ball/drag/mean"));
  EXPECT_EQ(forces.at("ball_lift_uncertainty").back(), run.number("/bodies/ball/lift/uncertainty"));
}

TEST_F(Bodies, AreChosenFromAMeshByGroup) {
  scratch.write("two.obj",
                "v 0 1.1 2\nv 0.1 1.1 2\nv 0 1.2 2\nv 0 1.1 2.1\ng wheel_1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
                "v 0.3 1.1 2\nv 0.4 1.1 2\nv 0.3 1.2 2\nv 0.3 1.1 2.1\ng frame\nf 5 7 6\nf 5 6 8\nf 6 7 8\nf 7 5 8\n");
  const auto volume = [&](const std::string& groups) {
    return runToEnd(tunnel, set({"body.ball.mesh=two.obj", "body.ball.groups=" + groups, "run.steps=0"}))
        .number("/bodies/ball/volume");
  };
  EXPECT_NEAR(volume("['wheel*']") / volume("['*']"), 0.5, 1e-9);
  expectRefusals(tunnel, {{{"body.ball.mesh=two.obj", "body.ball.groups=[tyre]"}, "wheel_1"},
                          {{"body.ball.groups=[tyre]"}, "only for a mesh"},
                          {{"body.ball.spin={center=[0, 0, 0], axis=[0, 0, 0], rate=1}"}, "cannot be zero"},
                          {{"body.ball.spin={center=[0, 0, 0], axis='y', rate='x'}"}, "not on x, y or z"}});
}

using Averages = Scenarios;

TEST_F(Averages, OfAProbeAreThoseOfItsSamples) {
  const AppRun run =
      runToEnd(periodicBox, set({"probe.line={name='line', points=[[3.3, 4.1, 2]], every_steps=1, average=true}"}));
  const Columns probe = run.columns("probe_line.csv");
  for (const std::string name : {"ux", "p"}) {
    double sum = 0;
    for (int step = 25; step <= 50; ++step) sum += probe.at(name).at(step);
    EXPECT_NEAR(probe.at(name + "_mean").back(), sum / 26, 1e-5) << name;
  }
}

constexpr const char* slit = R"toml(
domain = { periodic = ["x", "z"] }
fluid = { viscosity = 1e-6, density = 1000, acceleration = [1, 0, 0] }
body = [{ name = "rock", voxels = { file = "rock.raw", size = [8, 12, 4], solid = [7], spacing = 1e-5 } }]
run = { steps = 1500 }
output = { fields = [] }
)toml";

class Porous : public Scenarios {
 protected:
  void writeRock(const std::function<bool(const Cell&)>& isPore) {
    std::string bytes;
    CellInterval::ofSize({8, 12, 4}).forEach([&](const Cell& cell) { bytes += isPore(cell) ? '\0' : '\7'; });
    scratch.write("rock.raw", bytes);
  }
  void SetUp() override {
    writeRock([](const Cell& cell) { return cell.y >= 2 && cell.y < 8; });
  }
};

TEST_F(Porous, ASlitHasItsExactPermeabilityHoweverItIsDriven) {
  // Poiseuille's, for a slit of six cells.
  const double exact = 0.5 * 36 / 12 * 1e-10;
  const AppRun forced = runToEnd(slit);
  EXPECT_THAT(forced.output, HasSubstr("trt on D3Q19"));
  EXPECT_THAT(forced.output, HasSubstr("÷ driving pressure gradient"));
  EXPECT_EQ(forced.errors, "");
  EXPECT_EQ(forced.text("/converged"), "true");
  EXPECT_EQ(forced.number("/porosity"), 0.5);
  EXPECT_NEAR(forced.number("/permeability") / exact, 1, 1e-4);
  EXPECT_NEAR(forced.number("/permeability_darcy") * 9.869233e-13 / exact, 1, 1e-4);
  const AppRun pressed =
      runToEnd(slit, set({"domain.periodic=[z]", "fluid.acceleration=[0, 0, 0]",
                          "boundary={x_min={type='pressure', pressure=0.1}, x_max={type='pressure'}}"}));
  EXPECT_NEAR(pressed.number("/permeability") / exact, 1, 0.01);
  const AppRun drained =
      runToEnd(slit, set({"domain.periodic=[z]", "fluid.acceleration=[0, 0, 0]",
                          "boundary={x_min={type='pressure', pressure=0.1}, x_max={type='outflow'}}"}));
  EXPECT_NEAR(drained.number("/permeability") / exact, 1, 0.01);
}

TEST_F(Porous, ARunThatDivergesGivesNoPermeability) {
  const AppRun run = this->run(slit, set({"method={relaxation_time=1}", "fluid.acceleration=[1e9, 0, 0]"}));
  EXPECT_EQ(run.text("/status"), "diverged");
  EXPECT_THAT(run.file("summary.json"), Not(HasSubstr("permeability")));
}

TEST_F(Porous, ARunThatStopsTooSoonSaysSo) {
  for (const char* length : {"run={steps=30}", "run={steps=30, steady=1e-6}"}) {
    const AppRun run = runToEnd(slit, set({length}));
    EXPECT_EQ(run.text("/converged"), "false");
    EXPECT_THAT(run.errors, HasSubstr("stopped before convergence"));
  }
}

TEST_F(Porous, ASampleWithNoPathIsRefused) {
  writeRock([](const Cell& cell) { return cell.y >= cell.x && cell.y <= cell.x + 2; });
  expectRefusal(check(slit, {"body.rock.voxels.mirror=[]"}, 2), {"no connected path", R"(mirror = ["x"])"});
  EXPECT_THAT(check(slit, {}).output, HasSubstr("(16 x 12 x 4)"));
  writeRock([](const Cell& cell) { return cell.x != 3; });
  const AppRun blocked = check(slit, {});
  expectRefusal(blocked, {R"("body.rock.voxels" has no connected path)"});
  EXPECT_THAT(blocked.errors, Not(HasSubstr("mirror")));
  const Arguments dam{"domain.periodic=[x]", "fluid.acceleration=[1, 0]", "body=[{box={min=[0, -1], max=[0.01, 1]}}]"};
  EXPECT_THAT(check(channel, dam).errors, HasSubstr("no connected path along x"));
}

TEST_F(Porous, BadVolumesAreNamed) {
  scratch.write("rock.ZIP", "PK\3\4");
  expectRefusals(slit,
                 {{{"body.rock.voxels.size=[8, 12, 5]"}, "480"},
                  {{"body.rock.voxels.solid=[255]"}, "rock.raw"},
                  {{"body.rock.voxels={file='rock.ZIP', solid=[7]}"}, "so unpack it"},
                  {{"body.rock.voxels={file='rock.raw', solid=[7]}"}, R"(voxels.size" is missing)"},
                  {{"body.rock.voxels={file='rock.raw', solid=[7], size=[8, 12, 4]}"}, R"(spacing" is missing)"}});
}

TEST_F(Porous, ResultsAreTheSameInAnyBlocks) {
  writeRock([](const Cell& cell) { return (cell.x * 5 + cell.y * 3 + cell.z * cell.x) % 7 > 1; });
  expectSameInAnyBlocks(slit, set({"run.steps=41"}), {"[4, 5, 2]", "[3, 12, 4]"}, {"forces.csv"});
  const AppRun first = runToEnd(slit, set({"run.steps=41", "body.rock.voxels.mirror=[x]"}));
  EXPECT_EQ(runFile(first.folder / "scenario.toml").text("/digest"), first.text("/digest"));
}

/// 2-D, between plates 1 m apart.
constexpr const char* duct = R"toml(
domain = { max = [3, 1], spacing = 0.0625 }
fluid = { viscosity = 0.2, density = 2 }
table.inflow = { file = "inflow.csv" }
opening = [{ name = "in", disk = { center = [0.5, 0.5], normal = [2, 0], radius = 0.5 }, flow_rate = "inflow(t)" },
           { name = "out", disk = { center = [2.5, 0.5], normal = [-1, 0], radius = 0.5 }, pressure = 0 }]
run = { time = 6 }
output = { fields = [] }
)toml";

class MeasuredInflow : public Scenarios {
 protected:
  void SetUp() override { scratch.write("inflow.csv", "Pump 3\r\n\r\nZeit;Fluss\r\n0;0\r\n1,5;0,4\r\n"); }
};

TEST_F(MeasuredInflow, CarryAMeasuredFlowAgainstPoiseuillesPressure) {
  const AppRun run = runToEnd(duct);
  EXPECT_EQ(run.errors, "");
  EXPECT_THAT(run.output, HasSubstr("(0.6 m/s, 1 m across"));
  EXPECT_THAT(run.file("history.csv"),
              StartsWith("step,time,mass,kinetic_energy,dissipation,in_flow,in_pressure,out_flow,out_pressure\n"));
  EXPECT_NEAR(run.number("/openings/in/flow") / 0.4, 1, 0.01);
  EXPECT_NEAR(run.number("/openings/out/flow") / 0.4, -1, 0.01);
  const double drop = run.number("/openings/in/pressure") - run.number("/openings/out/pressure");
  EXPECT_NEAR(drop / (12 * 2 * 0.2 * 0.4 * 2), 1, 0.03);
}

TEST_F(MeasuredInflow, SetTheTimeStepByTheAreasThatTheFluidPasses) {
  EXPECT_THAT(check(duct, {"opening.in.disk.radius=0.8"}).output, HasSubstr("(0.6 m/s"));
  // Through a quarter of the width, at a Reynolds number at which the dynamic pressure outweighs the viscous one.
  const AppRun run = runToEnd(duct, set({"opening.out.disk.radius=0.125", "fluid.viscosity=0.02"}));
  EXPECT_EQ(run.errors, "");
  EXPECT_NEAR(run.number("/openings/out/flow") / 0.4, -1, 0.02);
}

TEST_F(MeasuredInflow, WithHeatAreTheSameInAnyBlocks) {
  expectSameInAnyBlocks(
      duct, set({"run={steps=150}", "temperature={diffusivity=0.1, initial=0}", "opening.in.temperature=1"}),
      {"[8, 8]", "[13, 5]"});
}

TEST_F(MeasuredInflow, AndTablesNameTheirFaults) {
  scratch.write("broken.csv", "t,q\n0,1\n1,oops\n2,3\n");
  expectRefusals(duct, {{{"opening.in.disk.center=[500, 500]"}, R"("opening.in.disk" has no fluid before it)"},
                        {{"opening.in.disk.radius=0.01"}, "at least one cell"},
                        {{"opening.in.flow_rate='inflw(t)'"}, R"(did you mean "inflow")"},
                        {{"opening.in.temperature=300"}, "needs a [temperature] section"},
                        {{"table.inflow.file=none.csv"}, "none.csv: No such file"},
                        {{"table.inflow.file=broken.csv"}, R"(broken.csv: line 3 has the value "oops")"},
                        {{"table.sin={file='inflow.csv'}"}, "needs another name"}});
  EXPECT_THAT(check(duct, {"opening.in.disk.normal=[-1, 0]"}).errors, HasSubstr("may need reversing"));
  EXPECT_THAT(check(duct, {"opening.out.flow_rate=-0.4"}).errors, HasSubstr("nothing holds the pressure"));
}

constexpr const char* slab = R"toml(
domain = { max = [0.2, 0.05], spacing = 0.0125 }
fluid = { viscosity = 1e-3, density = 2 }
temperature = { diffusivity = 2e-3, heat_capacity = 500, initial = 300 }
boundary.x_min = { type = "wall", heat_flux = 40 }
boundary.x_max = { type = "wall", temperature = 300 }
probe = [{ name = "ends", points = [[0, 0.02], [0.1, 0.02]] }]
run = { time = 1000, steady = 1e-4, steady_window = 200 }
output = { fields = [] }
)toml";

using Heating = Scenarios;

TEST_F(Heating, AFluxInWattsConductsThroughAFluidAtRest) {
  // The conductivity is 2 W/(m K).
  const AppRun run = runToEnd(slab, set({"temperature.reference_difference=4"}));
  EXPECT_EQ(run.text("/status"), "steady");
  EXPECT_THAT(run.columns("probe_ends.csv").at("T"),
              ::testing::Pointwise(::testing::DoubleNear(0.005), std::vector{304.0, 302.0}));
  EXPECT_NEAR(run.number("/heat_flow/x_max"), -40 * 0.05, 2e-3);
  EXPECT_NEAR(run.number("/nusselt/x_max"), 1, 1e-3);
  EXPECT_FALSE(run.has("/nusselt/x_min"));
}

TEST_F(Heating, ARodInAHousingHasTheNusseltNumberOfConduction) {
  const AppRun run =
      runToEnd(couette, set({"temperature.diffusivity=1", "body.rotor.temperature=5", "body.housing.temperature=3",
                             "domain.max=[1.1, 1.1]", "domain.min=[-1.1, -1.1]"}));
  EXPECT_NEAR(run.number("/nusselt/rotor") / (2 / std::numbers::ln2), 1, 0.01);
}

TEST_F(Heating, ACoarseCavityIsNearDeVahlDavis) {
  const AppRun run = runFile(sourceFile("apps/flow/heated_cavity.toml"),
                             set({"parameters.rayleigh=1e4", "domain.cells=[32, 32]", "run.steady=1e-3"}));
  EXPECT_THAT(run.output, HasSubstr("Rayleigh number: 1e+04"));
  for (const char* wall : {"/nusselt/x_min", "/nusselt/x_max"}) EXPECT_NEAR(run.number(wall) / 2.243, 1, 0.015);
}

TEST_F(Heating, KeysThatLackTheirCompanionsAreRefused) {
  expectRefusals(slab, {{{"temperature={diffusivity=1}"}, R"(needs "temperature.heat_capacity")"},
                        {{"temperature.expansion=1"}, R"(without "temperature.gravity")"},
                        {{"boundary.x_min.type=outflow"}, R"(no meaning on a face of type "outflow")"}});
  expectRefusals(tunnel, {{{"output.fields=[temperature]"}, "needs a [temperature] section"}});
}

}  // namespace
}  // namespace coppice::test
