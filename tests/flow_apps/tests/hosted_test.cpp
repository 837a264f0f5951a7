#include <cmath>

#include "continued_test.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;

const std::string plane = R"toml(
[domain]
max = [48, 32]
spacing = 1
periodic = ["x", "y"]
block = [16, 16]
[[probe]]
name = "point"
points = [[30, 20]]
[run]
steps = 6
)toml";

class Hosted : public ContinuedTest {
 protected:
  Hosted() : ContinuedTest("sample-hosted") {}
};

TEST_F(Hosted, AFlowRestartsWithItsAppOnAnyForest) {
  for (const std::string host : {"flow", "planned_flow"}) {
    const auto [whole, rest] = expectContinued(plane, {"app.host=\"" + host + "\""}, 25, 60);
    EXPECT_GT(whole.number("/speed"), 1e-3) << host;
    EXPECT_EQ(rest.number("/speed"), whole.number("/speed")) << host;
  }
}

TEST_F(Hosted, ACheckCountsTheFlowWithoutMakingIt) {
  const AppRun checked =
      run(plane, {"--check", "--set", "domain.max=[2048, 2048]", "--set", "domain.block=[256, 256]"});
  ASSERT_EQ(checked.status, 0) << checked.errors;
  const std::string label = "memory per rank: ";
  // Two copies of a double and of ten moments in each of 2²² cells.
  EXPECT_GE(std::stod(checked.output.substr(checked.output.find(label) + label.size())), 4 * (16 + 80));
}

TEST_F(Hosted, AMethodOfOnesOwnGetsAllResults) {
  const auto [whole, rest] = expectContinued(plane, {"app.host=\"method\""}, 2, 6);
  const double exact = 1 - std::ldexp(1, -6);
  EXPECT_EQ(rest.number("/least"), exact);
  const Columns history = rest.columns("history.csv");
  EXPECT_EQ(history.at("most").back(), exact);
  EXPECT_EQ(history.at("clock"), history.at("time"));
  EXPECT_DOUBLE_EQ(rest.columns("probe_point.csv").at("share").back(), exact);
  EXPECT_THAT(whole.file("fields.pvd"), HasSubstr("DataSet"));
  EXPECT_NE(whole.file("preview.png"), "");
}

}  // namespace
}  // namespace coppice::test
