#include "coppice/app/results/probe.hpp"

#include <cmath>
#include <cstring>
#include <random>

#include "coppice/geometry/primitives.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using CellFunction = std::function<double(const Cell&)>;

constexpr Grid grid{{21, 13, 9}, 0.1, {-1, 2, 0.5}};

CellData cellData(const CellFunction& function, double absent) {
  const auto read = [function](int /*block*/, const CellInterval& cells, std::span<std::byte> values) {
    cells.forEach([&](const Cell& cell) {
      const double value = function(cell);
      std::memcpy(&values[cells.indexOf(cell) * sizeof(value)], &value, sizeof(value));
    });
  };
  return {.type = ElementType::float64, .read = read, .absent = absent};
}

/// As a flow does, the forest leaves out the blocks that are all solid.
std::vector<double> probe(const std::vector<Point>& points, const CellFunction& field, const CellFunction& solid,
                          ForestOptions options = {.blockCells = {4, 3, 2}}, const Communicator& ranks = world()) {
  options.cells = grid.cells;
  options.weight = [&](const BlockId&, const CellInterval& cells) {
    double fluid = 0;
    cells.forEach([&](const Cell& cell) { fluid += 1 - solid(cell); });
    return fluid;
  };
  const detail::Probe probe(Forest(ranks, options), grid, points, cellData(solid, 1));
  const auto masked = [&](const Cell& cell) { return solid(cell) != 0 ? 1e9 : field(cell); };
  std::vector<double> values;
  for (const auto& row : probe.sample(0, {cellData(masked, 1e9)})) values.push_back(row.at(4));
  return values;
}

double linear(const Point& p) { return 3 + dot(p, {1, -2, 5}); }
double linearAtCell(const Cell& cell) { return linear(grid.center(cell)); }
double noSolid(const Cell& /*cell*/) { return 0; }

constexpr Point ballCenter{0, 2.65, 0.95};
constexpr double ballRadius = 0.33;
double ball(const Cell& cell) {
  const Point offset = grid.center(cell) - ballCenter;
  return dot(offset, offset) < ballRadius * ballRadius ? 1 : 0;
}

/// On the ball, on the domain's faces and corners, and in the open.
std::vector<Point> testPoints() {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  std::vector<Point> points{grid.bounds().min, grid.bounds().max, grid.center({0, 0, 4}), {-1, 2.5, 0.77}};
  for (int i = 0; i < 100; ++i) {
    const Point direction{normal(random), normal(random), normal(random)};
    points.push_back(ballCenter +
                     direction * ((i % 2 == 0 ? ballRadius : 0.44) / std::sqrt(dot(direction, direction))));
  }
  return points;
}

TEST(Probe, IsExactForALinearFieldUpToEverySurface) {
  const std::vector<Point> points = testPoints();
  const std::vector<double> values = probe(points, linearAtCell, ball);
  for (std::size_t i = 0; i < points.size(); ++i) EXPECT_NEAR(values[i], linear(points[i]), 1e-7) << points[i];
}

TEST(Probe, GivesTheSameBitsForAnyDecomposition) {
  const auto rough = [](const Cell& cell) { return std::sin(dot(cell, {1, 30, 700})); };
  EXPECT_EQ(probe(testPoints(), rough, ball),
            probe(testPoints(), rough, ball, {.blockCells = grid.cells}, Communicator::self()));
}

TEST(Probe, WrapsAtPeriodicFaces) {
  const auto index = [](const Cell& cell) { return static_cast<double>(cell.x); };
  const auto values =
      probe({{-1, 2.5, 1}, {1.075, 2.5, 1}}, index, noSolid, {.blockCells = {4, 4, 4}, .periodic = {true}});
  EXPECT_NEAR(values[0], 10, 1e-12);
  EXPECT_NEAR(values[1], 15, 1e-12);
}

TEST(Probe, ReadsNothingFromBeyondAThinWallAndNoValueInASolid) {
  const auto plate = [](const Cell& cell) { return cell.x == 10 ? 1.0 : 0.0; };
  const auto sides = [](const Cell& cell) { return cell.x < 10 ? 1.0 : 7.0; };
  const auto values = probe({{0, 2.52, 1.01}, {0.1, 2.52, 1.01}}, sides, plate);
  EXPECT_NEAR(values[0], 1, 1e-12);
  EXPECT_NEAR(values[1], 7, 1e-12);
  EXPECT_TRUE(std::isnan(probe({ballCenter}, linearAtCell, ball).front()));
}

double probeBeside(const std::shared_ptr<const Shape>& wall, const Point& point, const CellFunction& field,
                   const CellFunction& solid) {
  const Forest forest(world(), {.cells = grid.cells, .blockCells = {7, 7, 9}});
  return detail::Probe(forest, grid, {point}, cellData(solid, 1), {wall}).sample(0, {cellData(field, 0)}).at(0).at(4);
}

TEST(Probe, ReadsItsOwnSideOfASheetThatHoldsNoCell) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> share(0, 1);
  for (int draw = 0; draw < 30; ++draw) {
    const int axis = draw % 3;
    const double low = grid.center({4, 4, 4})[axis] + 0.01 + 0.07 * share(random);
    BoundingBox box{{-9, -9, -9}, {9, 9, 9}};
    box.min[axis] = low;
    box.max[axis] = low + 0.002;
    const auto sheet = std::make_shared<Box>(box);
    const auto jumping = [&](const Point& p) { return linear(p) + (p[axis] > low + 0.001 ? 100 : 0); };
    const auto atCell = [&](const Cell& cell) { return jumping(grid.center(cell)); };
    Point point = grid.center({4, 4, 4}) + 0.1 * Point{share(random), share(random), share(random)};
    for (const double place : {low - 0.05 * share(random), low, low + 0.002, low + 0.002 + 0.05 * share(random)}) {
      point[axis] = place;
      EXPECT_NEAR(probeBeside(sheet, point, atCell, noSolid), jumping(point), 1e-6) << point;
    }
    point[axis] = low + 0.001;
    EXPECT_TRUE(std::isnan(probeBeside(sheet, point, atCell, noSolid))) << point;
  }
}

TEST(Probe, ReadsTheFluidOnABodysSurfaceAndNothingBelowIt) {
  const auto sphere = std::make_shared<Sphere>(ballCenter, ballRadius);
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  for (int draw = 0; draw < 40; ++draw) {
    Point direction{normal(random), normal(random), normal(random)};
    direction = direction / std::sqrt(dot(direction, direction));
    const auto at = [&](double depth) { return ballCenter + direction * (ballRadius - depth); };
    for (const double depth : {-0.02, 0.0, 0.002}) {
      EXPECT_NEAR(probeBeside(sphere, at(depth), linearAtCell, ball), linear(at(depth)), 1e-6) << at(depth);
    }
    EXPECT_TRUE(std::isnan(probeBeside(sphere, at(0.03), linearAtCell, ball))) << at(0.03);
  }
}

}  // namespace
}  // namespace coppice::test
