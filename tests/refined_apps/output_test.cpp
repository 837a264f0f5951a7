#include <vtkCellData.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>
#include <vtkTriangle.h>
#include <vtkXMLMultiBlockDataReader.h>
#include <vtkXMLPolyDataReader.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "coppice/core/grid.hpp"
#include "coppice/render/slice.hpp"
#include "refined_flow.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct ReadCell {
  BoundingBox box;
  int level = 0;
  bool solid = false;
  Point velocity;
};

/// As VTK's reader gives them with no option set. No value of any array may be a NaN.
std::vector<ReadCell> readStep(const AppRun& run, const std::string& digits) {
  const vtkNew<vtkXMLMultiBlockDataReader> reader;
  const std::string file = "fields/step_0000000" + digits + ".vtm";
  EXPECT_THAT(run.file("fields.pvd"), HasSubstr(file));
  reader->SetFileName((run.folder / file).c_str());
  reader->Update();
  std::vector<ReadCell> cells;
  const auto piece = vtkSmartPointer<vtkCompositeDataIterator>::Take(reader->GetOutput()->NewIterator());
  for (piece->InitTraversal(); piece->IsDoneWithTraversal() == 0; piece->GoToNextItem()) {
    vtkImageData* const image = vtkImageData::SafeDownCast(piece->GetCurrentDataObject());
    vtkCellData* const data = image->GetCellData();
    for (vtkIdType cell = 0; cell < image->GetNumberOfCells(); ++cell) {
      std::array<double, 6> ends{};
      image->GetCellBounds(cell, ends.data());
      const double* const velocity = data->GetArray("velocity")->GetTuple3(cell);
      cells.push_back({{{ends[0], ends[2], ends[4]}, {ends[1], ends[3], ends[5]}},
                       static_cast<int>(data->GetArray("level")->GetTuple1(cell)),
                       data->GetArray("solid")->GetTuple1(cell) != 0,
                       {velocity[0], velocity[1], velocity[2]}});
      for (int array = 0; array < data->GetNumberOfArrays(); ++array) {
        EXPECT_TRUE(std::isfinite(data->GetArray(array)->GetComponent(cell, 0))) << data->GetArrayName(array);
      }
    }
  }
  return cells;
}

/// Each box of the finest level's size must lie in exactly one cell.
void expectTiling(const std::vector<ReadCell>& cells, const BoundingBox& domain, const Point& finest, int finestLevel) {
  const auto indexOf = [&](const Point& corner) {
    Cell index;
    for (int axis = 0; axis < 3; ++axis) index[axis] = std::llround((corner[axis] - domain.min[axis]) / finest[axis]);
    return index;
  };
  const CellInterval all = CellInterval::ofSize(indexOf(domain.max));
  std::vector<int> covers(all.cellCount());
  for (const ReadCell& cell : cells) {
    const CellInterval own{indexOf(cell.box.min), indexOf(cell.box.max) - Cell{1, 1, 1}};
    ASSERT_EQ(own.intersection(all), own);
    ASSERT_EQ(own.size().x, 1 << (finestLevel - cell.level));
    own.forEach([&](const Cell& box) { ++covers[all.indexOf(box)]; });
  }
  EXPECT_EQ(std::ranges::count(covers, 1), all.cellCount());
}

const ReadCell& cellAt(const std::vector<ReadCell>& cells, const Point& point) {
  return *std::ranges::find_if(cells, [&](const ReadCell& cell) {
    return componentMin(componentMax(point, cell.box.min), cell.box.max) == point;
  });
}

double surfaceArea(const AppRun& run) {
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName((run.folder / "surface.vtp").c_str());
  reader->Update();
  double area = 0;
  for (vtkIdType cell = 0; cell < reader->GetOutput()->GetNumberOfCells(); ++cell) {
    area += vtkTriangle::SafeDownCast(reader->GetOutput()->GetCell(cell))->ComputeArea();
  }
  return area;
}

