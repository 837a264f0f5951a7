#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "apps/flow_runner.hpp"
#include "coppice/io/npy_file.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* emptyBox = R"toml(
domain = { max = [1.5, 1], cells = [24, 16] }
fluid = { viscosity = 0.01 }
temperature = { diffusivity = 0.01 }
scalar.dye = { diffusivity = 0.01 }
probe = [{ name = "line", from = [0.04, 0.05], to = [1.46, 0.95], count = 40 }]
run = { steps = 0 }
output = { fields = [] }
)toml";

/// Linear fields round a post, which trilinear interpolation must give back.
Arguments linearSource(const fs::path& folder, Arguments further) {
  further.insert(further.begin(),
                 {R"(fluid.velocity=["0.1+0.2*y","0.05*x"])", R"(fluid.pressure="0.3+0.01*x-0.02*y")",
                  "temperature.initial=300", "scalar.dye.initial=2", "body=[{sphere={center=[0.7,0.5],radius=0.15}}]",
                  "output.fields=[velocity,pressure,temperature,dye]"});
  Arguments arguments = set(further);
  arguments.insert(arguments.end(), {"--output", folder.string()});
  return arguments;
}

class StoredFields : public FlowTest {
 protected:
  /// u = x + 2 y and v = 3 y at the centres of `emptyBox`'s cells.
  void writeVelocities(std::int64_t rows, std::int64_t columns, float spoiler = 0) {
    NpyWriter writer(scratch.path() / "u.npy", {columns, 2});
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < columns; ++i) {
        const float x = 1.5F * (static_cast<float>(i) + 0.5F) / static_cast<float>(columns);
        const float y = (static_cast<float>(j) + 0.5F) / static_cast<float>(rows);
        writer.append(std::array{x + 2 * y, 3 * y + spoiler});
      }
    }
    writer.finish();
  }
};

TEST_F(StoredFields, AnArrayGoesByYXAndComponent) {
  for (const bool isCoarse : {false, true}) {
    writeVelocities(isCoarse ? 5 : 16, isCoarse ? 7 : 24);
    const char* const key =
        isCoarse ? R"(fluid.velocity={file="u.npy",min=[0,0],max=[1.5,1]})" : R"(fluid.velocity="u.npy")";
    const Columns probe = runToEnd(emptyBox, set({key})).columns("probe_line.csv");
    for (std::size_t i = 0; i < 40; ++i) {
      EXPECT_NEAR(probe.at("ux")[i], probe.at("x")[i] + 2 * probe.at("y")[i], 1e-5);
      EXPECT_NEAR(probe.at("uy")[i], 3 * probe.at("y")[i], 1e-5);
    }
  }
}

TEST_F(StoredFields, AnArrayGivesAnInletItsProfile) {
  writeVelocities(16, 24);
  const auto uxWith = [&](const std::string& velocity) {
    return runToEnd(emptyBox, set({R"(boundary.x_max={type="pressure"})", "method.time_step=0.001", "run.steps=50",
                                   "run.ramp=0", R"(boundary.x_min={type="velocity",velocity=)" + velocity + "}"}))
        .columns("probe_line.csv")
        .at("ux");
  };
  const std::vector<double> expected = uxWith(R"(["x+2*y","3*y"])");
  EXPECT_GT(std::ranges::max(expected), 0.1);
  EXPECT_THAT(uxWith(R"("u.npy")"), ::testing::Pointwise(::testing::DoubleNear(0.01), expected));
}

