#include <vtkCellData.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLMultiBlockDataReader.h>
#include <vtkXMLPImageDataReader.h>

#include <array>
#include <cmath>
#include <map>

#include "coppice/io/image_file.hpp"
#include "coppice/render/colour.hpp"
#include "runner/app_runner.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::HasSubstr;

/// 24 x 16 x 13 cells of 1/8 m, with a vortex along z behind a ball.
constexpr const char* ballAndVortex = R"toml(
domain = { min = [-1, 0, 0], max = [2, 2, 1.625], spacing = 0.125, block = [8, 8, 8] }
method = { time_step = 0.005 }
body = [{ name = "ball", sphere = { center = [-0.4, 0.5, 0.5], radius = 0.3 } }]
run = { steps = 4 }
[fluid]
viscosity = 0.01
velocity = ["(1 - y) * exp(-4 * ((x - 0.5)^2 + (y - 1)^2))", "(x - 0.5) * exp(-4 * ((x - 0.5)^2 + (y - 1)^2))", "0.1 * z"]
)toml";
constexpr const char* refined = "refine=[{level=1, box={min=[0.1,0.1,0.1], max=[0.9,0.9,0.9]}}]";

/// The velocities of a step as VTK reads them, by the cell's centre in 1/64 m.
using Cells = std::map<std::array<long, 3>, std::array<double, 3>>;

void addCells(vtkImageData& image, Cells& cells) {
  for (vtkIdType cell = 0; cell < image.GetNumberOfCells(); ++cell) {
    std::array<double, 6> ends{};
    image.GetCellBounds(cell, ends.data());
    const auto center = [&](int low) { return std::lround(32 * (ends.at(low) + ends.at(low + 1))); };
    const auto [place, isNew] = cells.try_emplace({center(0), center(2), center(4)});
    EXPECT_TRUE(isNew);
    image.GetCellData()->GetArray("velocity")->GetTuple(cell, place->second.data());
  }
}

Cells readLastStep(const fs::path& folder, bool hasLevels) {
  const std::string file = std::string("fields/step_000000004") + (hasLevels ? ".vtm" : ".pvti");
  EXPECT_THAT(readFile(folder / "fields.pvd"), HasSubstr(file));
  Cells cells;
  if (!hasLevels) {
    const vtkNew<vtkXMLPImageDataReader> reader;
    reader->SetFileName((folder / file).c_str());
    reader->Update();
    addCells(*reader->GetOutput(), cells);
    return cells;
  }
  const vtkNew<vtkXMLMultiBlockDataReader> reader;
  reader->SetFileName((folder / file).c_str());
  reader->Update();
  const auto piece = vtkSmartPointer<vtkCompositeDataIterator>::Take(reader->GetOutput()->NewIterator());
  for (piece->InitTraversal(); piece->IsDoneWithTraversal() == 0; piece->GoToNextItem()) {
    addCells(*vtkImageData::SafeDownCast(piece->GetCurrentDataObject()), cells);
  }
  return cells;
}

/// A hash of each file in a folder, by name.
std::map<std::string, std::size_t> filesIn(const fs::path& folder) {
  std::map<std::string, std::size_t> files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    files[file.filename()] = std::hash<std::string>()(readFile(file));
  }
  return files;
}

class FlowViews : public AppTest {
 protected:
  FlowViews() : AppTest("coppice-flow") {}
};

