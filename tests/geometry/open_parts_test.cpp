#include "coppice/geometry/mesh_shape.hpp"
#include "support/testing.hpp"
#include "test_shapes.hpp"

// Vessels, ducts and ground.
namespace coppice {
namespace {

using PartKind = OpenParts::Kind;
using test::boxMesh;
using test::together;
using test::voxels;

constexpr int tubeSides = 24;

/// Along x, about the origin. Each end lies in a plane x = ±half + slope y.
TriangleMesh tubeMesh(double radius, double half, double slope, bool capped) {
  TriangleMesh mesh;
  for (int i = 0; i < tubeSides; ++i) {
    const double y = radius * std::cos(2 * std::numbers::pi * i / tubeSides);
    const double z = radius * std::sin(2 * std::numbers::pi * i / tubeSides);
    mesh.vertices.insert(mesh.vertices.end(), {{slope * y - half, y, z}, {slope * y + half, y, z}});
    const int next = 2 * (i + 1) % (2 * tubeSides);
    mesh.triangles.insert(mesh.triangles.end(), {{2 * i, next, next + 1}, {2 * i, next + 1, 2 * i + 1}});
  }
  for (int end = 0; capped && end < 2; ++end) {
    const std::size_t begin = mesh.triangles.size();
    for (int i = 2; i < tubeSides; ++i) mesh.triangles.push_back({end, 2 * i - 2 + end, 2 * i + end});
    mesh.groups.push_back({end == 0 ? "inlet" : "outlet", begin, mesh.triangles.size()});
  }
  return mesh;
}

double distanceOf(const Point& a, const Point& b) { return std::sqrt(dot(a - b, a - b)); }

OpenParts byShape() { return {PartKind::automatic, test::cubeGrid(1).bounds(), {2}, 0.1, test::cubeGrid(1).bounds()}; }

TEST(Vessel, HasItsEndsAtAnyAngleOpenOrCapped) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 20; ++trial) {
    const Placement placement = test::randomPlacement(random);
    const double slope = 0.07 * trial;
    const bool capped = trial % 2 == 0;
    const MeshShape vessel(tubeMesh(0.2, 0.6, slope, capped), placement, {PartKind::vessel});
    ASSERT_EQ(vessel.vesselEnds().size(), 2) << trial;
    const double stretch = std::hypot(1, slope);
    const double radius = 0.2 * placement.scale;
    for (const VesselEnd& end : vessel.vesselEnds()) {
      const double side = distanceOf(end.center, placement.apply({0.6, 0, 0})) < 0.1 ? 1 : -1;
      EXPECT_LT(distanceOf(end.center, placement.apply({0.6 * side, 0, 0})), 1e-12);
      const Point inward = placement.apply(Point{-side, side * slope, 0} / stretch) - placement.translation;
      EXPECT_LT(distanceOf(end.normal, inward / placement.scale), 1e-12);
      EXPECT_NEAR(end.radius, radius * stretch, 1e-12);
      EXPECT_NEAR(end.area, 12 * std::sin(std::numbers::pi / 12) * radius * radius * stretch, 1e-12);
      EXPECT_EQ(end.group, !capped ? "" : (side < 0 ? "inlet" : "outlet"));
    }
    if (!capped) {
      EXPECT_EQ(vessel.defects(), "");
    }
    const Grid grid = test::cubeGrid(24);
    EXPECT_EQ(voxels(vessel, grid), voxels(MeshShape(tubeMesh(0.2, 0.6, slope, true), placement), grid)) << trial;
  }
}

TEST(Vessel, TakesNeitherADuctsSidesNorAHoleNorAJointForAnEnd) {
  TriangleMesh duct = boxMesh({{0, -1, -0.5}, {5, 1, 0.5}});
  const std::vector<VesselEnd> ends = MeshShape(duct, {}, {PartKind::vessel}).vesselEnds();
  ASSERT_EQ(ends.size(), 2);
  EXPECT_LT(distanceOf(ends[0].center, {0, 0, 0}) + distanceOf(ends[1].normal, {-1, 0, 0}), 1e-12);
  const std::vector<VesselEnd> lines = endsOfSection(ends);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_NEAR(lines[1].radius, 1, 1e-12);
  EXPECT_LT(distanceOf(lines[1].center, {5, 0, 0}) + distanceOf(lines[1].normal, {-1, 0, 0}), 1e-12);

  TriangleMesh ring = test::torusMesh(0.7, 0.3, 20);
  ring.triangles.pop_back();
  const MeshShape holed(ring, {}, {PartKind::vessel});
  EXPECT_TRUE(holed.vesselEnds().empty());
  EXPECT_EQ(holed.defects(), "3 open edges");

  TriangleMesh second = tubeMesh(0.2, 0.6, 0, false);
  for (Point& vertex : second.vertices) vertex = Placement{1, {5, 0, 0}, {1.2, 0, 0}}.apply(vertex);
  const MeshShape joined(together(tubeMesh(0.2, 0.6, 0, false), second), {}, {PartKind::vessel});
  EXPECT_EQ(joined.vesselEnds().size(), 2);
  EXPECT_FALSE(joined.firstHit({0.5, 0.01, 0}, {0.7, 0.01, 0}));
}

