#include "coppice/flow/run/sampling.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "coppice/app/platform/restart.hpp"

namespace coppice::flow {
namespace {

void scheduleAverages(detail::TimeLoop& loop, const FlowCase& flowCase, FlowState& state) {
  if (!flowCase.keepsAverages && !flowCase.problem.keepsSurfaceMeans) return;
  // Not the last state for its own sake, which would stay in the averages of a run that is continued.
  loop.observe(state.forces.schedule(), [&flowCase, &state](std::int64_t step) {
    if (!state.forces.schedule().isDue(step)) return;
    if (flowCase.keepsAverages) state.flow.addToAverages();
    if (flowCase.problem.keepsSurfaceMeans) state.flow.addToSurfaceMeans();
  });
}

void scheduleTables(detail::RunDriver& run, const ForceRecord& forces, DivergenceWatch& watch) {
  if (std::ranges::none_of(forces.accounts(), [](const Account& account) { return account.velocity > 0; })) return;
  detail::CsvFile& running = run.folder().table("forces.csv", forces.runningColumns());
  detail::CsvFile& all = run.folder().table("coefficients.csv", forces.coefficientColumns());
  run.loop().observe(forces.runningSchedule(), [&](std::int64_t step) {
    watch.checkPast();
    running.append({forces.runningRow(step)});
    all.append({forces.coefficientRow(step)});
  });
}

}  // namespace

void scheduleSampling(detail::RunDriver& run, const FlowCase& flowCase, FlowState& state, DivergenceWatch& watch) {
  detail::TimeLoop& loop = run.loop();
  scheduleAverages(loop, flowCase, state);
  if (flowCase.bodies.empty()) return;
  // The test for the end sees a state before the observers do, and after a restart it sees the checkpoint's again.
  const auto& restart = run.invocation().restart;
  const bool isSampled = restart && state.forces.schedule().isDue(restart->position().step);
  const auto sample =
      [&state, last = std::make_shared<std::int64_t>(isSampled ? restart->position().step : -1)](std::int64_t step) {
        if (std::exchange(*last, step) != step) state.forces.add(state.flow);
      };
  loop.observe(state.forces.schedule(), sample);
  scheduleTables(run, state.forces, watch);
  if (flowCase.coarseSteps > 0)
    loop.observe(state.forces.coarseSchedule(), [&state](std::int64_t) { state.forces.addCoarse(state.flow); });
  if (!flowCase.tunnel || flowCase.steady) return;
  const auto hasSettled = [&state, sample](std::int64_t step) {
    sample(step);
    return state.forces.hasSettled(step);
  };
  loop.stopWhen(state.forces.schedule(), hasSettled, detail::TimeLoop::Ending::settled);
}

}  // namespace coppice::flow
