#include "coppice/sweep/sweep.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

/// Reads further in one cell alone, which lies in the middle of a block.
struct ReachInOneCell {
  int dx, dy, dz, f;

  COPPICE_KERNEL double operator()(Neighbourhood<double> a, Neighbourhood<double> b) const {
    const bool strays = a.cell().x == 11 && a.cell().y == 4;
    return a(1, 0) + (strays ? b(dx, dy, dz, f) : b());
  }
};

void sweepOnce(const ReachInOneCell& kernel) {
  const Forest forest(world(), {.cells = {16, 8, 1}, .blockCells = {8, 8, 1}, .periodic = {true, true, true}});
  const ForestField<double> a(forest, device(), {.ghostLayers = 1});
  const ForestField<double> b(forest, device(), {.components = 2, .ghostLayers = GhostLayers::planar(2)});
  Sweep(reads(a, b), writes(a), kernel)();
}

TEST(StrayRead, IsNamedByTheFirstRunOnAllRanks) {
  const auto namedAs = [](const char* text) {
    return ::testing::ThrowsMessage<UsageError>(::testing::HasSubstr(text));
  };
  EXPECT_NO_THROW(sweepOnce({-2, 2, 0, 1}));
  EXPECT_THAT([] { sweepOnce({-3, 1, 0, 0}); }, namedAs("offset (-3, 1, 0) of field 2"));
  EXPECT_THAT([] { sweepOnce({0, 300, 0, 0}); }, namedAs("offset (0, 300, 0)"));
  EXPECT_THAT([] { sweepOnce({0, 0, 1, 0}); }, namedAs("reach from (-2, -2, 0) to (2, 2, 0)"));
  EXPECT_THAT([] { sweepOnce({0, 0, 0, 2}); }, namedAs("component 2"));
}

}  // namespace
}  // namespace coppice::test
