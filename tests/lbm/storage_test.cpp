#include "coppice/core/error.hpp"
#include "coppice/device/detail/tile.hpp"
#include "coppice/lbm/moments/moment_codec.hpp"
#include "lbm/problems.hpp"

namespace coppice::test {
namespace {

using lbm::FlowProblem;
using lbm::Precision;
using lbm::detail::Dither;
using lbm::detail::FixedCodec;
using lbm::detail::momentCount;
using Moments = lbm::detail::Moments<float>;

Moments roundTrip(const Moments& s, float dither) { return FixedCodec::decode(FixedCodec::encode(s, dither)); }

TEST(FixedPoint, KeepsEveryCountAndZeroIsRest) {
  EXPECT_EQ(FixedCodec::decode({}), Moments{});
  for (int count = -32767; count <= 32767; ++count) {
    Moments s;
    for (int k = 0; k < momentCount; ++k)
      s[k] = static_cast<float>(k % 3 == 0 ? count : -count) * FixedCodec::quantum(k);
    ASSERT_EQ(roundTrip(s, 0), s) << count;
  }
}

TEST(FixedPoint, RoundsRightOnAverageOverStepsAndOverCells) {
  constexpr int samples = 1 << 16;
  for (const float count : {0.01F, -0.25F, 1000.4F, -20000.9F}) {
    Moments s{};
    s[1] = count * FixedCodec::quantum(1);
    std::array<double, 4> means{};
    for (int i = 0; i < samples; ++i) {
      const std::array dithers{Dither(i).at(Cell{3, 4, 5}), Dither(7).at(Cell{i, 0, 0}), Dither(7).at(Cell{0, i, 0}),
                               Dither(7).at(Cell{0, 0, i})};
      for (int way = 0; way < 4; ++way)
        means[way] += roundTrip(s, dithers[way])[1] / FixedCodec::quantum(1) / double{samples};
    }
    // Four standard deviations of the mean.
    EXPECT_THAT(means, ::testing::Each(::testing::DoubleNear(count, 2 / std::sqrt(samples))));
  }
}

TEST(FixedPoint, AnyMomentPastItsRangeReadsAsNotANumber) {
  for (int k = 0; k < momentCount; ++k) {
    for (const float count : {32768.0F, -32769.0F, 65536.0F, -4194304.0F, 1e30F, -INFINITY, NAN}) {
      Moments s{};
      s[k] = count * FixedCodec::quantum(k);
      EXPECT_TRUE(std::isnan(roundTrip(s, 0)[0])) << "moment " << k << ", count " << count;
    }
  }
}

/// The stored momentum after n steps is 0.475 + n / 100, and its range ends at 1/2.
TEST(FixedPoint, SaturationIsReportedWithItsStep) {
  const FlowProblem problem{.grid = {.cells = {9, 4, 3}},
                            .periodic = {true, true, true},
                            .precision = Precision::fp16,
                            .acceleration = {0.01, 0, 0},
                            .initialVelocity = Point{0.48, 0, 0}};
  Simulation run(problem, {4, 4, 2});
  EXPECT_FALSE(run.advance(3).flow.divergence());
  EXPECT_EQ(run.advance(2).flow.divergence().value_or(lbm::Divergence{}).step, 3);
}

TEST(FixedPoint, FollowsThePlainLoopToAQuantumAStep) {
  FlowProblem problem{.grid = {.cells = {21, 10, 7}},
                      .periodic = {false, true, false},
                      .precision = Precision::fp16,
                      .viscosity = 0.01,
                      .smagorinskyConstant = 0.1,
                      .bodies = {bodyOf(Sphere({9, 5, 3}, 2.5))},
                      .walls = lbm::WallScheme::halfway};
  problem.faces = {{{lbm::FaceType::velocity, Point{0.03, 0, 0}}, {lbm::FaceType::pressure}}};
  stir(problem);
  const double difference = reference::compareWithPlainLoop(problem, world(), {8, 8, 4}, device(), 4).moments;
  EXPECT_LT(difference, 4 * FixedCodec::quantum(1));
  EXPECT_GT(difference, FixedCodec::quantum(0) / 2);
}

TEST(CompactStorage, TakesLittleMoreThanOneCopyAsPlanned) {
  for (const auto& [precision, most] : {std::pair{Precision::fp32, 56.0}, {Precision::fp16, 29.0}}) {
    const FlowProblem problem{.grid = {.cells = {128, 128, 128}},
                              .periodic = {true, true, true},
                              .precision = precision,
                              .storage = lbm::Storage::compact};
    if (world().size() > 1 || detail::TileEmulator::of(device()) != nullptr) GTEST_SKIP() << "takes a large grid";
    const lbm::FlowPlan plan = lbm::planFlow(problem, world(), lbm::defaultBlockCellsFor(problem, device(), 1));
    const auto bytes = static_cast<double>(lbm::Flow(problem, plan.forest, device()).bytes());
    // Here the cells that waves read of each other are a tenth of all.
    EXPECT_LT(bytes / product(problem.grid.cells.as<double>()), most);
    EXPECT_GE(plan.bytes, bytes);
  }
}

TEST(CompactStorage, IsRefusedForPopulations) {
  const FlowProblem problem{
      .grid = {.cells = {4, 4, 4}}, .collision = lbm::CollisionModel::trt, .storage = lbm::Storage::compact};
  EXPECT_THAT([&] { lbm::planFlow(problem, world(), {4, 4, 4}); }, throwsWith<UsageError>("compact"));
}

}  // namespace
}  // namespace coppice::test
