#include <algorithm>
#include <complex>

#include "apps/flow_runner.hpp"
#include "apps/vessels.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;

/// A draw of a duct of width 1 with a mean speed of 1.
struct Duct {
  int cells;
  double reynolds;
  bool byPressure;
  bool reversed;

  static Duct draw(Random& random, int seed, int mostCells) {
    // The corners of the range come first.
    const int cells = seed < 4 ? 8 + 8 * (seed / 2) : random.integer(8, mostCells);
    return {cells, seed < 4 ? 500 : std::pow(500, random.real(0, 1)), seed % 2 == 1, random.coin()};
  }
};

class Ducts : public FlowTest {
 protected:
  /// `drop` is Poiseuille's for `flow`. A flow that a pressure drives settles on the viscous time scale.
  void expectPoiseuille(const std::string& scenario, const Duct& duct, double flow, double drop, double length) {
    const double sign = duct.reversed ? -1 : 1;
    const double time = duct.byPressure ? 0.5 * duct.reynolds : std::min(0.5 * duct.reynolds, 2.5 * length);
    const AppRun run =
        runToEnd(scenario, set({duct.byPressure ? fmt::format("opening.a.pressure={}", sign * drop)
                                                : fmt::format("opening.a.flow_rate={}", sign * flow),
                                "opening.b.pressure=0", fmt::format("run={{time={},steady=3e-3}}", time + length)}));
    const double found = run.number("/openings/a/flow");
    const double resistance = (run.number("/openings/a/pressure") - run.number("/openings/b/pressure")) / found;
    EXPECT_NEAR(run.number("/openings/b/flow") / found, -1, 0.005);
    // Coarser grids need only be stable: the fluid goes the right way, and gains no energy.
    EXPECT_NEAR(found / (sign * flow), 1, duct.cells >= 16 ? 0.05 : 1);
    EXPECT_GT(resistance / (drop / flow), 0.5);
    if (duct.cells < 16) return;
    EXPECT_NEAR(resistance / (drop / flow), 1, 0.05);
  }
};

TEST_F(Ducts, CarryPoiseuillesFlowThroughAnyChannel) {
  // A flow that a pressure drives at a high Reynolds number takes a CPU long to settle.
  for (const int seed :
       device().isGpu() ? std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11} : std::vector{0, 1, 2, 4, 5, 6, 8, 9, 10}) {
    Random random(seed);
    const Duct duct = Duct::draw(random, seed, seed % 2 == 0 ? 40 : 20);
    const double degrees = random.real(-180, 180);
    SCOPED_TRACE(fmt::format("seed {}: {} cells, Re {:.3g}, {:.0f} degrees", seed, duct.cells, duct.reynolds, degrees));
    const double length = duct.reynolds > 100 ? 8 : 3;
    expectPoiseuille(channelScenario(length, degrees, duct.cells, 1 / duct.reynolds), duct, 1,
                     12 * length / duct.reynolds, length);
  }
}

TEST_F(Ducts, OpenAtTheEndsOfAnyPipeAndCarryPoiseuillesFlow) {
  // A CPU has time for the coarsest grid at the highest Reynolds number, and for a finer one at a low.
  for (const int seed :
       device().isGpu() ? std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13} : std::vector{0, 5}) {
    Random random(seed);
    Duct duct = Duct::draw(random, seed, 40);
    if (!device().isGpu() && seed == 5) duct = {16, 20, true, false};
    const Placement placement{.rotationDegrees = {0, random.real(-90, 90), random.real(-180, 180)}};
    SCOPED_TRACE(fmt::format("seed {}: {} cells, Re {:.3g}", seed, duct.cells, duct.reynolds));
    // The ends' error grows with the Reynolds number, and weighs more in a short pipe.
    const double length = duct.reynolds > 100 ? 8 : 2;
    scratch.write("pipe.obj", tubeMesh(0.5, length, placement));
    expectPoiseuille(fmt::format(R"toml(
domain = {{ spacing = {} }}
fluid = {{ viscosity = {} }}
body = [{{ mesh = "pipe.obj", inside = "fluid" }}]
opening = [{{ name = "a", near = [0, 0, 0] }}, {{ name = "b" }}]
output = {{ fields = [] }}
)toml",
                                 1.0 / duct.cells, 1 / duct.reynolds),
                     duct, pi / 4, 32 * length / duct.reynolds, length);
  }
}

