#include <fmt/format.h>

#include "apps/flow_runner.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using VoxelEdges = FlowTest;

/// Round grains, as a periodic image.
std::string grains(Random& random, int size) {
  std::string image(static_cast<std::size_t>(size) * size, 0);
  for (int grain = 0; grain < 4; ++grain) {
    const Point center{random.real(0, size), (grain + random.real(0, 0.3)) * size / 4, 0};
    const double radius = random.real(2, 2.8);
    for (int i = 0; i < size * size; ++i) {
      const int row = i / size;
      if (std::hypot(std::remainder(i % size - center.x, size), std::remainder(row - center.y, size)) < radius)
        image[i] = 1;
    }
  }
  return image;
}

// The limit comes from plain bounce-back on finer cells, whose error is of first order.
TEST_F(VoxelEdges, ACellAVoxelGivesThePermeabilityOfFinerCellsWithinItsEstimate) {
  constexpr const char* scenario = R"toml(
domain = { periodic = ["x", "y"] }
fluid = { viscosity = 1, acceleration = [1e-3, 0] }
body = [{ voxels = { file = "grains.raw", size = [24, 24], solid = [1], spacing = 1, mirror = [] } }]
run = { steps = 100000, steady = 3e-4 }
output = { fields = [] }
)toml";
  for (int seed = 0; seed < 4; ++seed) {
    Random random(seed);
    scratch.write("grains.raw", grains(random, 24));
    const auto plain = [&](int cells) {
      return runToEnd(scenario, set({"method.walls=halfway", "method.magic_number=0.1875",
                                     fmt::format("domain.spacing={}", 1.0 / cells)}))
          .number("/permeability");
    };
    const double limit = 2 * plain(4) - plain(2);
    const AppRun run = runToEnd(scenario);
    const double error = std::abs(run.number("/permeability") / limit - 1);
    EXPECT_LT(error, 0.04) << seed;
    EXPECT_LT(error, run.number("/permeability_uncertainty")) << seed;
    EXPECT_GT(plain(1) / limit, 1.08) << seed;
  }
}

}  // namespace
}  // namespace coppice::test