TEST_F(StoredFields, BadArraysNameTheirKey) {
  writeVelocities(24, 16);
  expectRefusal(run(emptyBox, set({R"(fluid.velocity={file="u.npy"})"}), 2),
                {"fluid.velocity", "(24, 16, 2)", "(16, 24, 2)"});
  writeVelocities(16, 24);
  expectRefusal(run(emptyBox, set({R"(scalar.dye.initial={file="u.npy"})"})), {"scalar.dye.initial", "(16, 24)"});
  expectRefusal(run(emptyBox, set({R"(fluid.velocity={file="u.npy",min=[0,0],max=[1,1]})"})),
                {"fluid.velocity", "extend"});
  expectRefusal(run(emptyBox, set({R"(fluid.velocity={fil="u.npy"})"})), {"fluid.velocity.fil"});
  expectRefusal(run(emptyBox, set({R"(fluid.start_from="nowhere")"})), {"fluid.start_from", "does not exist"});
  expectRefusal(run(emptyBox, set({R"(fluid.start_from="u.npy")"})), {"fluid.start_from", "fluid.velocity"});
  scratch.write("u.csv", "1,2\n");
  expectRefusal(run(emptyBox, set({R"(fluid.velocity="u.csv")"})), {"fluid.velocity", ".npy"});
  writeVelocities(16, 24, NAN);
  expectRefusal(run(emptyBox, set({R"(fluid.velocity={file="u.npy"})"})), {"fluid.velocity", "finite"});
}

TEST_F(StoredFields, AnotherRunGivesItsFluidsValuesOnAnyGrid) {
  const std::string refined = "refine=[{level=1,box={min=[0.3,0.2],max=[1.1,0.8]}}]";
  int number = 0;
  for (const Arguments& kind :
       std::vector<Arguments>{{},
                              {refined},
                              {"output.fields=[]", "output.checkpoint=true"},
                              {"output.fields=[]", "output.checkpoint=true", "method.collision=trt"},
                              {"output.fields=[]", "output.checkpoint=true", refined}}) {
    const std::string folder = fmt::format("source{}", ++number);
    SCOPED_TRACE(folder);
    const Columns source =
        runToEnd(emptyBox, linearSource(scratch.path() / folder, kind), number % 2 + 1).columns("probe_line.csv");
    const Columns probe =
        runToEnd(emptyBox, set({"fluid.start_from=" + folder, "domain.cells=[60,40]"})).columns("probe_line.csv");
    for (std::size_t i = 0; i < 40; ++i) {
      const double x = probe.at("x")[i];
      const double y = probe.at("y")[i];
      EXPECT_NEAR(probe.at("T")[i], 300, 1e-3);
      EXPECT_NEAR(probe.at("dye")[i], 2, 1e-3);
      if (std::hypot(x - 0.7, y - 0.5) < 0.15) continue;
      EXPECT_NEAR(probe.at("ux")[i], 0.1 + 0.2 * y, 1e-5);
      EXPECT_NEAR(probe.at("uy")[i], 0.05 * x, 1e-5);
      EXPECT_NEAR(probe.at("p")[i], source.at("p")[i], 1e-5);
    }
  }
}

TEST_F(StoredFields, AnImageIsPlacedByItsOwnGrid) {
  scratch.write(
      "t.vti",
      R"(<VTKFile type="ImageData" version="1.0"><ImageData WholeExtent="0 2 0 1 0 0" Origin="-1 0 0" Spacing="2 1 1">
    <Piece Extent="0 2 0 1 0 0"><PointData><DataArray type="Int16" Name="T" format="ascii">-1 1 3 9 11 13</DataArray></PointData></Piece></ImageData></VTKFile>)");
  const Columns probe = runToEnd(emptyBox, set({R"(temperature.initial={file="t.vti"})"})).columns("probe_line.csv");
  for (std::size_t i = 0; i < 40; ++i) EXPECT_NEAR(probe.at("T")[i], probe.at("x")[i] + 10 * probe.at("y")[i], 1e-4);
  expectRefusal(run(emptyBox, set({R"(temperature.initial={file="t.vti",array="U"})"})),
                {"temperature.initial", R"("T")"});
}

