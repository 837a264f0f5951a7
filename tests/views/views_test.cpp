#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <numbers>

#include "coppice/core/error.hpp"
#include "coppice/forest/refinement.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/io/paraview_series.hpp"
#include "coppice/render/depth_buffer.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using detail::SurfaceTriangle;

constexpr Grid grid{{22, 20, 17}, 0.125, {-1.25, -1.25, -1}};

/// Three levels, whose borders cross the unit sphere and reach the domain's faces.
Forest refinedForest() {
  const auto split = [](const BlockId& block, const CellInterval& cells) {
    return block.level < 2 && cells.contains(Cell{5, 5, 1} * (1 << block.level));
  };
  return {world(), {.cells = grid.cells, .blockCells = {8, 8, 8}, .split = split}};
}

CellData fieldOf(const Forest& forest, const std::function<double(const Point&)>& valueAt) {
  const auto read = [forest, valueAt](int block, const CellInterval& cells, std::span<std::byte> values) {
    const BlockId id = forest.localId(block);
    EXPECT_TRUE(forest.isLeaf(id));
    EXPECT_EQ(cells.intersection(forest.interval(id)), cells);
    cells.forEach([&](const Cell& cell) {
      const double value = valueAt(gridOfLevel(grid, id.level).center(cell));
      std::memcpy(&values[cells.indexOf(cell) * sizeof(value)], &value, sizeof(value));
    });
  };
  return {.name = "field", .type = ElementType::float64, .read = read};
}

/// It is 1 at a distance of 0.9 from the origin.
double cone(const Point& point) { return std::pow(std::max(1.9 - std::sqrt(dot(point, point)), 0.0), 2); }

/// Those of all ranks, on rank 0.
std::vector<SurfaceTriangle> trace(const Forest& forest, const CellInterval& window,
                                   const detail::Isosurface& surface) {
  std::vector<SurfaceTriangle> triangles;
  std::mutex mutex;
  detail::traceIsosurface(forest, grid, window, surface, [&](const SurfaceTriangle& triangle) {
    const std::scoped_lock lock(mutex);
    triangles.push_back(triangle);
  });
  return forest.communicator().gather<SurfaceTriangle>(triangles);
}

