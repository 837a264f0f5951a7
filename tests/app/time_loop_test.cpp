#include "coppice/app/run/time_loop.hpp"

#include <sstream>

#include "coppice/app/run/progress.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using detail::Progress;
using detail::Schedule;
using ::testing::ElementsAre;

detail::Invocation quietInvocation() {
  return {{.quiet = true}, world(), Log(), {Device::cpu(), 1, world()}, detail::parseScenario("", "a.toml")};
}

std::vector<std::int64_t> observedSteps(std::int64_t steps, const Schedule& schedule, std::int64_t stopFrom = -1) {
  const detail::Invocation invocation = quietInvocation();
  detail::TimeLoop loop(invocation, steps, 1);
  std::int64_t taken = 0;
  std::vector<std::int64_t> seen;
  loop.observe(schedule, [&](std::int64_t step) {
    EXPECT_EQ(step, taken);
    seen.push_back(step);
  });
  if (stopFrom >= 0) loop.stopWhen(Schedule::every(5), [&](std::int64_t step) { return step >= stopFrom; });
  loop.run([&] { ++taken; });
  EXPECT_EQ(loop.ending() == detail::TimeLoop::Ending::steady, stopFrom >= 0);
  return seen;
}

TEST(TimeLoop, ShowsEachDueStateAndTheLastOnce) {
  EXPECT_THAT(observedSteps(10, {}), ElementsAre(10));
  EXPECT_THAT(observedSteps(0, Schedule::every(4)), ElementsAre(0));
  EXPECT_THAT(observedSteps(8, Schedule::every(4)), ElementsAre(0, 4, 8));
  EXPECT_THAT(observedSteps(10, Schedule::every(4, 3)), ElementsAre(3, 7, 10));
  EXPECT_THAT(observedSteps(11, Schedule::every(10.0 / 3)), ElementsAre(0, 3, 7, 10, 11));
  EXPECT_THAT(observedSteps(2, Schedule::every(1e-9)), ElementsAre(0, 1, 2));
  EXPECT_THAT(observedSteps(100, Schedule::every(4), 7), ElementsAre(0, 4, 8, 10));
}

TEST(TimeLoop, CountsStepsWithoutRoundOff) {
  EXPECT_EQ(detail::stepsUntil(0.07, 0.01), 7);
  EXPECT_EQ(detail::stepsUntil(0.071, 0.01), 8);
}

TEST(Progress, GivesPlainLinesInALogAndABarOnATerminal) {
  const auto shown = [](Progress::Style style, bool mayEndEarly = false) {
    std::ostringstream stream;
    Progress progress(stream, style, 1000, 4e6);
    progress.setMayEndEarly(mayEndEarly);
    progress.update(1, 0.01);
    progress.update(250, 10);
    progress.update(251, 10.01);
    return stream.str();
  };
  EXPECT_EQ(shown(Progress::Style::lines), "step 250 of 1000, 100.0 MLUPS, 30 s left\n");
  EXPECT_EQ(shown(Progress::Style::bar), "\r\033[K[#####               ] step 250 of 1000, 100.0 MLUPS, 30 s left");
  EXPECT_EQ(shown(Progress::Style::lines, true), "step 250 of 1000, 100.0 MLUPS, at most 30 s left\n");
  EXPECT_EQ(shown(Progress::Style::none), "");
}

}  // namespace
}  // namespace coppice::test
