#include "coppice/io/preview.hpp"

#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGReader.h>

#include <cmath>
#include <limits>
#include <random>

#include "coppice/core/error.hpp"
#include "coppice/render/font.hpp"
#include "coppice/render/slice_plot.hpp"
#include "coppice/render/ticks.hpp"
#include "io/test_fields.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using detail::Colour;
using detail::scaleColour;
using ::testing::ElementsAre;

/// A preview as VTK reads it.
class Picture {
 public:
  explicit Picture(const fs::path& file) {
    const vtkNew<vtkPNGReader> reader;
    reader->SetFileName(file.c_str());
    reader->Update();
    vtkImageData* const image = reader->GetOutput();
    all_ = CellInterval::ofSize({image->GetDimensions()[0], image->GetDimensions()[1], 1});
    const auto* const first = static_cast<const Colour*>(image->GetScalarPointer());
    pixels_.assign(first, first + all_.cellCount());

    // The plot is the highest white-free rectangle through the middle column that is taller than any lettering.
    const auto inked = [&](const Cell& pixel) { return pixels_.at(all_.indexOf(pixel)) != Colour{255, 255, 255}; };
    const std::int64_t middle = all_.size().x / 2;
    for (std::int64_t y = all_.max.y; plot_.size().y < 36; --y) {
      plot_.max = {middle, y, 0};
      while (inked({middle, y, 0})) --y;
      plot_.min = {middle, y + 1, 0};
    }
    while (inked({plot_.max.x + 1, plot_.max.y, 0})) ++plot_.max.x;
    while (inked({plot_.min.x - 1, plot_.max.y - 2, 0})) --plot_.min.x;
    plot_.min.y = plot_.max.y;
    while (inked({plot_.max.x - 2, plot_.min.y - 1, 0})) --plot_.min.y;
  }

  Cell size() const { return all_.size(); }
  Cell plotSize() const { return plot_.size(); }

  /// The colour at a share of the plot's width and height, from its lower left corner.
  Colour at(double x, double y) const {
    const Cell last = plot_.max - plot_.min;
    return pixels_.at(all_.indexOf(plot_.min + Cell{std::lround(x * last.x), std::lround(y * last.y), 0}));
  }

 private:
  CellInterval all_;
  CellInterval plot_;
  std::vector<Colour> pixels_;
};

/// Matches the colour of a place on the scale, to within the pixel that is looked at.
auto showsFraction(double fraction) {
  return ::testing::Truly([=](const Colour& colour) {
    const Vector3<int> difference = colour.as<int>() - scaleColour(fraction).as<int>();
    return dot(difference, difference) <= 3;
  });
}

class Preview : public ::testing::Test {
 public:
  ScratchFolder scratch;
  fs::path file = scratch.path() / "aperçu 1.png";

  Picture draw(const Cell& cells, int components, const CellFunction& value, int normalAxis = 1,
               const CellFunction& solid = {}) const {
    const Forest forest(world(), {.cells = cells});
    PreviewOptions options{.title = "speed (m/s) at t = 0.12 s", .normalAxis = normalAxis};
    if (solid) options.solid = fieldOf<std::uint8_t>(forest, "solid", 1, solid);
    writePreview(file, forest, {cells, 0.01}, fieldOf<double>(forest, "u", components, value), options);
    return Picture(file);
  }
};

TEST_F(Preview, ShowsTheMidPlaneUprightAndToScale) {
  const Cell cells{120, 60, 30};
  for (const auto& [normal, across, up] : {std::array{0, 1, 2}, std::array{1, 0, 2}, std::array{2, 0, 1}}) {
    const Picture picture = draw(
        cells, 1,
        [&, normal = normal, across = across, up = up](const Cell& cell, int) {
          if (cell[normal] != cells[normal] / 2) return 100.0;
          return -5 + cell[across] / (cells[across] - 1.0) + 3 * cell[up] / (cells[up] - 1.0);
        },
        normal);
    EXPECT_EQ(picture.plotSize().x * cells[up], picture.plotSize().y * cells[across]);
    EXPECT_THAT(picture.at(0, 0), showsFraction(0));
    EXPECT_THAT(picture.at(1, 0), showsFraction(0.25));
    EXPECT_THAT(picture.at(0.5, 0.5), showsFraction(0.5));
    EXPECT_THAT(picture.at(0, 1), showsFraction(0.75));
    EXPECT_THAT(picture.at(1, 1), showsFraction(1));
  }
}

