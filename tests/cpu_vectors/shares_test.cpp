#include "coppice/lbm/moments/patches.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using lbm::detail::Patch;

TEST(EvenShares, HoldEveryPlaneOnceAndInOrder) {
  const std::vector<Patch> patches{
      {0, {0, 0, 0}, {9, 5, 64}}, {1, {0, 0, 3}, {2, 1, 4}}, {2, {8, 0, 7}, {40, 32, 12}}, {3, {0, 0, 0}, {1, 1, 41}}};
  const auto planesOf = [](const std::vector<std::vector<Patch>>& shares) {
    std::vector<std::array<int, 2>> planes;
    for (const std::vector<Patch>& share : shares) {
      for (const Patch& patch : share) {
        for (int z = patch.first.z; z < patch.end.z; ++z) planes.push_back({patch.slot, z});
      }
    }
    return planes;
  };
  for (const int threads : {1, 2, 7, 500}) {
    const auto shares = lbm::detail::evenShares(patches, threads);
    EXPECT_LE(std::ssize(shares), threads);
    EXPECT_EQ(planesOf(shares), planesOf({patches})) << threads;
  }
}

TEST(EvenShares, CutPatchesSoThatAllThreadsEndTogether) {
  const auto shares = lbm::detail::evenShares(std::vector(18, Patch{0, {0, 0, 0}, {192, 32, 64}}), 16);
  ASSERT_EQ(shares.size(), 16U);
  for (const std::vector<Patch>& share : shares) {
    int planes = 0;
    for (const Patch& patch : share) planes += patch.end.z - patch.first.z;
    EXPECT_EQ(planes, 18 * 64 / 16);
    EXPECT_EQ(share.size(), 2U);
  }
}

}  // namespace
}  // namespace coppice::test