TEST_F(StoredFields, ARestartDoesWithoutTheOtherRun) {
  runToEnd(emptyBox, linearSource(scratch.path() / "coarse", {}));
  const auto goOn = [&](const char* steps, const Arguments& further) {
    Arguments arguments = set(
        {"fluid.start_from=coarse", "domain.cells=[30,20]", "domain.block=[10,10]", "output.checkpoint=true", steps});
    arguments.insert(arguments.end(), further.begin(), further.end());
    return runToEnd(emptyBox, arguments, further.size() > 2 ? 2 : 1).text("/digest");
  };
  const std::string whole = goOn("run.steps=40", {});
  goOn("run.steps=15", {"--output", scratch.path() / "fine"});
  fs::copy(scratch.path() / "fine", scratch.path() / "copy", fs::copy_options::recursive);
  fs::remove_all(scratch.path() / "coarse");
  EXPECT_EQ(goOn("run.steps=40", {"--output", scratch.path() / "fine", "--restart"}), whole);
  runToEnd(emptyBox, linearSource(scratch.path() / "coarse", {"temperature.initial=7", "fluid.velocity=[9,0]"}));
  EXPECT_EQ(goOn("run.steps=40", {"--output", scratch.path() / "copy", "--restart"}), whole);
}

TEST_F(StoredFields, ARunNeverReplacesTheResultsThatItStartsFrom) {
  runToEnd(emptyBox, linearSource(scratch.path() / "own", {}));
  const std::string before = readFile(scratch.path() / "own/fields/step_000000000/piece_0_0.vti");
  const AppRun again =
      run(emptyBox, {"--set", "fluid.start_from=own", "--output", scratch.path() / "own", "--overwrite"});
  expectOneError(again, 2, {"input"});
  EXPECT_EQ(readFile(scratch.path() / "own/fields/step_000000000/piece_0_0.vti"), before);
}

TEST_F(StoredFields, NoiseIsUniformAndFollowsItsSeedAlone) {
  const auto values = [&](const char* expression) {
    return runToEnd(emptyBox, set({"domain={max=[1024,1],cells=[1024,1]}", "parameters.noise=1",
                                   fmt::format("scalar.dye.initial=\"{}\"", expression),
                                   R"(probe=[{name="line",from=[0.5,0.5],to=[1023.5,0.5],count=1024}])"}))
        .columns("probe_line.csv")
        .at("dye");
  };
  const std::vector<double> first = values("noise * noise(1)");
  const std::vector<double> second = values("noise * noise(2)");
  const auto meanProduct = [](std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
  };
  // Four standard deviations of such means.
  EXPECT_NEAR(std::accumulate(first.begin(), first.end(), 0.0) / 1024, 0, 0.072);
  EXPECT_NEAR(meanProduct(first, first), 1.0 / 3, 0.037);
  EXPECT_NEAR(meanProduct(first, second), 0, 0.042);
  EXPECT_NEAR(meanProduct(std::span(first).subspan(1), first), 0, 0.042);
  EXPECT_LE(std::ranges::max(first), 1.0001);
  expectSameInAnyBlocks(emptyBox, set({R"x(fluid.velocity=["0.1*noise(1)","0.1*noise(2)"])x", "run.steps=5"}),
                        {"[8,8]", "[12,4]"});
}

TEST_F(StoredFields, AnAppOfFieldsStartsFromAnotherRun) {
  scratch.write("rod.toml", R"toml(
    domain = { max = [1, 1], cells = [16, 16], periodic = ["x", "y"] }
    heat = { diffusivity = 1 }
    initial = { temperature = "sin(2 * pi * x)" }
    probe = [{ name = "edge", points = [[0.0078125, 0.5]] }]
    run = { steps = 0 })toml");
  ASSERT_EQ(runProgram("coppice-heat", {"rod.toml", "--output", "coarse"}).status, 0);
  AppRun fine = runProgram("coppice-heat", {"rod.toml", "--output", "fine", "--set", "domain.cells=[64,64]", "--set",
                                            R"(initial.temperature={run="coarse"})"});
  fine.folder = scratch.path() / "fine";
  EXPECT_NEAR(fine.columns("probe_edge.csv").at("temperature")[0], std::sin(std::numbers::pi / 16) / 4, 1e-6)
      << fine.errors;
}

}  // namespace
}  // namespace coppice::test