TEST_F(Ducts, GiveTheSameDropAtAnyTimeStepAndOnEitherEngine) {
  const std::string channel = channelScenario(3, 28, 16, 1.0 / 40);
  for (const char* collision : {"cumulant", "trt", "mrt"}) {
    for (const double latticeVelocity : {0.05, 0.0125}) {
      const AppRun run = runToEnd(channel, set({"opening.a.flow_rate=1", "opening.b.pressure=5", "run.time=8",
                                                fmt::format("method.collision={}", collision),
                                                fmt::format("method.lattice_velocity={}", latticeVelocity)}));
      EXPECT_NEAR((run.number("/openings/a/pressure") - 5) / 0.9, 1, 0.05) << collision << " " << latticeVelocity;
    }
  }
}

/// In a channel of width 1, the flow that a gradient of cos(ωt) drives is the real part of this times exp(iωt).
std::complex<double> swingingFlow(double frequency, double viscosity) {
  const std::complex<double> k = std::sqrt(std::complex<double>(0, frequency / viscosity)) / 2.0;
  return (1.0 - std::tanh(k) / k) / std::complex<double>(0, frequency);
}

TEST_F(Ducts, FollowAPressureThatReverses) {
  const AppRun run = runToEnd(channelScenario(5, -37, 16, 0.04),
                              set({"opening.a.pressure=\"7 + 5 * cos(t)\"", "opening.b.pressure=7", "run.time=19"}));
  const Columns history = run.columns("history.csv");
  const std::complex<double> flow = swingingFlow(1, 0.04);
  for (std::size_t row = 0; row < history.at("time").size(); ++row) {
    const double time = history.at("time")[row];
    if (time < 12) continue;
    ASSERT_NEAR(history.at("a_flow")[row], (flow * std::polar(1.0, time)).real(), 0.03 * std::abs(flow)) << time;
  }
}

TEST_F(Ducts, AWindkesselChargesAndHoldsItsPressure) {
  const AppRun run = runToEnd(channelScenario(2, 10, 8, 0.05),
                              set({"opening.a.flow_rate=\"1 + 0.5 * sin(t)\"", "opening.b.pressure=100", "run.time=8",
                                   "opening.b.windkessel={proximal_resistance=40,distal_resistance=900,compliance=0."
                                   "002,initial_pressure=300}"}));
  const Columns history = run.columns("history.csv");
  // R C p' + p = 100 + R q, where R C = 1.8.
  const auto periodic = [](double t) { return 1000 + 450 * (std::sin(t) - 1.8 * std::cos(t)) / (1 + 1.8 * 1.8); };
  for (std::size_t row = 0; row < history.at("time").size(); ++row) {
    const double t = history.at("time")[row];
    if (t < 2) continue;
    const double stored = periodic(t) + (300 - periodic(0)) * std::exp(-t / 1.8);
    ASSERT_NEAR(history.at("b_pressure")[row] / (stored + 40 * (1 + 0.5 * std::sin(t))), 1, 0.02) << t;
  }
}

TEST_F(Ducts, WindkesselsShareTheFlowByTheirResistances) {
  const AppRun run = runToEnd(R"toml(
domain = { min = [-2, 0], max = [2, 1], spacing = 0.125 }
fluid = { viscosity = 0.05 }
run = { time = 40 }
output = { fields = [] }
[[opening]]
disk = { center = [0, 1], normal = [0, -1], radius = 0.5 }
flow_rate = 0.4
[[opening]]
name = "left"
disk = { center = [-2, 0.5], normal = [1, 0], radius = 0.6 }
windkessel = { distal_resistance = 3000 }
[[opening]]
name = "right"
disk = { center = [2, 0.5], normal = [-1, 0], radius = 0.6 }
windkessel = { proximal_resistance = 100, distal_resistance = 900, compliance = 0.002 }
)toml");
  EXPECT_NEAR(run.number("/openings/left/flow"), -0.1, 0.001);
  EXPECT_NEAR(run.number("/openings/right/flow"), -0.3, 0.001);
  EXPECT_NEAR(run.number("/openings/left/pressure"), 300, 1);
}

TEST_F(Ducts, AreNotSteadyWhileAWindkesselCharges) {
  const AppRun run =
      runToEnd(channelScenario(2, 0, 8, 0.2),
               set({"opening.a.flow_rate=1", "opening.b.windkessel={distal_resistance=500,compliance=0.01}",
                    "run={time=200,steady=1e-2}"}));
  EXPECT_LT(run.number("/time"), 50);
  EXPECT_NEAR(run.number("/openings/b/pressure"), 500, 5);
}