TEST_F(Preview, ShowsTheMagnitudeOfVectorsInTheOnlyPlaneOfAFlatDomain) {
  const std::array vectors{Point{0, 0, 0}, Point{-3, 0, 4}, Point{0, -10, 0}};
  const Picture picture = draw({40, 30, 1}, 3, [&](const Cell& cell, int i) { return vectors[cell.y / 10][i]; });
  for (const double height : {0.0, 0.5, 1.0}) EXPECT_THAT(picture.at(0.3, height), showsFraction(height));
}

TEST_F(Preview, SolidsAndValuesThatAreNotFiniteStayOffTheScale) {
  const std::array values{1.0, 1e9, 2.0, std::nan(""), -std::numeric_limits<double>::infinity()};
  const Picture picture = draw(
      {5, 2, 1}, 1, [&](const Cell& cell, int) { return values[cell.x]; }, 2,
      [](const Cell& cell, int) { return cell.x == 1 ? 1 : 0; });
  EXPECT_THAT(picture.at(0.19, 0.5), showsFraction(0));
  EXPECT_EQ(picture.at(0.21, 0.5), detail::solidColour);
  EXPECT_THAT(picture.at(0.59, 0.5), showsFraction(1));
  EXPECT_EQ(picture.at(0.61, 0.5), detail::notFiniteColour);
  EXPECT_EQ(picture.at(0.9, 0.5), detail::notFiniteColour);
}

TEST_F(Preview, CopesWithUniformAndExtremeValues) {
  const auto centreOf = [&](double left, double right) {
    return draw({2, 1, 1}, 1, [=](const Cell& cell, int) { return cell.x == 0 ? left : right; }).at(0.5, 0.5);
  };
  EXPECT_THAT(centreOf(0, 0), showsFraction(0));
  EXPECT_THAT(centreOf(0, 5e-324), showsFraction(0));
  EXPECT_THAT(centreOf(-7, -7), showsFraction(0.5));
  EXPECT_THAT(centreOf(1, 1 + 1e-7), showsFraction(0.5));
  EXPECT_THAT(centreOf(-1e299, 1e299), showsFraction(0.5));
  EXPECT_EQ(centreOf(std::nan(""), std::nan("")), detail::notFiniteColour);
}

TEST_F(Preview, KeepsItsSizeForAnyShapeOfDomain) {
  for (const Cell& cells : {Cell{1, 1, 1}, Cell{100000, 2, 1}, Cell{2, 100000, 1}, Cell{2500, 1800, 1}}) {
    const Picture picture = draw(cells, 1, [&](const Cell& cell, int) { return cell.x >= cells.x / 2 ? 1 : 0; });
    EXPECT_EQ(picture.size().x, 1200);
    EXPECT_LT(picture.size().y, 1000);
    EXPECT_THAT(picture.at(0.1, 0.5), showsFraction(cells.x == 1 ? 0.5 : 0)) << cells;
    EXPECT_THAT(picture.at(0.9, 0.5), showsFraction(cells.x == 1 ? 0.5 : 1)) << cells;
  }
}

