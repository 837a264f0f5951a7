#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using Bench = FlowTest;

TEST_F(Bench, PassesItsOwnChecksAndReportsConsistentFigures) {
  const AppRun bench = runProgram("coppice-bench", {"--size", "48", "--steps", "2", "--json", "summary.json"}, 2);
  ASSERT_EQ(bench.status, 0) << bench.errors;
  EXPECT_THAT(bench.output, HasSubstr("% of copy"));
  EXPECT_EQ(bench.text("/results/2/case"), "stencil");
  EXPECT_GT(bench.number("/results/4/share_of_read"), 0);
  EXPECT_EQ(bench.text("/results/0/case"), "periodic");
  EXPECT_EQ(bench.text("/results/1/case"), "tunnel");
  EXPECT_GT(bench.number("/results/0/bytes_per_cell"), 81);
  EXPECT_NEAR(bench.number("/results/1/glups") * 80 / bench.number("/copy_gigabytes_per_second"),
              bench.number("/results/1/share_of_copy"), 1e-12);
}

TEST_F(Bench, ScoresSixteenBitsHoweverFewStepsAreTimed) {
  const AppRun bench = runProgram("coppice-bench", {"--case", "periodic", "d3q19", "--precision", "fp16", "--size",
                                                    "64", "--steps", "1", "--json", "summary.json"});
  ASSERT_EQ(bench.status, 0) << bench.errors;
  EXPECT_EQ(bench.number("/results/0/bytes_moved_per_cell"), 2 * 10 * 2);
  EXPECT_EQ(bench.number("/results/1/bytes_moved_per_cell"), 2 * 19 * 2);
}

TEST_F(Bench, CountsTheBytesThatCross) {
  const AppRun bench = runProgram(
      "coppice-bench",
      {"--case", "exchange", "periodic", "d3q19", "--size", "32", "--block", "16", "--json", "summary.json"}, 2);
  ASSERT_EQ(bench.status, 0) << bench.errors;
  // Each rank has four blocks, with two faces each towards the other rank. Moments also fill the edges round them.
  EXPECT_EQ(bench.number("/results/0/bytes_sent_per_step"), 8 * 18 * 18 * 10 * sizeof(float));
  EXPECT_EQ(bench.number("/results/1/bytes_sent_per_step"), 8 * 18 * 18 * 10 * sizeof(float));
  EXPECT_EQ(bench.number("/results/2/bytes_sent_per_step"), 8 * 16 * 16 * 5 * sizeof(float));
  EXPECT_EQ(bench.number("/results/2/messages_per_step"), 1);
  EXPECT_GT(bench.number("/results/0/pack_seconds"), 0);
}

TEST_F(Bench, RefusesBadOptionsByName) {
  for (const Arguments& arguments :
       {Arguments{"--size", "3"}, {"--case", "cavity"}, {"--precision", "fp8"}, {"--sise"}}) {
    const AppRun bench = runProgram("coppice-bench", arguments);
    EXPECT_EQ(bench.status, 2);
    EXPECT_THAT(bench.errors, HasSubstr(arguments.front()));
  }
}

}  // namespace
}  // namespace coppice::test
