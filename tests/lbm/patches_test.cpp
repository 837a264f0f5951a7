#include "coppice/lbm/moments/patches.hpp"

#include "support/testing.hpp"

namespace coppice::test {
namespace {

/// For a cube of one block, on a GPU that runs 132 tiles at once.
std::size_t tilesOfCube(std::int64_t edge, bool leavesRoom) {
  const Cell cells{edge, edge, edge};
  const detail::Tiling tiling(Forest(Communicator::self(), {.cells = cells, .blockCells = cells}));
  const auto patches = lbm::detail::quickestPatches(tiling, {32, 16, 32}, 132, 1, leavesRoom);
  std::int64_t covered = 0;
  for (const lbm::detail::Patch& patch : patches) covered += product((patch.end - patch.first).as<std::int64_t>());
  EXPECT_EQ(covered, product(cells));
  return patches.size();
}

TEST(QuickestPatches, LeaveRoomOnlyWhereThatCostsFewPlanes) {
  EXPECT_EQ(tilesOfCube(64, false), 2 * 4 * 16U);
  EXPECT_EQ(tilesOfCube(64, true), 2 * 4 * 13U);
  EXPECT_EQ(tilesOfCube(128, true), 4 * 8 * 4U);
  EXPECT_EQ(tilesOfCube(512, true), tilesOfCube(512, false));
}

}  // namespace
}  // namespace coppice::test
