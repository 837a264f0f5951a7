#include "coppice/io/paraview_series.hpp"

#include <sys/resource.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLPImageDataReader.h>
#include <vtkXMLUtilities.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "coppice/core/error.hpp"
#include "coppice/core/stopwatch.hpp"
#include "coppice/field/detail/pieces.hpp"
#include "io/test_fields.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Listed {
  std::vector<double> times;
  std::vector<fs::path> files;
};

Listed readIndex(const fs::path& folder) {
  const auto root = vtk::TakeSmartPointer(vtkXMLUtilities::ReadElementFromFile((folder / "fields.pvd").c_str()));
  if (root == nullptr) throw Error("fields.pvd is not XML");
  EXPECT_STREQ(root->GetAttribute("type"), "Collection");
  vtkXMLDataElement* const collection = root->FindNestedElementWithName("Collection");
  Listed listed;
  for (int i = 0; i < collection->GetNumberOfNestedElements(); ++i) {
    listed.times.push_back(std::stod(collection->GetNestedElement(i)->GetAttribute("timestep")));
    listed.files.push_back(folder / collection->GetNestedElement(i)->GetAttribute("file"));
  }
  return listed;
}

vtkSmartPointer<vtkImageData> readStep(const fs::path& file) {
  const vtkNew<vtkXMLPImageDataReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  return reader->GetOutput();
}

void expectValues(vtkImageData& image, const Grid& grid, const CellData& field, const CellFunction& expected) {
  vtkDataArray* const array = image.GetCellData()->GetArray(field.name.c_str());
  ASSERT_NE(array, nullptr) << field.name;
  ASSERT_EQ(array->GetNumberOfTuples(), product(grid.cells));
  ASSERT_EQ(array->GetNumberOfComponents(), field.components);
  EXPECT_EQ(array->GetDataTypeSize() * field.components, field.cellBytes());
  std::int64_t wrong = 0;
  grid.interval().forEach([&](const Cell& cell) {
    for (int component = 0; component < field.components; ++component) {
      if (array->GetComponent(grid.interval().indexOf(cell), component) != expected(cell, component)) ++wrong;
    }
  });
  EXPECT_EQ(wrong, 0) << field.name;
}

std::set<std::string> filesBelow(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) names.insert(fs::relative(entry, folder));
  return names;
}

/// Different in each cell and component of the grids here, and exact in single precision.
double label(const Cell& cell, int component) { return component + 4.0 * dot(cell, {1, 100, 10000}); }

/// Makes this process's writes fail past a size, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{std::min(bytes, before_.rlim_cur), before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(ParaViewSeries, VtkReadsBackEveryCellOfAnyDecomposition) {
  const ScratchFolder scratch;
  forEachRankCount([&](const Communicator& ranks) {
    std::mt19937 random(7);
    const auto upTo = [&](int most) { return std::uniform_int_distribution<std::int64_t>(1, most)(random); };
    for (int trial = 0; trial < 30; ++trial) {
      const Grid grid{{upTo(23), upTo(13), trial % 5 == 0 ? 1 : upTo(11)}, 0.1 / 3, {-1.0 / 3, 1e-7, 12345.678901234}};
      const Cell blockCells = trial % 4 == 0 ? Cell{upTo(2), upTo(2), 1} : Cell{upTo(9), upTo(9), upTo(9)};
      SCOPED_TRACE(::testing::Message() << grid.cells << " in blocks of " << blockCells);
      // From none of the blocks left out to all.
      const auto stored = [&](const Cell& block) { return dot(block, {1, 2, 3}) % 5 >= trial % 6; };
      const auto weight = [&](const BlockId& id, const CellInterval&) {
        return stored(id.position.as<std::int64_t>()) ? 1 : 0;
      };
      const Forest forest(ranks, {.cells = grid.cells, .blockCells = blockCells, .weight = weight});

      const auto small = [](const Cell& cell, int) { return dot(cell, {1, 7, 31}) % 200; };
      const std::vector<CellFunction> functions{label, [](const Cell& c, int i) { return label(c, i) / 7; }, small,
                                                label};
      std::vector fields{fieldOf<float>(forest, "velocity", 3, functions[0]),
                         fieldOf<double>(forest, "pressure", 1, functions[1]),
                         fieldOf<std::uint8_t>(forest, "solid", 1, functions[2]),
                         fieldOf<std::int32_t>(forest, "part", 2, functions[3])};
      fields[1].absent = -0.1;
      fields[2].absent = 255;
      fields[3].absent = -1;
      fields[3].region = grid.interval().grown(-1);

      ParaViewSeries series(scratch.path(), forest, grid);
      series.write(trial, 0.5, fields);
      series.finish();
      if (ranks.rank() != 0) continue;

      const auto image = readStep(readIndex(scratch.path()).files.at(0));
      EXPECT_THAT(std::span(image->GetExtent(), 6), ElementsAre(0, grid.cells.x, 0, grid.cells.y, 0, grid.cells.z));
      EXPECT_THAT(std::span(image->GetOrigin(), 3), ElementsAre(grid.origin.x, grid.origin.y, grid.origin.z));
      EXPECT_THAT(std::span(image->GetSpacing(), 3), ::testing::Each(grid.spacing));
      for (std::size_t i = 0; i < fields.size(); ++i) {
        expectValues(*image, grid, fields[i], [&](const Cell& cell, int component) {
          const bool present = stored({cell.x / blockCells.x, cell.y / blockCells.y, cell.z / blockCells.z}) &&
                               fields[i].region.value_or(grid.interval()).contains(cell);
          return present ? functions[i](cell, component) : fields[i].absent;
        });
      }
    }
  });
}

