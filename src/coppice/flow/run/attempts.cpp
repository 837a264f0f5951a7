#include "coppice/flow/run/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/app/results/result_folder.hpp"
#include "coppice/flow/results/description.hpp"
#include "coppice/flow/run/layout.hpp"
#include "coppice/flow/run/simulation.hpp"
#include "coppice/flow/scenario/flow_case_reader.hpp"

namespace coppice::flow {
namespace {

bool exceedsLimit(double timeStep, double limit) { return timeStep > limit * (1 + 1e-9); }

[[noreturn]] void refuseTimeStep(const detail::Setting& method, double timeStep, double limit) {
  const std::string fault =
      fmt::format("gives a time step of {:.3g} s, and this app bears at most {:.3g} s", timeStep, limit);
  method.atMostOneOf({"time_step", "lattice_velocity", "relaxation_time"}).value_or(method).refuse(fault);
}

Outcome runScheduled(const detail::Invocation& invocation, const ScheduledFlow& scheduled, const SetUp& setUp,
                     const OwnNeeds& needs, bool isFirst) {
  std::vector<detail::ViewOffer::Field> ownFields;
  ownFields.reserve(needs.fields.size());
  for (const OwnNeeds::Field& field : needs.fields) ownFields.push_back({field.name, field.options.components});
  FlowCase flowCase{scheduled, readFlowOutput(invocation, scheduled, ownFields)};
  // Else the blocks would show in the values beside a wall.
  flowCase.problem.keepsSolidBlocks = flowCase.problem.keepsSolidBlocks || !ownFields.empty();
  // The last state is the mean of a steady flow.
  flowCase.problem.keepsSurfaceMeans = flowCase.tunnel || (flowCase.writesSurface && !flowCase.steady);
  flowCase.problem.keepsFluctuations = flowCase.keepsFluctuations;
  finishReading(invocation, flowCase);
  detail::ResultFolder::check(invocation, ownResults());
  const lbm::FlowPlan plan = layOut(invocation, flowCase, needs);
  describe(invocation, flowCase, plan);
  if (isFirst) describeSetUp(flowCase, invocation.log);
  return invocation.options.check ? Outcome() : simulate(invocation, flowCase, plan, setUp, needs);
}

}  // namespace

Outcome runFlow(detail::Invocation invocation, const SetUp& setUp) {
  const FlowSetup setup = readFlowSetup(invocation, setUp != nullptr);
  const std::function<void()> forgetDefaults = invocation.scenario.mark();
  // Each start learns only so much of a force that no estimate knows.
  for (Attempt attempt = setUp ? Attempt{.most = 8} : Attempt{};; forgetDefaults()) {
    const ScheduledFlow scheduled = scheduleFlow(invocation, setup, attempt);
    const OwnNeeds needs = OwnPhysics::rehearse(invocation, scheduled, setUp);
    if (exceedsLimit(scheduled.problem.timeStep, needs.longestStep)) {
      if (invocation.restart || attempt.longestStep <= needs.longestStep) {
        refuseTimeStep(invocation.scenario["method"], scheduled.problem.timeStep, needs.longestStep);
      }
      attempt.longestStep = needs.longestStep;
      continue;
    }
    const Outcome outcome = runScheduled(invocation, scheduled, setUp, needs, attempt.number == 1);
    const std::optional<Retry>& retry = outcome.retry;
    if (!retry) return outcome;
    invocation.log.info(fmt::format(
        "note: {}, so the run starts again with {}", retry->cause,
        retry->needsSturdierMethod ? "a sturdier method" : fmt::format("a time step of {:.3g} s", retry->timeStep)));
    detail::ResultFolder::discardAttempt(invocation);
    invocation.restart = nullptr;
    attempt = {.number = attempt.number + 1,
               .longestStep = retry->timeStep,
               .speed = std::max(attempt.speed, retry->speed),
               .isSturdy = attempt.isSturdy || retry->needsSturdierMethod,
               .most = attempt.most};
  }
}

}  // namespace coppice::flow