TEST_F(FlowViews, ExtractsHoldJustTheirCellsOfTheFullOutput) {
  const char* const extracts = R"(extract=[{name="box", box={min=[-0.5,0.3,-9], max=[0.5,1.125,1]}},
    {name="..", axis="z", position=0.5}, {name="thirds", stride=3},
    {name="a<b>&\"c", axis="x", position=0.3, stride=2, box={min=[0,0.25,0], max=[1,2,2]}}])";
  for (const bool hasLevels : {false, true}) {
    const AppRun result = runToEnd(ballAndVortex, set({extracts, hasLevels ? refined : "refine=[]"}), 3);
    const Cells all = readLastStep(result.folder, hasLevels);
    // A fine cell is 4 wide, and a coarse one 8, which puts its centre on a multiple of 4.
    const auto expectCells = [&](const std::string& name, const auto& isChosen) {
      Cells expected;
      for (const auto& [center, value] : all) {
        if (isChosen(center[0], center[1], center[2], center[0] % 4 == 0 ? 8 : 4)) expected[center] = value;
      }
      EXPECT_GT(expected.size(), 40) << name;
      EXPECT_TRUE(readLastStep(result.folder / ("extract_" + name), hasLevels) == expected) << name << hasLevels;
    };
    expectCells("box", [](long x, long y, long z, long) { return std::abs(x) < 32 && y > 16 && y < 72 && z < 64; });
    expectCells("..", [](long, long, long z, long width) { return z == 32 + width / 2; });
    expectCells("thirds", [](long x, long y, long z, long width) {
      return (x + 64) / width % 3 == 0 && y / width % 3 == 0 && z / width % 3 == 0;
    });
    expectCells("a<b>&\"c", [](long x, long y, long z, long width) {
      return x == 16 + width / 2 && y > 16 && (y - 16) / width % 2 == 0 && z / width % 2 == 0;
    });
    if (hasLevels) continue;
    const AppRun thinned = runToEnd(ballAndVortex, set({"output.stride=3"}));
    EXPECT_TRUE(readLastStep(thinned.folder, false) == readLastStep(result.folder / "extract_thirds", false));
  }
}

TEST_F(FlowViews, PicturesDoNotDependOnTheRanks) {
  const char* const pictures = R"(picture=[{name="cut", field="vorticity", component="z", axis="z", position=0.5},
    {name="tube", type="vortices", threshold=0.2, view=[0,0,1], box={min=[-1,0,0], max=[2,2,2]}}])";
  for (const char* const kind : {refined, "method.collision=trt"}) {
    const AppRun alone = runToEnd(ballAndVortex, set({pictures, kind}));
    const AppRun shared =
        runToEnd(ballAndVortex, set({pictures, kind, kind == refined ? "run.steps=4" : "domain.block=[5,7,6]"}), 3);
    for (const char* const name : {"picture_cut", "picture_tube"}) {
      EXPECT_EQ(filesIn(alone.folder / name), filesIn(shared.folder / name)) << name << kind;
    }
    // From above, a metre is 360 pixels, and the middle of the domain is at (600, 452).
    const Raster image = readImage(shared.folder / "picture_tube/frame_00000.png");
    const auto colourAt = [&](double x, double y) {
      const float* const first =
          &image.values.at(3 * (std::lround(452 - 360 * (y - 1)) * 1200 + std::lround(600 + 360 * (x - 0.5))));
      return Point{first[0], first[1], first[2]};
    };
    const Point ball = colourAt(-0.4, 0.5);
    EXPECT_TRUE(ball.x < 0.99 && std::abs(ball.z - ball.x) < 0.05) << kind;
    const Point tube = colourAt(0.5, 1);
    EXPECT_GT(std::abs(tube.z - tube.y) + std::abs(tube.y - tube.x), 0.1) << kind;
    EXPECT_EQ(colourAt(1.3, 1), Point(1, 1, 1)) << kind;
  }
}

TEST_F(FlowViews, BadKeysAreRefusedByCheck) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {R"(picture=[{name="../up"}])", "cannot hold a slash"},
      {R"(extract=[{name="/tmp/a"}])", "cannot hold a slash"},
      {R"(picture=[{feild="pressure"}])", R"(did you mean "field")"},
      {R"(picture=[{field="temperature"}])", R"(cannot be "temperature")"},
      {R"(picture=[{field="pressure", component="x"}])", "has only one"},
      {"picture=[{range=[1, 1]}]", "lower and upper end"},
      {"picture=[{position=3}]", "whose y runs from 0 to 2"},
      {"picture=[{threshold=1}]", R"(without type = "vortices")"},
      {R"(picture=[{type="vortices", view=[0,0,0]}])", "cannot be zero"},
      {"extract=[{box={min=[2,0,0], max=[3,1,1]}}]", "lies outside the domain"},
      {"extract=[{fields=[]}]", "must name a field"},
      {"output.position=1", R"(without "axis")"},
      {"output.stride=0", "whole number from 1"}};
  for (const auto& [assignment, message] : faults) {
    expectRefusal(run(ballAndVortex, {"--check", "--set", assignment}), {"case.toml", message});
  }
}