TEST(ParaViewSeries, ThousandsOfBlocksMakeAFewBoxesThatTileTheDomain) {
  forEachRankCount([](const Communicator& ranks) {
    for (const Cell& cells : {Cell{64, 64, 64}, Cell{101, 37, 13}, Cell{200, 90, 1}}) {
      const Forest forest(ranks, {.cells = cells, .blockCells = {2, 2, 2}});
      const std::vector<CellInterval> boxes = detail::localBoxes(forest);
      // Each end of a run of the curve is a staircase, with at most one box for each halving of the domain.
      EXPECT_LE(boxes.size(), ranks.size() == 1 ? 1 : 2 * std::log2(forest.blockCount())) << cells;
      std::vector<int> covers(product(cells));
      for (const CellInterval& box : boxes) {
        box.forEach([&](const Cell& cell) { ++covers.at(CellInterval::ofSize(cells).indexOf(cell)); });
      }
      ranks.allReduce(std::span(covers), std::plus{});
      EXPECT_EQ(std::ranges::count(covers, 1), product(cells));
    }
  });
}

class Series : public ::testing::Test {
 public:
  ScratchFolder scratch;
  fs::path folder = scratch.path() / "mes résultats & co";
  Grid grid{{24, 16, 12}, 0.5};
  Forest forest{world(), {.cells = grid.cells, .blockCells = {8, 16, 12}}};
  CellData velocity = fieldOf<float>(forest, "velocity", 3, label);
};

TEST_F(Series, APieceMayEndInsideABlock) {
  for (const CellInterval& box : detail::localBoxes(forest)) {
    const CellInterval piece = box.grown(-3);
    std::vector<float> expected;
    piece.forEach([&](const Cell& cell) {
      for (int i = 0; i < 3; ++i) expected.push_back(static_cast<float>(label(cell, i)));
    });
    EXPECT_FALSE(expected.empty());
    EXPECT_TRUE(std::ranges::equal(detail::readBox(forest, velocity, piece), std::as_bytes(std::span(expected))));
  }
}

TEST_F(Series, NamesStayText) {
  const std::vector fields{fieldOf<float>(forest, "a<b>&\"c,d", 1, label),
                           fieldOf<float>(forest, "&amp; 'é'", 3, label),
                           fieldOf<float>(forest, "../<AppendedData>", 1, label)};
  ParaViewSeries series(folder, forest, grid);
  series.write(0, 0, fields);
  series.finish();
  const auto image = readStep(readIndex(folder).files.at(0));
  for (const CellData& field : fields) expectValues(*image, grid, field, label);
  EXPECT_EQ(image->GetCellData()->GetScalars()->GetName(), fields[0].name);
  EXPECT_EQ(image->GetCellData()->GetVectors()->GetName(), fields[1].name);
}

TEST_F(Series, EveryListedStepIsWholeAndHoldsTheValuesOfItsCall) {
  ParaViewSeries series(folder, forest, grid);
  EXPECT_THAT(readIndex(folder).files, IsEmpty());
  const auto valuesAt = [](int step) { return [=](const Cell& cell, int i) { return label(cell, i) + step; }; };
  int now = 0;
  const CellData changing = fieldOf<float>(forest, "u", 3, [&](const Cell& c, int i) { return valuesAt(now)(c, i); });
  std::vector<double> times;
  std::size_t checked = 0;
  const auto checkNewSteps = [&] {
    for (const Listed listed = readIndex(folder); checked < listed.files.size(); ++checked) {
      expectValues(*readStep(listed.files[checked]), grid, changing, valuesAt(static_cast<int>(checked)));
    }
  };
  for (; now < 20; ++now) {
    times.push_back(1e6 + now / 3e3);
    series.write(now, times.back(), {changing});
    checkNewSteps();
  }
  // Polling alone lists them all.
  const detail::Stopwatch stopwatch;
  while (world().allReduce(checked < times.size() && stopwatch.seconds() < 60, std::logical_or{})) {
    std::this_thread::yield();
    series.poll();
    checkNewSteps();
  }
  EXPECT_EQ(readIndex(folder).times, times);
}

