#include "coppice/device/detail/launch_graphs.hpp"

#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/device/detail/launch.hpp"
#include "support/testing.hpp"

namespace coppice::test {

/// Mixes one number into another, and takes longer the more rounds it has.
struct Stir {
  const std::uint32_t* from;
  std::uint32_t* into;
  int rounds;

  COPPICE_KERNEL void operator()(std::int64_t /*item*/) const {
    std::uint32_t value = *from;
    for (int round = 0; round < rounds; ++round) value = (value ^ value >> 7) * 2654435761U + 1;
    *into = *into * 3 + value;
  }
};

TEST(LaunchGraphs, KeepTheOrderOfKernelsWhileTheirGroupsAndArgumentsChange) {
  std::vector<std::uint32_t> expected{1, 2, 3, 4};
  detail::Buffer values(device(), expected);
  const auto stir = [&](int from, int into, int rounds) {
    detail::forEachItem(device(), 1, Stir{values.data() + from, values.data() + into, rounds});
    Stir{&expected[from], &expected[into], rounds}(0);
  };

  detail::LaunchGraphs graphs(device());
  for (int step = 0; step < 24; ++step) {
    // A kernel that started too early would overtake the slow one.
    const auto roundsOf = [&](int kernel) { return kernel == step % 4 ? 20000 : step + 1; };
    graphs.run(step % 2, [&] {
      stir(3, 0, roundsOf(0));
      if (step % 3 == 2) {
        for (int into = 1; into < 4; ++into) stir(into - 1, into, roundsOf(into));
      } else {
        detail::LaunchGraphs::together([&] {
          for (int into = 1; into < 4; ++into) stir(0, into, roundsOf(into));
        });
      }
      if (step % 5 == 4) {
        EXPECT_EQ(values.download(), expected) << "within step " << step;
      }
      for (int from = 1; from < 4; ++from) stir(from, 0, 1);
    });
  }
  EXPECT_EQ(values.download(), expected);
}

}  // namespace coppice::test
