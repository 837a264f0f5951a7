#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "coppice/app/app.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/flow/results/description.hpp"
#include "coppice/flow/run/layout.hpp"
#include "coppice/flow/run/simulation.hpp"
#include "coppice/flow/scenario/flow_case_reader.hpp"

namespace coppice::flow {
namespace {

std::optional<Retry> runOnce(const detail::Invocation& invocation, const FlowSetup& setup, const Attempt& attempt) {
  const ScheduledFlow scheduled = scheduleFlow(invocation, setup, attempt);
  FlowCase flowCase{scheduled, readFlowOutput(invocation, scheduled)};
  finishReading(invocation, flowCase);
  detail::ResultFolder::check(invocation, ownResults());
  const lbm::FlowPlan plan = layOut(invocation, flowCase);
  describe(invocation, flowCase, plan);
  if (attempt.number == 1) describeSetUp(flowCase, invocation.log);
  return invocation.options.check ? std::nullopt : simulate(invocation, flowCase, plan);
}

/// A run whose defaults prove wrong starts again with better ones.
void runFlow(detail::Invocation invocation) {
  const FlowSetup setup = readFlowSetup(invocation);
  const std::function<void()> forgetDefaults = invocation.scenario.mark();
  Attempt attempt;
  while (const std::optional<Retry> retry = runOnce(invocation, setup, attempt)) {
    invocation.log.info(fmt::format(
        "note: {}, so the run starts again with {}", retry->cause,
        retry->needsSturdierMethod ? "a sturdier method" : fmt::format("a time step of {:.3g} s", retry->timeStep)));
    detail::ResultFolder::discardAttempt(invocation);
    forgetDefaults();
    invocation.restart = nullptr;
    attempt = {.number = attempt.number + 1,
               .longestStep = retry->timeStep,
               .speed = std::max(attempt.speed, retry->speed),
               .isSturdy = attempt.isSturdy || retry->needsSturdierMethod};
  }
}

}  // namespace
}  // namespace coppice::flow

int main(int argc, char** argv) {
  using namespace coppice;
  return runApp(argc, argv, [](const App& app) { flow::runFlow(detail::invocationOf(app)); });
}