TEST_F(Preview, IsTheSameFileForAnyDecomposition) {
  for (const Cell& cells : {Cell{101, 13, 37}, Cell{1501, 97, 1}}) {
    const Grid grid{cells, 0.01, {-0.3, -0.065, 0}};
    const CellInterval body{{20, 0, 0}, {60, 40, 20}};
    const auto write = [&](const Communicator& ranks, const Cell& blockCells) {
      const auto weight = [&](const BlockId&, const CellInterval& used) {
        return body.intersection(used) == used ? 0 : 1;
      };
      const Forest forest(ranks, {.cells = cells, .blockCells = blockCells, .weight = weight});
      CellData solid = fieldOf<std::uint8_t>(forest, "solid", 1, [&](const Cell& c, int) { return body.contains(c); });
      solid.absent = 1;
      const auto waves = [](const Cell& cell, int i) { return std::sin(dot(cell.as<double>(), {0.1, 0.2, 0.3}) * i); };
      writePreview(file, forest, grid, fieldOf<float>(forest, "u", 3, waves), {.title = "waves", .solid = solid});
      return readFile(file);
    };
    const std::string expected = write(world(), cells);
    forEachRankCount([&](const Communicator& ranks) {
      std::mt19937 random(ranks.size());
      std::uniform_int_distribution<std::int64_t> edge(3, 17);
      const Cell blockCells{edge(random), edge(random), edge(random)};
      EXPECT_TRUE(write(ranks, blockCells) == expected) << cells << " in blocks of " << blockCells;
    });
  }
}

TEST_F(Preview, AFailureReachesAllRanks) {
  const auto zero = [](const Cell&, int) { return 0; };
  EXPECT_THAT([&] { draw({4, 4, 4}, 1, zero, 3); }, throwsWith<UsageError>("not 3"));
  file = scratch.path() / "missing" / "preview.png";
  EXPECT_THAT([&] { draw({4, 4, 4}, 1, zero); }, throwsWith<Error>("preview.png: No such file"));
}

TEST(ColourScale, LightnessRisesEvenly) {
  // CIE L*, which the scale is not built from.
  const auto lightness = [](double fraction) {
    Point linear = scaleColour(fraction).as<double>() / 255.0;
    for (int i = 0; i < 3; ++i) {
      linear[i] = linear[i] <= 0.04045 ? linear[i] / 12.92 : std::pow((linear[i] + 0.055) / 1.055, 2.4);
    }
    return 116 * std::cbrt(dot(linear, {0.2126, 0.7152, 0.0722})) - 16;
  };
  const double mean = (lightness(1) - lightness(0)) / 10;
  EXPECT_GT(mean, 7);
  for (int i = 0; i < 10; ++i) EXPECT_NEAR(lightness((i + 1) / 10.0) - lightness(i / 10.0), mean, 0.2 * mean) << i;
}

TEST(Ticks, LabelBothEndsAndRoundValuesClearOfThem) {
  const auto labels = [](double low, double high, double minGap) {
    std::vector<std::string> all;
    for (const detail::Tick& tick : detail::ticksFor({low, high}, minGap)) all.push_back(tick.label);
    return all;
  };
  EXPECT_THAT(labels(-0.43219, 0.41, 0.15), ElementsAre("-0.432", "-0.2", "0", "0.2", "0.41"));
  EXPECT_THAT(labels(-1e-17, 3e-6, 0.3), ElementsAre("0", "1e-06", "2e-06", "3e-06"));
  EXPECT_THAT(labels(101325, 101325.5, 0.3), ElementsAre("101325", "101325.2", "101325.5"));
  EXPECT_THAT(labels(0, 2000, 2), ElementsAre("0", "2000"));
}

TEST(Font, HasAllOfAsciiAndOneBoxForAnyOtherCharacter) {
  const detail::Lettering box = detail::letter("\t");
  EXPECT_EQ(detail::letter("語").strokes.size(), box.strokes.size());
  for (char character = '!'; character <= '~'; ++character) {
    const detail::Lettering glyph = detail::letter({&character, 1});
    ASSERT_FALSE(glyph.strokes.empty()) << character;
    EXPECT_FALSE(std::ranges::equal(glyph.strokes, box.strokes, {}, &detail::Lettering::Stroke::to,
                                    &detail::Lettering::Stroke::to))
        << character;
  }
}

}  // namespace
}  // namespace coppice::test
