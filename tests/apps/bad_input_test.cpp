#include <fmt/format.h>

#include <cmath>

#include "apps/flow_runner.hpp"
#include "apps/scenarios.hpp"
#include "coppice/device/detail/host.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string tunnelWith(const std::string& shape) {
  return edited(tunnel, "sphere = { center = [-0.15, 1.17, 2.06], radius = 0.045 }", shape);
}

/// The parameter is the number of ranks.
class BadInput : public FlowTest, public ::testing::WithParamInterface<int> {
 protected:
  AppRun start(const std::string& scenario, const Arguments& arguments = {}) {
    return run(scenario, arguments, GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(Ranks, BadInput, ::testing::Values(1, 3));

TEST_P(BadInput, MistypedKey) {
  expectRefusal(start(edited(tunnel, "viscosity", "viscocity")),
                {R"(case.toml:7: unknown key "fluid.viscocity"; did you mean "viscosity"?)"});
}

TEST_P(BadInput, MissingScenario) { expectRefusal(runFile("none.toml", {}, GetParam()), {"none.toml: cannot read"}); }

TEST_P(BadInput, MissingMesh) {
  expectRefusal(start(tunnelWith("mesh = 'car.stl'")), {R"(case.toml:18: "body.ball.mesh")", "car.stl"});
}

TEST_P(BadInput, TruncatedMesh) {
  // A binary STL that promises 12 triangles and holds 6.
  std::string bytes(84 + 6 * 50, '\0');
  bytes[80] = 12;
  scratch.write("cut.stl", bytes);
  expectRefusal(start(tunnelWith("mesh = 'cut.stl'")), {R"(case.toml:18: "body.ball.mesh")", "cut.stl"});
}

TEST_P(BadInput, BodyInMillimetres) {
  scratch.write("part.obj",
                "v 0 1100 2010\nv 90 1100 2010\nv 0 1200 2010\nv 0 1100 2100\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const std::string scenario = tunnelWith("mesh = 'part.obj'");
  expectRefusal(start(scenario), {R"(case.toml:18: "body.ball.mesh" lies outside the domain)",
                                  "(0, 1100, 2010) to (90, 1200, 2100)", "scale = 0.001"});
  EXPECT_EQ(start(scenario, {"--set", "body.ball.scale=0.001", "--check"}).status, 0);
}

TEST_P(BadInput, BodyThatTheGridCannotSee) {
  expectRefusal(start(edited(tunnel, "0.045", "0.001")),
                {R"(case.toml:18: "body.ball.sphere")", "cannot see", "a finer spacing",
                 "(-0.151, 1.169, 2.059) to (-0.149, 1.171, 2.061)"});
}

TEST_P(BadInput, BodyThatLeavesNoFluid) {
  expectRefusal(start(edited(tunnel, "0.045", "45")), {R"("body.ball.sphere" leaves no fluid)", "millimetres"});
}

TEST_P(BadInput, GridThatCannotFit) {
  expectRefusal(start(edited(tunnel, "spacing = 0.01", "spacing = 1e-5")),
                {R"(case.toml:4: "domain.spacing" makes 101000 x 37000 x 13000 cells)", "spacing = 0.00", "would fit"});
}

TEST_P(BadInput, NaNInOneCellEndsAllRanks) {
  const AppRun run = start(periodicBox, set({"fluid.pressure='x > 32 && y > 16 && z > 4 ? sqrt(-x) : 0'"}));
  expectOneError(run, 3, {"step 0", "cell (32, 16, 4)", "(32.5, 16.5, 4.5) m", "fluid.pressure"});
  EXPECT_EQ(run.text("/status"), "diverged");
}

TEST_P(BadInput, NaNThatArisesLaterKeepsTheEarlierResults) {
  // A step takes 0.00025 s.
  const AppRun run =
      start(tunnel, set({"boundary.x_min.velocity=['t > 0.0051 && y > 1.36 && z < 2.01 ? sqrt(-t) : 2', 0, 0]",
                         "run.steps=100000", "output.every_steps=10", "output.history_every=0.0025"}));
  expectOneError(run, 3, {"in cell (0, 3", "method.lattice_velocity"});
  EXPECT_THAT(run.errors, ContainsRegex("at step 2[12] "));
  EXPECT_EQ(run.text("/status"), "diverged");
  EXPECT_THAT(run.columns("history.csv").at("step"), ::testing::ElementsAre(0, 10, 20));
  EXPECT_THAT(run.file("fields.pvd"), HasSubstr("020.pvti"));
}

TEST_P(BadInput, APressureThatSaturates16BitStorage) {
  // The density rises to 1.4.
  const std::string high = "fluid={viscosity=0.01, density=1, velocity=[1, 0, 0], pressure='0.4 / 3 / 0.05^2'}";
  const std::string slow = "method={lattice_velocity=0.05, reduced_pressure=false}";
  EXPECT_EQ(start(periodicBox, set({high, slow})).status, 0);
  expectOneError(start(periodicBox, set({high, slow, "method.precision=fp16"})), 3,
                 {"saturated its 16-bit storage", "fp32"});
}

TEST_P(BadInput, OutputFolderThatCannotBeMade) {
  scratch.write("file", "");
  expectRefusal(start(tunnel, {"--output", "file/results"}), {"cannot write the results to file/results"});
}

TEST_P(BadInput, AFaultThatOneRankFindsEndsTheOthers) {
  fs::create_directories(scratch.path() / "out/history.csv");
  expectOneError(start(tunnel, {"--output", "out"}), 2, {"would replace out/history.csv"});
}

using Refusals = FlowTest;

TEST_F(Refusals, NameTheKeyAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"domain.spacing=1e-30", "would fit"},
      {"fluid.density=-1", R"(case.toml with --set: "fluid.density" must be positive)"},
      {"method.relaxation_time=0.5", "must exceed 0.5"},
      {"method={time_step=1, lattice_velocity=0.1}", "conflicts with"},
      {"domain.periodic=['x']", R"("boundary.x_min" conflicts with "domain.periodic")"},
      {"boundary.y_max.velocity=[1, 'x', 0]", "normal to the wall"},
      {"boundary.x_max.pressure=1", R"(no meaning on a face of type "outflow")"},
      {"fluid.acceleration=[1, 0]", "3 numbers in a 3-D run"},
      {"probe.line.to=[0, 0, 0]", R"("probe.line.to" = (0, 0, 0) lies outside the domain)"},
      {"probe.line.name=../x", "cannot hold a slash"},
      {"probe=[{name='a', points=[[0, 1, 2]]}, {name='a'}]", "is a duplicate"},
      {"run.time=1e20", "the limit is"},
      {"method.lattice=D2Q9", "needs a 2-D run"}};
  for (const auto& [assignment, message] : cases) expectRefusal(run(tunnel, set({assignment})), {message});
}

TEST_F(Refusals, NameWhatIsNotAvailable) {
  expectRefusal(run(tunnel, set({"method.precision=fp8"})), {"\"method.precision", "fp16"});
  expectRefusal(run(tunnel, set({"method.storage=compact", "method.collision=trt"})), {"\"method.storage", "cumulant"});
}

TEST_F(Refusals, SpareAGridThatFitsInCompactStorage) {
  if (device().isGpu()) GTEST_SKIP() << "the grid is sized by the host's memory";
  const double edge = std::round(std::cbrt(static_cast<double>(detail::host::freeBytes()) / 66));
  const std::string domain = fmt::format("domain={{max=[{0}, {0}, {0}], spacing=1, periodic=['x', 'y', 'z']}}", edge);
  const AppRun checked = run(periodicBox, {"--check", "--set", domain});
  EXPECT_EQ(checked.status, 0) << checked.errors;
  EXPECT_THAT(checked.output, HasSubstr(R"("method.storage" is "compact")"));
  expectRefusal(run(periodicBox, {"--check", "--set", domain, "--set", "method={collision='trt', lattice='D3Q27'}"}),
                {"would fit"});
}

TEST_F(Refusals, IncludeAGpuThatIsNotThere) {
  if (gpuCount() > 0) GTEST_SKIP() << "this machine has a GPU";
  expectRefusal(run(tunnel, {"--device", "gpu"}), {"--device gpu"});
}

TEST_F(Refusals, AndChecksLeaveEarlierResultsAlone) {
  const AppRun first = runToEnd(tunnel, {"--output", "out"});
  const auto contents = [&] {
    return first.file("summary.json") + first.file("scenario.toml") + first.file("fields.pvd");
  };
  const std::string before = contents();
  EXPECT_EQ(run(tunnel, {"--output", "out", "--set", "body.ball.sphere.radius=1e-4"}).status, 2);
  EXPECT_EQ(run(tunnel, {"--output", "out", "--set", "run.steps=1", "--check"}).status, 0);
  EXPECT_EQ(contents(), before);
}

}  // namespace
}  // namespace coppice::test