TEST_F(Series, PiecesAreCompressed) {
  ParaViewSeries series(folder, forest, grid);
  series.write(0, 0, {fieldOf<double>(forest, "zero", 3, [](const Cell&, int) { return 0; })});
  series.finish();
  std::uintmax_t bytes = 0;
  // VTK 9.1 and 9.2 need these blanks where they use libexpat 2.6 or later.
  const std::string padding(8192, ' ');
  for (const auto& piece : fs::directory_iterator(folder / "fields/step_000000000")) {
    EXPECT_NE(readFile(piece.path()).find(padding + '_'), std::string::npos);
    bytes += piece.file_size() - padding.size();
  }
  EXPECT_LT(bytes, product(grid.cells) * 3 * sizeof(double) / 10);
}

TEST_F(Series, ReplacesAnEarlierSeriesAndNothingElse) {
  ParaViewSeries earlier(folder, forest, grid);
  for (const int step : {1, 2}) earlier.write(step, step, {velocity});
  earlier.finish();
  if (world().rank() == 0) {
    for (const char* name : {"notes.txt", "step_1_cropped.pvti", "step_000000002/piece_of_mine.vti"}) {
      std::ofstream(folder / "fields" / name) << "the user's";
    }
  }
  const ParaViewSeries later(folder, forest, grid);
  EXPECT_THAT(readIndex(folder).files, IsEmpty());
  EXPECT_THAT(filesBelow(folder / "fields"),
              ElementsAre("notes.txt", "step_000000002", "step_000000002/piece_of_mine.vti", "step_1_cropped.pvti"));
}

TEST_F(Series, AFullDiskOnOneRankFailsAllAndKeepsEarlierSteps) {
  ParaViewSeries series(folder, forest, grid);
  series.write(0, 0, {velocity});
  series.finish();
  const std::set<std::string> before = filesBelow(folder);
  world().barrier();
  const int last = world().size() - 1;
  const std::string piece = "/piece_" + std::to_string(last) + "_0.vti";
  const std::uintmax_t size = fs::file_size(folder / ("fields/step_000000000" + piece));

  int step = 0;
  for (const std::uintmax_t room : {std::uintmax_t{0}, std::uintmax_t{300}, size / 2, size - 15, size - 1}) {
    SCOPED_TRACE(room);
    const auto writeStep = [&] {
      const FileSizeLimit limit(world().rank() == last ? room : RLIM_INFINITY);
      series.write(++step, 1, {velocity});
      series.finish();
    };
    EXPECT_THAT(writeStep, throwsWith<Error>(piece + ": File too large"));
    EXPECT_EQ(filesBelow(folder), before);
    world().barrier();
  }
  expectValues(*readStep(readIndex(folder).files.at(0)), grid, velocity, label);
  world().barrier();

  series.write(++step, 2, {velocity});
  series.finish();
  EXPECT_THAT(readIndex(folder).times, ElementsAre(0, 2));
}

TEST_F(Series, AFolderThatCannotBeMadeFailsAllRanksAtOnce) {
  const fs::path file = scratch.write("taken", "");
  EXPECT_THAT([&] { ParaViewSeries(file, forest, grid); }, throwsWith<Error>("taken/fields: Not a directory"));
}

TEST_F(Series, AFieldThatFailsOnOneRankFailsAll) {
  ParaViewSeries series(folder, forest, grid);
  const CellData broken = fieldOf<float>(forest, "broken", 1, [&](const Cell& cell, int) {
    if (cell == grid.interval().max) throw Error("the device is lost");
    return 0;
  });
  EXPECT_THAT([&] { series.write(0, 0, {broken}); }, throwsWith<Error>("the device is lost"));
  series.finish();
  EXPECT_THAT(readIndex(folder).files, IsEmpty());
}

TEST_F(Series, RefusesMisuse) {
  EXPECT_THAT([&] { ParaViewSeries(folder, forest, Grid{}); }, throwsWith<UsageError>("24 x 16 x 12"));
  EXPECT_THAT([&] { ParaViewSeries(folder, forest, {grid.cells, 0}); }, throwsWith<UsageError>("cannot span"));
  ParaViewSeries series(folder, forest, grid);
  series.write(5, 0, {velocity});
  EXPECT_THAT([&] { series.write(5, 1, {velocity}); }, throwsWith<UsageError>("at least 6"));
  EXPECT_THAT([&] { series.write(6, std::nan(""), {velocity}); }, throwsWith<UsageError>("finite"));
  EXPECT_THAT([&] { series.write(6, 1, {velocity, velocity}); }, throwsWith<UsageError>("two fields"));
  EXPECT_THAT([&] { series.write(6, 1, {fieldOf<float>(forest, "a\nb", 1, label)}); },
              throwsWith<UsageError>("control character"));
  series.write(6, 1, {});
  series.finish();
  EXPECT_THAT(readIndex(folder).times, ElementsAre(0));
}

}  // namespace
}  // namespace coppice::test