/// The sides that no other triangle runs back along.
std::int64_t openSides(const std::vector<SurfaceTriangle>& triangles) {
  std::map<std::array<double, 6>, int> balance;
  for (const SurfaceTriangle& triangle : triangles) {
    for (int side = 0; side < 3; ++side) {
      const Point& a = triangle[side].position;
      const Point& b = triangle[(side + 1) % 3].position;
      ++balance[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --balance[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
  }
  return std::ranges::count_if(balance, [](const auto& side) { return side.second > 0; });
}

TEST(Isosurface, IsASphereAcrossBlocksLevelsAndRanks) {
  const Forest forest = refinedForest();
  ASSERT_EQ(forest.levels(), 3);
  const auto triangles =
      trace(forest, grid.interval(), {fieldOf(forest, cone), 1, fieldOf(forest, [](const Point& p) { return p.y; })});
  if (forest.communicator().rank() != 0) return;
  EXPECT_EQ(openSides(triangles), 0);
  double volume = 0;
  for (const auto& [a, b, c] : triangles) {
    volume += dot(a.position, cross(b.position, c.position)) / 6;
    // A chord of a cell's diagonal sags by 3 h² / 8 r.
    ASSERT_NEAR(std::sqrt(dot(a.position, a.position)), 0.9, 0.0066);
    ASSERT_GT(dot(a.normal, a.position), 0.8);
    ASSERT_NEAR(a.value, a.position.y, 1e-6);
  }
  EXPECT_NEAR(volume / (4 * std::numbers::pi / 3 * std::pow(0.9, 3)), 1, 0.02);
}

void expectClosedNoise(const Forest& forest, const CellInterval& window) {
  const auto noise = [](const Point& p) { return std::sin(1e4 * (p.x + 0.37 * p.y + 0.11 * p.z * p.x)) + 1; };
  const auto triangles = trace(forest, window, {fieldOf(forest, noise), 1});
  if (forest.communicator().rank() != 0) return;
  EXPECT_EQ(openSides(triangles), 0);
  BoundingBox reach = detail::emptyBox;
  for (const SurfaceTriangle& triangle : triangles) {
    reach = {componentMin(reach.min, triangle[1].position), componentMax(reach.max, triangle[1].position)};
  }
  EXPECT_EQ(reach.min, boundsOf(grid, 0, window).min);
  EXPECT_EQ(reach.max, boundsOf(grid, 0, window).max);
}

TEST(Isosurface, OfNoiseIsClosedAtTheWindowsFaces) {
  expectClosedNoise(refinedForest(), {{6, 5, 0}, {21, 17, 16}});
  // A block of several tiles.
  expectClosedNoise({world(), {.cells = {300, 3, 3}, .blockCells = {290, 3, 3}}}, {{1, 0, 0}, {299, 2, 2}});
}

TEST(DepthBuffer, ShowsTheNearSideOfASphereThatRanksShare) {
  const Forest forest = refinedForest();
  // From -y, a metre is 100 pixels, x runs right and z up.
  detail::DepthBuffer buffer({{{-1, -1, -1}, {1, 1, 1}}, {0, -1, 0}, 2, 200, 300});
  const auto colouring = fieldOf(forest, [](const Point& p) { return p.x + 2 * p.y + 4 * p.z; });
  detail::traceIsosurface(forest, grid, grid.interval(), {fieldOf(forest, cone), 1, colouring},
                          [&](const SurfaceTriangle& triangle) { buffer.draw(triangle); });
  buffer.merge(forest.communicator());
  ASSERT_EQ(buffer.camera().height(), 200);
  CellInterval::ofSize({200, 200, 1}).forEach([&](const Cell& pixel) {
    Point point = (pixel.as<double>() - Point{99.5, 99.5, 0}) / 100.0;
    const double radius = std::hypot(point.x, point.y);
    const auto fragment = buffer.at(static_cast<int>(pixel.x), static_cast<int>(pixel.y));
    ASSERT_TRUE(radius < 0.901 || !fragment);
    if (radius > 0.89) return;
    ASSERT_TRUE(fragment);
    point.z = fragment.value().depth / 100 - 1;
    ASSERT_LT(point.z, 0);
    ASSERT_NEAR(std::sqrt(dot(point, point)), 0.9, 0.0066);
    ASSERT_NEAR(fragment.value().value, point.x + 2 * point.z - 4 * point.y, 1e-4);
    ASSERT_GT(dot(fragment.value().normal, point), 0.8);
  });
}

TEST(Selection, ReadsOnlyTheLayersThatHoldItsCells) {
  const Forest forest(world(), {.cells = grid.cells, .blockCells = {8, 8, 8}});
  const ScratchFolder folder;
  const auto cellsRead = [&](const CellSelection& selection) {
    std::int64_t count = 0;
    ParaViewSeries series(folder.path(), forest, grid, -1, selection);
    series.write(0, 0, {fieldOf(forest, [&](const Point&) { return static_cast<double>(++count); })});
    series.finish();
    return forest.communicator().allReduce(count, std::plus{});
  };
  EXPECT_EQ(cellsRead({.box = BoundingBox{{0, 0, 0}, {0.5, 0.375, 9}}}), 4 * 3 * 9);
  EXPECT_EQ(cellsRead({.box = BoundingBox{{-9, 0, -9}, {9, 0, 9}}}), 22 * 17);
  EXPECT_LE(cellsRead({.stride = 4}), 22 * 20 * 5);
  EXPECT_THROW(cellsRead({.stride = 0}), UsageError);
  EXPECT_THROW(cellsRead({.box = BoundingBox{{5, 5, 5}, {6, 6, 6}}}), UsageError);
}

}  // namespace
}  // namespace coppice::test