TEST_F(RefinedFlow, WritesAndProbesALinearFieldOnAllLevels) {
  // The blocks at the domain's end are partly used, the ball lies on two levels, and some blocks are all solid.
  const AppRun result = runToEnd(R"(
    domain = { min = [-1, 0, 0], max = [1.75, 1.25, 1], spacing = 0.125, block = [8, 8, 8] }
    fluid = { viscosity = 0.05, velocity = ["y + 2 * z", "x", "x - y"] }
    body = [{ name = "ball", sphere = { center = [-0.5, 0.5, 0.5], radius = 0.35 } },
            { name = "plug", box = { min = [0.875, -1, -1], max = [2, 2, 2] } }]
    refine = [{ level = 2, box = { min = [-1, 0, 0], max = [-0.5, 0.5, 0.5] } }]
    probe = [{ name = "line", from = [-0.99, 0.01, 0.02], to = [0.8, 1.2, 0.03], count = 50, every_steps = 1 }]
    run = { steps = 1 }
    output = { every_steps = 1, fields = ["velocity", "solid"] })",
                                 {}, 2);
  const auto exact = [](const Point& p) { return Point{p.y + 2 * p.z, p.x, p.x - p.y}; };
  const std::vector<ReadCell> cells = readStep(result, "00");
  expectTiling(cells, {{-1, 0, 0}, {1.75, 1.25, 1}}, Point{1, 1, 1} / 32.0, 2);
  double ballVolume = 0;
  for (const ReadCell& cell : cells) {
    const Point center = cell.box.center();
    const Point offset = center - Point{-0.5, 0.5, 0.5};
    const bool inBall = dot(offset, offset) < 0.35 * 0.35;
    ballVolume += inBall ? product(cell.box.max - cell.box.min) : 0;
    ASSERT_EQ(cell.solid, inBall || center.x > 0.875) << center;
    const Point error = cell.velocity - (cell.solid ? Point{} : exact(center));
    ASSERT_LT(std::sqrt(dot(error, error)), 1e-5) << center;
  }
  EXPECT_EQ(result.number("/cells"), cells.size());
  EXPECT_EQ(result.number("/levels/2/cells"), std::ranges::count(cells, 2, &ReadCell::level));
  EXPECT_DOUBLE_EQ(result.number("/bodies/ball/volume"), ballVolume);
  EXPECT_NEAR(surfaceArea(result), 4 * std::numbers::pi * 0.35 * 0.35 + 1.25, 0.03);

  Columns probe = result.columns("probe_line.csv");
  for (std::size_t row = 0; row < 50; ++row) {
    const Point expected = exact({probe["x"].at(row), probe["y"][row], probe["z"][row]});
    const Point error = Point{probe["ux"][row], probe["uy"][row], probe["uz"][row]} - expected;
    EXPECT_LT(std::sqrt(dot(error, error)), 1e-4) << row;
  }
}

TEST_F(RefinedFlow, WritesEachStepOnItsOwnForest) {
  const AppRun result = runToEnd(travellingPatch);
  const std::vector<ReadCell> first = readStep(result, "00");
  const std::vector<ReadCell> last = readStep(result, "40");
  for (const auto& cells : {first, last}) {
    expectTiling(cells, {{0, 0, -1.0 / 32}, {4, 1.5, 1.0 / 32}}, {1.0 / 64, 1.0 / 64, 1.0 / 16}, 2);
  }
  const Point probed{2.8828125, 0.7578125, 0};  // The centre of a cell on level 2.
  EXPECT_EQ(cellAt(first, {1.05, 0.76, 0}).level, 2);
  EXPECT_EQ(cellAt(first, probed).level, 0);
  EXPECT_EQ(cellAt(last, {1.05, 0.76, 0}).level, 0);
  EXPECT_EQ(cellAt(last, {0.86, 0.7, 0}).level, 1);
  EXPECT_EQ(cellAt(last, probed).level, 2);
  const std::vector<double> speeds = result.columns("probe_line.csv")["ux"];
  EXPECT_FLOAT_EQ(static_cast<float>(speeds.at(speeds.size() - 2)),
                  static_cast<float>(cellAt(last, probed).velocity.x));

  runToEnd(travellingPatch, {"--set", "run.steps=1", "--output", result.folder});
  EXPECT_THAT(result.file("fields.pvd"), Not(HasSubstr("40.vtm")));
  EXPECT_FALSE(std::filesystem::exists(result.folder / "fields/step_000000040.vtm"));
}

TEST(RefinedPreview, ShowsTheLeafBeneathEachSample) {
  const auto inCorner = [](const BlockId& block, const CellInterval& cells) {
    return block.level < 2 && cells.min.x == 0 && cells.min.y == 0;
  };
  const Forest forest(world(), {.cells = {32, 16, 1}, .blockCells = {8, 8, 1}, .split = inCorner});
  // The x of a cell's lower side, in cells of level 2. Split blocks must not show.
  const auto read = [&](int block, const CellInterval& cells, std::span<std::byte> bytes) {
    const BlockId id = forest.localId(block);
    cells.forEach([&](const Cell& cell) {
      const float value = forest.isLeaf(id) ? static_cast<float>(cell.x << (2 - id.level)) : NAN;
      std::memcpy(&bytes[cells.indexOf(cell) * sizeof(float)], &value, sizeof(float));
    });
  };
  const detail::Slice slice = detail::gatherSlice(forest, {2, 0}, {1000, 1000}, {.read = read}, std::nullopt);
  ASSERT_EQ(slice.size, (std::array{128, 64}));
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 128; ++x) {
      const int width = 1 << (std::max(x, y) >= 16) << (std::max(x, y) >= 32);
      ASSERT_EQ(slice.samples[y * 128 + x].value, x - x % width) << x << ", " << y;
    }
  }
}

}  // namespace
}  // namespace coppice::test
