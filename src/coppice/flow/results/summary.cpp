#include "coppice/flow/results/summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coppice/app/run/divergence.hpp"
#include "coppice/app/run/run_description.hpp"
#include "coppice/flow/results/description.hpp"
#include "coppice/flow/results/force_summary.hpp"
#include "coppice/flow/results/heated_walls.hpp"

namespace coppice::flow {
namespace {

using detail::Value;

void summarizeHeat(const FlowCase& flowCase, const lbm::HeatFlows& flows, Value& summary) {
  Value nusselt = Value::table();
  Value watts = Value::table();
  for (const HeatedWall& wall : heatedWalls(flowCase, flows)) {
    if (wall.nusselt) nusselt.set(wall.name, *wall.nusselt);
    watts.set(wall.name, wall.flow * flowCase.heat.capacityPerVolume / flowCase.domain.depth());
  }
  summary.set("mean_temperature", flows.meanTemperature);
  summary.set("nusselt", nusselt);
  if (flowCase.heat.capacityPerVolume > 0) summary.set("heat_flow", watts);
}

Value summarizeScalar(const FlowCase& flowCase, const std::string& name, const lbm::HeatFlows& flows) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const double depth = flowCase.domain.depth();
  Value walls = Value::table();
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = problem.faces.at(index);
    const bool closed = face.type == lbm::FaceType::wall || face.type == lbm::FaceType::slip;
    if (closed && face.scalars.contains(name)) walls.set(detail::faceKeys.at(index), flows.faces.at(index) / depth);
  }
  for (std::size_t index = 0; index < problem.bodies.size(); ++index) {
    if (problem.bodies[index].scalars.contains(name))
      walls.set(flowCase.bodies[index].name, flows.bodies.at(index) / depth);
  }
  return Value::table({{"total", flows.total / depth}, {"mean", flows.meanTemperature}, {"wall_flow", walls}});
}

Value summarizeOpenings(const FlowCase& flowCase, const FinalState& state) {
  Value openings = Value::table();
  for (std::size_t index = 0; index < state.openings.size(); ++index) {
    const lbm::OpeningState& opening = state.openings[index];
    openings.set(flowCase.openings[index].name,
                 Value::table({{"flow", opening.flow / flowCase.domain.depth()}, {"pressure", opening.pressure}}));
  }
  return openings;
}

}  // namespace

std::vector<lbm::HeatFlows> scalarFlows(const lbm::FlowProblem& problem, lbm::Flow& flow) {
  std::vector<lbm::HeatFlows> flows;
  flows.reserve(problem.scalars.size());
  for (const lbm::Scalar& scalar : problem.scalars) flows.push_back(flow.scalarFlows(scalar.name));
  return flows;
}

Value summarize(const FlowCase& flowCase, const lbm::FlowPlan& plan, const FinalState& state,
                const ForceRecord& forces) {
  const detail::Domain& domain = flowCase.domain;
  const std::int64_t cells = detail::leafCellCount(plan.forest);
  Value summary = Value::table({{"time", flowCase.timeAt(state.step)},
                                {"cells", cells},
                                {"fluid_cells", plan.fluidCells},
                                {"cell_updates", std::int64_t{std::llround(state.cellUpdates)}},
                                {"bytes_per_cell", static_cast<double>(state.bytes) / static_cast<double>(cells)},
                                {"mass", state.totals.mass / domain.depth()},
                                {"kinetic_energy", state.totals.kineticEnergy / domain.depth()},
                                {"mean_velocity", Value::vector(state.totals.meanVelocity)},
                                {"digest", state.digest}});
  if (flowCase.refine.refines()) summary.set("levels", detail::summarizeLevels(domain, levelsOf(plan)));
  if (const auto& divergence = state.divergence) {
    summary.set("divergence", detail::divergenceSummary(domain, divergence->step, divergence->cell));
  }
  if (state.converged) summary.set("converged", *state.converged);
  if (state.seepage) summarizeSeepage(*state.seepage, summary);
  if (state.heat) summarizeHeat(flowCase, *state.heat, summary);
  if (!state.scalars.empty()) {
    Value& scalars = summary.set("scalars", Value::table());
    for (std::size_t index = 0; index < state.scalars.size(); ++index) {
      const std::string& name = flowCase.problem.scalars[index].name;
      scalars.set(name, summarizeScalar(flowCase, name, state.scalars[index]));
    }
  }
  if (flowCase.problem.rheology && flowCase.problem.rheology->yieldStress > 0) {
    summary.set("unyielded_share",
                state.totals.unyieldedVolume / (plan.fluidVolume * std::pow(domain.grid.spacing, 3)));
  }
  if (!state.openings.empty()) summary.set("openings", summarizeOpenings(flowCase, state));
  summarizeForces(flowCase, plan, state, forces, summary);
  return summary;
}

void announceResults(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log) {
  announceForces(flowCase, state, forces, log);
  for (std::size_t index = 0; index < state.openings.size(); ++index) {
    log.info(fmt::format("flow in at {}: {:.4g} {}, at {:.7g} Pa", flowCase.openings[index].name,
                         state.openings[index].flow / flowCase.domain.depth(),
                         flowCase.domain.dimensions == 2 ? "m²/s" : "m³/s", state.openings[index].pressure));
  }
  for (const HeatedWall& wall : state.heat ? heatedWalls(flowCase, *state.heat) : std::vector<HeatedWall>{}) {
    if (wall.nusselt && std::isfinite(*wall.nusselt))
      log.info(fmt::format("Nusselt number of {}: {:.5g}", wall.name, *wall.nusselt));
  }
  if (state.seepage) announceSeepage(flowCase, *state.seepage, state.converged.value_or(true), log);
}

}  // namespace coppice::flow