class HeatViews : public AppTest {
 protected:
  HeatViews() : AppTest("coppice-heat") {}
};

TEST_F(HeatViews, ASliceShowsItsBoxAndPlaneOnItsScale) {
  const AppRun result = runToEnd(R"(
    domain = { max = [4, 3, 2], spacing = 0.125, block = [8, 8, 8] }
    heat = { diffusivity = 1 }
    initial = { temperature = "x + 2 * y + 4 * z" }
    run = { steps = 0 }
    picture = [{ axis = "x", position = 1.3, box = { min = [0, 1, 0.5], max = [4, 2, 1.5] }, range = [4, 12] }])");
  // The square plot is 720 pixels wide, from (240, 92). The layer's centres have x = 1.3125.
  const Raster image = readImage(result.folder / "picture_picture1/frame_00000.png");
  for (const auto& [right, down] : {std::pair(0.1, 0.2), std::pair(0.8, 0.3), std::pair(0.5, 0.9)}) {
    const detail::Colour expected = detail::scaleColour((1.3125 + 2 * (1 + right) + 4 * (1.5 - down) - 4) / 8);
    const long pixel = std::lround(92 + 720 * down) * 1200 + std::lround(240 + 720 * right);
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(255 * image.values.at(3 * pixel + c), expected[c], 1.5);
  }
}

TEST_F(HeatViews, FramesGoOnAcrossRestarts) {
  const char* const scenario = R"(
    domain = { max = [4, 0.25], spacing = 0.125, block = [8, 2] }
    heat = { diffusivity = 1 }
    initial = { temperature = "x^2" }
    run = { steps = 13, time_step = 0.002 }
    output = { checkpoint = true }
    extract = [{ name = "few", stride = 2, every_steps = 4 }]
    picture = [{ name = "rod", every_steps = 4 }])";
  const auto expected = filesIn(runToEnd(scenario).folder / "picture_rod");
  ASSERT_EQ(expected.size(), 5);

  const fs::path folder = scratch.path() / "continued";
  const auto framesAfter = [&](Arguments arguments, int ranks = 1) {
    arguments.insert(arguments.end(), {"--output", folder});
    runToEnd(scenario, arguments, ranks);
    return filesIn(folder / "picture_rod");
  };
  const auto first = framesAfter(set({"run.steps=6"}));
  EXPECT_EQ(first.size(), 3);
  // With no step left, it draws the last frame again.
  const auto recoloured = framesAfter({"--restart", "--set", "run.steps=6", "--set", "picture.rod.range=[0,1]"});
  EXPECT_NE(recoloured.at("frame_00002.png"), first.at("frame_00002.png"));
  EXPECT_EQ(framesAfter({"--restart", "--set", "run.steps=6"}), first);
  EXPECT_EQ(framesAfter({"--restart"}, 2), expected);
  EXPECT_THAT(readFile(folder / "extract_few/fields.pvd"), AllOf(HasSubstr("04.pvti"), HasSubstr("12.pvti")));

  // Going back drops the later frames, and a new interval leaves no gap.
  const auto redone =
      framesAfter({"--restart", folder / "checkpoint_000000006.h5", "--set", "picture.rod.every_steps=100"});
  EXPECT_EQ(redone.size(), 3);
  EXPECT_THAT(redone, Contains(std::pair("frame_00002.png", expected.at("frame_00004.png"))));

  for (const char* const name : {"checkpoint_000000006.h5", "checkpoint_000000013.h5"}) fs::remove(folder / name);
  runToEnd(scenario, {"--output", folder, "--set", "picture=[]", "--set", "extract=[]"});
  EXPECT_FALSE(fs::exists(folder / "picture_rod"));
  EXPECT_FALSE(fs::exists(folder / "extract_few"));
}

}  // namespace
}  // namespace coppice::test