TEST(Vessel, TakesNotTheBackOfASquareTForAnEnd) {
  const std::vector<Point> outline{{0, 0, 0}, {5, 0, 0}, {5, 1, 0}, {3, 1, 0},
                                   {3, 5, 0}, {2, 5, 0}, {2, 1, 0}, {0, 1, 0}};
  TriangleMesh tee{.vertices = outline};
  for (const Point& corner : outline) tee.vertices.push_back(corner + Point{0, 0, 1});
  for (int i = 0; i < 8; ++i) {
    tee.triangles.push_back({i, (i + 1) % 8, (i + 1) % 8 + 8});
    tee.triangles.push_back({i, (i + 1) % 8 + 8, i + 8});
  }
  for (const auto& [a, b, c] : {std::array{0, 1, 3}, {1, 2, 3}, {0, 3, 6}, {0, 6, 7}, {3, 4, 5}, {3, 5, 6}}) {
    tee.triangles.push_back({a, c, b});
    tee.triangles.push_back({a + 8, b + 8, c + 8});
  }
  const std::vector<VesselEnd> ends = MeshShape(tee, {}, {PartKind::vessel}).vesselEnds();
  ASSERT_EQ(ends.size(), 3);
  for (const VesselEnd& end : ends) EXPECT_NEAR(end.area, 1, 1e-12);
}

TEST(Vessel, IsWeldedWhereRoundOffPartsItsSeam) {
  TriangleMesh tube = tubeMesh(0.2, 0.6, 0, false);
  tube.vertices.insert(tube.vertices.end(),
                       {tube.vertices[0] + Point{0, 0, 1e-16}, tube.vertices[1] + Point{0, 0, 1e-16}});
  tube.triangles[0][0] = tube.triangles[1][0] = 2 * tubeSides;
  tube.triangles[1][2] = 2 * tubeSides + 1;
  EXPECT_EQ(MeshShape(tube, {}, {PartKind::vessel}).vesselEnds().size(), 2);
}

TEST(OpenParts, ADuctIsASheetAndASolidWithHolesIsNot) {
  std::mt19937 random(12);
  const Grid grid = test::cubeGrid(20);
  const TriangleMesh block = boxMesh({{-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}});
  TriangleMesh holed = test::torusMesh(0.5, 0.25, 16);
  holed.triangles.erase(holed.triangles.begin() + 200, holed.triangles.begin() + 204);
  holed.triangles.erase(holed.triangles.begin(), holed.triangles.begin() + 4);
  TriangleMesh floorless = boxMesh({{-0.5, -0.4, -0.3}, {0.5, 0.4, 0.3}});
  floorless.triangles.erase(floorless.triangles.begin() + 8, floorless.triangles.begin() + 10);
  for (int trial = 0; trial < 8; ++trial) {
    const Placement placement = test::randomPlacement(random);
    const MeshShape shrouded(together(tubeMesh(0.4, 0.15 + 0.05 * trial, 0, false), block), placement, byShape());
    EXPECT_EQ(voxels(shrouded, grid), voxels(MeshShape(block, placement), grid)) << trial;
    EXPECT_EQ(shrouded.defects(), "");
    for (const TriangleMesh& solid : {holed, floorless}) {
      EXPECT_EQ(voxels(MeshShape(solid, placement, byShape()), grid), voxels(MeshShape(solid, placement), grid));
    }
  }
  // No fluid reaches the ends of a post that passes through the whole space.
  EXPECT_FALSE(MeshShape(tubeMesh(0.3, 1.5, 0, false), {}, byShape()).hasSheets());
}

TEST(OpenParts, ASheetThatSpansTheSpaceIsGround) {
  constexpr int n = 12;
  const auto height = [](double x) { return 0.9 * std::abs(x) - 0.52; };
  TriangleMesh valley;
  CellInterval::ofSize({n + 1, n + 1, 1}).forEach([&](const Cell& node) {
    const Point place = node.as<double>() * (2.0 / n) - Point{1, 1, 0};
    valley.vertices.push_back({place.x, place.y, height(place.x)});
    const auto i = static_cast<std::int32_t>(node.y * (n + 1) + node.x);
    if (node.x < n && node.y < n)
      valley.triangles.insert(valley.triangles.end(), {{i, i + 1, i + n + 2}, {i, i + n + 2, i + n + 1}});
  });
  TriangleMesh holed = valley;
  holed.triangles.erase(holed.triangles.begin() + 100);
  const Grid grid = test::cubeGrid(20);
  const auto expected = test::voxelsWhere(grid, [&](const Point& p) { return p.z < height(p.x); });
  for (const TriangleMesh& mesh : {valley, test::flipped(valley), together(valley, test::flipped(valley)), holed}) {
    EXPECT_EQ(voxels(MeshShape(mesh, {}, byShape()), grid), expected);
  }
  EXPECT_EQ(MeshShape(valley, {}, byShape()).defects(), "");
  EXPECT_EQ(voxels(MeshShape(valley, {.translation = {0, 0.08, 0}}, byShape()), grid), expected);
  EXPECT_FALSE(MeshShape(valley, {.scale = 0.7}, byShape()).isGround());
}

}  // namespace
}  // namespace coppice