TEST_F(Ducts, FeelOnlyTheDropOfAHighPressure) {
  const Placement placement{.rotationDegrees = {0, 25, 40}};
  scratch.write("pipe.obj", tubeMesh(0.5, 2, placement));
  const AppRun run = runToEnd(R"toml(
domain = { spacing = 0.08 }
fluid = { viscosity = 0.1 }
body = [{ name = "pipe", mesh = "pipe.obj", inside = "fluid" }]
opening = [{ near = [0, 0, 0], pressure = 10001 }, { pressure = 10000 }]
run = { time = 3 }
output = { fields = [] }
)toml");
  const Point force = placement.apply({pi / 4, 0, 0});
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_NEAR(run.number(fmt::format("/bodies/pipe/force/{}", axis)), force[axis], 0.1 * pi / 4) << axis;
}

TEST_F(Ducts, OfPopulationsTakeInAUniformFacesVelocityTimesItsArea) {
  // Three sides are faces, and one is a body that covers a quarter of the section.
  const AppRun run = runToEnd(R"toml(
domain = { max = [2, 1, 1], spacing = 0.125 }
fluid = { viscosity = 0.02 }
body = [{ box = { min = [-9, -9, 0.75], max = [9, 9, 9] } }]
boundary = { x_min = { type = "velocity", velocity = [1, 0, 0] }, x_max = { type = "pressure" } }
method = { collision = "trt" }
run = { time = 6 }
output = { fields = [] }
)toml");
  EXPECT_NEAR(run.number("/mean_velocity/0"), 0.75, 1e-3);
}

TEST_F(Ducts, LetAJetOutWithItsBackflow) {
  // The outlet cuts the eddy behind a step. Upstream of it, the flow must be that of a channel twice as long.
  const auto speedsWith = [&](double length) {
    const AppRun run =
        runToEnd(channelScenario(length, 0, 16, 1.0 / 300) +
                     "probe = [{ name = \"p\", points = [[1.5, 0.25], [1.5, 0], [1.5, -0.3], [2.4, -0.35]] }]\n",
                 set({"opening.a.flow_rate=0.5", "opening.b.pressure=0", "run.time=20",
                      R"(body=[{box={min=[-9,-0.5],max=[99,0.5]},inside="fluid"},{box={min=[-9,-9],max=[1,0]}}])"}));
    EXPECT_NEAR(run.number("/openings/b/flow"), -0.5, 0.005);
    return run.columns("probe_p.csv").at("ux");
  };
  const std::vector<double> cut = speedsWith(2.5);
  const std::vector<double> whole = speedsWith(5);
  for (int point = 0; point < 3; ++point) EXPECT_NEAR(cut[point], whole[point], 0.03 * whole[0]) << point;
  EXPECT_LT(cut[3], -0.02);
}

class VesselEnds : public FlowTest {
 protected:
  VesselEnds() { scratch.write("pipe.obj", tubeMesh(0.5, 2, {}, 16)); }

  AppRun check(const std::string& openings) {
    return run(R"toml(
domain = { spacing = 0.125 }
fluid = { viscosity = 0.1 }
body = [{ mesh = "pipe.obj", inside = "fluid" }]
run = { steps = 4, ramp = 0 }
output = { fields = [] }
)toml" + openings);
  }
};

TEST_F(VesselEnds, AreNamedBySideNumberOrPlaceAndTheRestLetTheFluidOut) {
  for (const char* place : {R"(end = "X_max")", "end = 2", R"(end = "2")", "near = [3, 1, 0]"}) {
    const AppRun run = check(fmt::format("[[opening]]\nname = \"in\"\nflow_rate = 0.1\n{}\n", place));
    EXPECT_THAT(run.output, HasSubstr(R"(opening "in": end 2 at (2,)")) << run.errors;
    EXPECT_TRUE(run.has("/openings/end1/flow"));
    EXPECT_EQ(runFile(run.folder / "scenario.toml").text("/digest"), run.text("/digest"));
  }
}

TEST_F(VesselEnds, ThatDoNotExistOrAreTakenAreRefusedWithTheList) {
  expectRefusal(check("[[opening]]\nflow_rate = 0.1\nnear = [2000, 0, 0]\n"), {"opening1.near", "in metres"});
  expectRefusal(check("[[opening]]\nflow_rate = 0.1\nend = 3\n"), {"opening.opening1.end", "end 2 at (2,"});
  expectRefusal(check("[[opening]]\nflow_rate = 0.1\nend = \"top\"\n"), {"x_min", "end 1 at"});
  expectRefusal(check("[[opening]]\nflow_rate = 0.1\nend = 1\n[[opening]]\npressure = 0\nend = 1\n"),
                {"has an opening already"});
  expectRefusal(check("[[opening]]\nflow_rate = 0.1\n[[opening]]\npressure = 0\n[[opening]]\npressure = 1\n"),
                {"no end is left"});
}

}  // namespace
}  // namespace coppice::test
