#pragma once

#include <string>

#include "runner/app_runner.hpp"

namespace coppice::test {

class ContinuedTest : public AppTest {
 protected:
  using AppTest::AppTest;

  /// Runs so many steps at once, and again with a restart on three ranks after `first` of them. Returns both runs.
  std::pair<AppRun, AppRun> expectContinued(const std::string& scenario, Arguments settings, int first, int steps) {
    settings.insert(settings.end(), {"output.history_every=1e-9", "output.checkpoint=true"});
    const auto until = [&](int end) {
      Arguments all = settings;
      all.push_back("run.steps=" + std::to_string(end));
      return set(all);
    };
    const AppRun whole = runToEnd(scenario, until(steps));
    Arguments restart = until(steps);
    restart.insert(restart.end(), {"--restart", runToEnd(scenario, until(first)).folder});
    const AppRun rest = runToEnd(scenario, restart, 3);
    EXPECT_EQ(rest.text("/digest"), whole.text("/digest"));
    EXPECT_EQ(rest.file("history.csv"), whole.file("history.csv"));
    return {whole, rest};
  }
};

}  // namespace coppice::test
