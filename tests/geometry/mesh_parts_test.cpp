#include "coppice/geometry/mesh_parts.hpp"

#include "coppice/core/magnitude.hpp"
#include "coppice/geometry/clearance.hpp"
#include "geometry/test_shapes.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

TEST(MeshParts, FollowOverlappingGroupsAndFindTheNearest) {
  TriangleMesh mesh = together(boxMesh({{0, 0, 0}, {1, 1, 1}}), boxMesh({{1.5, 0, 0}, {2, 1, 1}}));
  mesh = together(mesh, boxMesh({{5, 0, 0}, {6, 1, 1}}));
  mesh.groups = {{"left", 0, 12}, {"pair", 0, 12}, {"none", 12, 12}, {"pair", 12, 24}};
  const MeshParts parts(mesh);
  EXPECT_EQ(parts.count(), 3);
  ASSERT_EQ(parts.groups().size(), 2U);
  const int left = parts.nearest({1.24, 0.3, 1.1}, 0.5);
  const int right = parts.nearest({1.26, 0.3, 1.1}, 0.5);
  EXPECT_THAT(parts.groups()[0].parts, ::testing::ElementsAre(left));
  EXPECT_THAT(parts.groups()[1].parts, ::testing::UnorderedElementsAre(left, right));
  EXPECT_EQ(parts.nearest({9, 0, 0}, 0.01), 3 - left - right);
}

TEST(Clearances, AreTheGapsAndTheThinPartsByTheirShareOfTheSurface) {
  const TriangleMesh mesh = together(boxMesh({{0, 0, 0}, {1, 1, 1}}), boxMesh({{1.1, 0, 0}, {1.3, 1, 1}}));
  // Of 8.8 in all, 2 face the gap, and 1 is the far side of the slab.
  const std::vector<double> clearances = clearancesOf(mesh, 880, 1e-6, 0.5);
  ASSERT_EQ(clearances.size(), 880U);
  EXPECT_NEAR(clearances[197], 0.1, 1e-12);
  EXPECT_NEAR(clearances[203], 0.2, 1e-12);
  EXPECT_NEAR(clearances[297], 0.2, 1e-12);
  EXPECT_EQ(clearances[303], 0.5);
}

TEST(Placements, ComposeAndInvert) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 50; ++trial) {
    const Placement first = trial < 4 ? Placement{.rotationDegrees = {30, 90.0 * trial, 0}} : randomPlacement(random);
    const Placement next = trial < 4 ? Placement::turn({1, 2, 3}, 2, 40) : randomPlacement(random);
    const Point point{0.3, -0.7, 1.1};
    EXPECT_LT(magnitude(first.followedBy(next).apply(point) - next.apply(first.apply(point))), 1e-12);
    EXPECT_LT(magnitude(first.inverse().apply(first.apply(point)) - point), 1e-12);
  }
}

}  // namespace
}  // namespace coppice::test
