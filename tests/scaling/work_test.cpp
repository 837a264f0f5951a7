#include <functional>

#include "coppice/forest/detail/balance.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/planning/block_work.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

lbm::Body boxOf(const Point& min, const Point& max) { return {.shape = std::make_shared<Box>(BoundingBox{min, max})}; }

double workOf(const lbm::FlowProblem& problem) {
  return world().allReduce(lbm::planFlow(problem, world(), {8, 8, 8}).work, std::plus{});
}

TEST(BlockWork, AWallCountsInTheBlockOfItsFluidAlsoAcrossAPeriodicFace) {
  const lbm::FlowProblem problem{
      .grid = {.cells = {32, 8, 8}}, .periodic = {true, false, false}, .bodies = {boxOf({0, 0, 0}, {8, 3, 8})}};
  const Forest whole(world(), {.cells = problem.grid.cells, .blockCells = {8, 8, 8}});
  std::vector<std::int64_t> sides;
  lbm::detail::Census census;
  census.update({&problem, 1}, world(), whole.trees());
  for (const BlockId& block : whole.trees().blocksOf(0)) sides.push_back(census.countOf(block).wallSides);
  EXPECT_THAT(sides, ::testing::ElementsAre(8 * 8, 3 * 8, 0, 3 * 8));
}

TEST(BlockWork, GrowsWithWallsAndFacesThatTakeAPassOfTheirOwn) {
  constexpr double cells = 32 * 8 * 8;
  lbm::FlowProblem problem{.grid = {.cells = {32, 8, 8}}, .periodic = {true, true, true}};
  EXPECT_EQ(workOf(problem), cells);
  problem.periodic[1] = false;
  const double withFaces = workOf(problem);
  EXPECT_GT(withFaces, cells);
  problem.bodies = {boxOf({2, 2, 2}, {5, 5, 5})};
  EXPECT_GT(workOf(problem), withFaces);
  problem.collision = lbm::CollisionModel::trt;
  problem.storage = lbm::Storage::allCells;
  EXPECT_GT(workOf(problem), cells);
  problem.walls = lbm::WallScheme::halfway;
  EXPECT_EQ(workOf(problem), cells);
}

TEST(BlockWork, TheRankWithTheWallsGetsFewerBlocks) {
  if (world().size() == 1) GTEST_SKIP() << "needs several ranks";
  const lbm::FlowProblem problem{
      .grid = {.cells = {480, 8, 8}}, .periodic = {true, true, true}, .bodies = {boxOf({2, 2, 2}, {30, 6, 6})}};
  const lbm::FlowPlan plan = lbm::planFlow(problem, world(), {8, 8, 8});
  EXPECT_EQ(plan.forest.localBlockCount() < 60 / world().size(), world().rank() == 0);
  EXPECT_LT(detail::balanceOf(plan.forest, plan.work).imbalance, 1.1);
}

}  // namespace
}  // namespace coppice::test
