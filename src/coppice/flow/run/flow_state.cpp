#include "coppice/flow/run/flow_state.hpp"

#include <fmt/format.h>

#include <utility>

#include "coppice/app/platform/block_budget.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/flow/results/seepage.hpp"

namespace coppice::flow {
namespace {

bool startsCoarse(const detail::Invocation& invocation, const FlowCase& flowCase) {
  return flowCase.coarseSteps > 0 &&
         (!invocation.restart || invocation.restart->position().step <= flowCase.coarseSteps);
}

lbm::FlowPlan withoutFinestLevel(lbm::FlowProblem problem, const Forest& whole) {
  const int finest = problem.refinement.finestLevel();
  for (RefinedRegion& region : problem.refinement.regions) region.level = std::min(region.level, finest - 1);
  return lbm::planFlow(problem, whole.communicator(), whole.blockCells());
}

}  // namespace

FlowState::FlowState(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& wholePlan)
    : plan(startsCoarse(invocation, flowCase) ? withoutFinestLevel(flowCase.problem, wholePlan.forest) : wholePlan),
      flow(flowCase.problem, plan.forest, invocation.resources.device),
      own(invocation, flowCase, flow),
      steady(flow, flowCase),
      stepWatch(flow, flowCase),
      forces(flowCase),
      invocation_(&invocation),
      case_(&flowCase),
      regridSteps_(flowCase.refine.everySteps),
      averageFromStep_(flowCase.averageFromStep) {
  if (!flowCase.steady && isDrivenThrough(flowCase)) meanVelocities.emplace();
  if (startsCoarse(invocation, flowCase)) afterCoarseStart_ = wholePlan;
  if (invocation.restart) return;
  if (regridSteps_ > 0) adapt();
  warnOfBodiesAcrossLevels();
}

void FlowState::restore() {
  const detail::Restart& restart = *invocation_->restart;
  // A checkpoint holds the count only if the forest changes.
  cellUpdates = static_cast<double>(plan.updatedCells) * static_cast<double>(restart.position().step);
  restart.restore(registry());
  own.followFlow();
  if (std::exchange(averageFromStep_, case_->averageFromStep) == case_->averageFromStep) return;
  forces.clear();
  flow.clearAverages();
}

void FlowState::warnOfBodiesAcrossLevels() {
  for (const int body : flow.bodiesAcrossLevels()) {
    if (!bodiesWarnedOf_.insert(body).second) continue;
    invocation_->log.warning(fmt::format(
        R"(the body {} crosses the border of two levels. Its force is less exact there, and a part thinner than a cell )"
        R"(leaks; a [[refine]] entry with "near" keeps it on one level)",
        detail::inQuotes(case_->bodies[body].name)));
  }
}

void FlowState::adapt() {
  if (afterCoarseStart_) flow.regrid(afterCoarseStart_->forest);
  lbm::Regridding done = afterCoarseStart_ ? lbm::Regridding{std::exchange(afterCoarseStart_, {})} : flow.adapt();
  if (done.plan) plan = std::move(*done.plan);
  own.followFlow();
  warnOfBodiesAcrossLevels();
  if (done.refusedSplits > 0 && !std::exchange(hasSpentBudget_, true)) {
    detail::warnOfSpentBudget(*invocation_, flow.stepCount());
  }
}

void FlowState::step() {
  own.step();
  cellUpdates += static_cast<double>(plan.updatedCells);
}

std::string FlowState::digest() {
  own.restrictLevels();
  const StateRegistry all = registry();
  const auto counts = [&](const std::string& name) { return !all.isRecord(name) && !name.starts_with("average_"); };
  StateRegistry hashed(plan.forest);
  for (const CellData& data : all.cellData()) {
    if (counts(data.name)) hashed.add(data);
  }
  for (const detail::ListedData& data : all.listedData()) {
    if (counts(data.name)) hashed.add(data);
  }
  for (const StateRegistry::Values& entry : all.values()) {
    if (counts(entry.name)) hashed.add(entry.name, entry.read);
  }
  return hashed.digest();
}

StateRegistry FlowState::registry() {
  StateRegistry state(plan.forest);
  registerState(state);
  own.readings().registerState(state);
  return state;
}

void FlowState::registerState(StateRegistry& state) {
  constexpr auto record = StateRegistry::Role::record;
  // A body's file may have changed under the same name.
  state.add(
      "body_cells", [this] { return std::vector<double>(plan.bodyCells.begin(), plan.bodyCells.end()); }, {}, record);
  flow.registerState(state);
  own.registerState(state);
  steady.registerState(state);
  if (case_->units.mayShortenStep) stepWatch.registerState(state);
  forces.registerState(state);
  if (meanVelocities) meanVelocities->registerState(state);
  state.addNumber("initial_mass", initialMass, record);
  state.addNumber("average_from_step", averageFromStep_, record);
  if (regridSteps_ > 0 || case_->coarseSteps > 0) state.addNumber("cell_updates", cellUpdates, record);
}

}  // namespace coppice::flow
