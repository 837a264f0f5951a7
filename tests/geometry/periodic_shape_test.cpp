#include "coppice/geometry/periodic_shape.hpp"

#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/geometry/projection.hpp"
#include "support/random.hpp"
#include "support/testing.hpp"
#include "test_shapes.hpp"

namespace coppice {
namespace {

constexpr std::array allAxes{true, true, true};

PeriodicShape repeated(const std::shared_ptr<const Shape>& shape) {
  const Point middle = shape->bounds().center();
  return {shape, {middle - Point{1, 1, 1}, middle + Point{1, 1, 1}}, {2, 2, 2}};
}

TEST(PeriodicShape, IsTheUnionOfASpheresImages) {
  test::Random random(21);
  const Grid grid = test::cubeGrid(12);
  for (int trial = 0; trial < 10; ++trial) {
    const Point center{random.real(-2, 2), random.real(-2, 2), random.real(-2, 2)};
    const double radius = random.real(0.3, 1.3);
    const auto distance = [&](const Point& p) {
      return std::hypot(std::remainder(p.x - center.x, 2), std::remainder(p.y - center.y, 2),
                        std::remainder(p.z - center.z, 2));
    };
    const PeriodicShape lattice = repeated(std::make_shared<Sphere>(center, radius));
    EXPECT_EQ(test::voxels(lattice, grid),
              test::voxelsWhere(grid, [&](const Point& p) { return distance(p) < radius; }));
    std::vector<std::uint8_t> near(grid.interval().cellCount());
    lattice.markNearSurface(grid, grid.interval(), near);
    grid.interval().forEach([&](const Cell& cell) {
      const Point from = grid.center(cell);
      const Point to = grid.center(cell + random.cell(-1, 1));
      if (distance(from) < radius || distance(to) >= radius) return;
      const std::optional<SurfaceHit> hit = lattice.firstHit(from, to);
      ASSERT_TRUE(hit);
      EXPECT_NEAR(distance(from + hit->fraction * (to - from)), radius, 1e-3);
      EXPECT_EQ(near[grid.interval().indexOf(cell)], 1);
    });
    const double caps = 6 * 2 * std::numbers::pi * radius * std::max(0.0, radius - 1);
    const double area = 4 * std::numbers::pi * radius * radius - caps;
    EXPECT_NEAR(lattice.triangles(grid.bounds(), 0.05).area(), area, 0.01 * area);
  }
}

TEST(PeriodicShape, HasNoSurfaceBetweenTheImagesOfADuct) {
  for (const double length : {2.0, 2.9}) {
    const PeriodicShape duct =
        repeated(std::make_shared<MeshShape>(test::boxMesh({{0.3, -0.5, -0.5}, {0.3 + length, 0.5, 0.5}})));
    for (int i = -10; i < 10; ++i) {
      EXPECT_FALSE(duct.firstHit({0.1 * i + 0.02, 0, 0}, {0.1 * i + 0.12, 0.1, 0}));
      EXPECT_NEAR(duct.firstHit({0.1 * i + 0.02, 0.43, 0}, {0.1 * i + 0.12, 0.53, 0}).value().fraction, 0.7, 1e-9);
    }
    EXPECT_NEAR(duct.triangles(test::cubeGrid(1).bounds(), 1).area(), 8, 1e-9);
    EXPECT_NEAR(duct.frontalArea(test::cubeGrid(1).bounds()), 1, 1e-9);
  }
}

TEST(PeriodicShape, APackingGetsTheImagesThatItLacks) {
  const Grid grid = test::cubeGrid(10);
  const TriangleMesh grains = test::together(test::boxMesh({{-1.2, -0.8, 0}, {-0.6, -0.2, 0.4}}),
                                             test::boxMesh({{0.6, 0.8, 0}, {1.2, 1.2, 0.4}}));
  const TriangleMesh whole = withPeriodicImages(grains, grid.bounds(), allAxes);
  EXPECT_EQ(test::solidCells(MeshShape(whole), grid), 3 * 3 * 2 + 3 * 2 * 2);
  EXPECT_EQ(withPeriodicImages(whole, grid.bounds(), allAxes).triangles.size(), whole.triangles.size());
}

TEST(Projection, OfABoxAndOfADuct) {
  test::Random random(22);
  TriangleMesh mesh = test::boxMesh({{0, 0, 0}, {1, 2, 3}});
  for (int trial = 0; trial < 10; ++trial) {
    Point d{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
    d = d / std::sqrt(dot(d, d));
    EXPECT_NEAR(project(mesh, d).area, 6 * std::abs(d.x) + 3 * std::abs(d.y) + 2 * std::abs(d.z), 1e-3);
  }
  mesh.triangles.resize(8);
  EXPECT_EQ(project(mesh, {0, 0, 1}).area, 0);
  EXPECT_NEAR(project(mesh, {0, 0, 1}).filledArea, 2, 1e-9);
}

}  // namespace
}  // namespace coppice
