#include "coppice/flow/results/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/run/run_description.hpp"
#include "coppice/core/text.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/results/body_checks.hpp"

namespace coppice::flow {
namespace {

std::string reynoldsText(const FlowCase& flowCase) {
  const auto text = [&](double velocity, double length, const std::string& what) {
    return fmt::format("{:.4g} ({:.4g} m/s, {:.4g} m across {})", velocity * length / flowCase.problem.viscosity,
                       velocity, length, what);
  };
  const double reference = flowCase.units.referenceVelocity;
  if (!flowCase.openings.empty()) {
    return text(reference, flowCase.openings.front().diameter, detail::inQuotes(flowCase.openings.front().name));
  }
  if (flowCase.bodies.empty()) {
    return text(reference, widthAcross(flowCase.domain, chiefAxis(flowCase.wind.direction)), "the domain");
  }
  const BodyReference& body = flowCase.bodies.front();
  const double velocity = body.velocity > 0 ? body.velocity : reference;
  if (body.isVoxels() && flowCase.pores.size < body.length) return text(velocity, flowCase.pores.size, "a pore");
  return text(velocity, body.length, detail::inQuotes(body.name));
}

void warn(const detail::Setting& method, const FlowCase& flowCase, const Log& log) {
  constexpr double largestMachNumber = 0.3;
  constexpr double largestRelaxationTime = 3;
  const detail::Setting key = method.oneOf({"lattice_velocity", "relaxation_time", "time_step"});
  if (flowCase.units.machNumber > largestMachNumber) {
    log.warning(key.about(fmt::format(
        "gives a lattice Mach number of {:.2g}; above {} the flow is inaccurate and may diverge, so lower it",
        flowCase.units.machNumber, largestMachNumber)));
  }
  const double relaxationTime = flowCase.relaxationTimeOf(flowCase.refine.finestLevel);
  if (relaxationTime > largestRelaxationTime) {
    log.warning(key.about(fmt::format("gives a relaxation time of {:.3g}{}; far above 1 walls slip, so lower it",
                                      relaxationTime, flowCase.refine.refines() ? " on the finest level" : "")));
  }
}

void describeHeat(const FlowCase& flowCase, const Log& log) {
  const lbm::FlowProblem& problem = flowCase.problem;
  for (const lbm::Scalar& scalar : problem.scalars) {
    if (scalar.diffusivity == 0) continue;
    log.info(fmt::format("Schmidt number of {}: {:.4g}", scalar.name, problem.viscosity / scalar.diffusivity));
  }
  if (!problem.heat) return;
  const lbm::Heat& heat = *problem.heat;
  log.info(fmt::format("Prandtl number: {:.4g}", problem.viscosity / heat.diffusivity));
  const double buoyancy = std::abs(heat.expansion) * magnitude(heat.gravity) * flowCase.heat.difference;
  if (buoyancy == 0) return;
  const double height =
      flowCase.heat.length.value_or(std::abs(dot(flowCase.domain.size(), heat.gravity)) / magnitude(heat.gravity));
  log.info(fmt::format("Rayleigh number: {:.4g} ({:.4g} K over {:.4g} m)",
                       buoyancy * std::pow(height, 3) / (problem.viscosity * heat.diffusivity),
                       flowCase.heat.difference, height));
}

}  // namespace

void describe(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan) {
  const Log& log = invocation.log;
  const lbm::FlowProblem& problem = flowCase.problem;
  detail::describeRun(invocation, flowCase.domain, plan.forest,
                      {.bytes = plan.bytes,
                       .steps = flowCase.steps,
                       .timeStep = problem.timeStep,
                       .aboutCells = fmt::format(", {} of them fluid", plan.fluidCells),
                       .work = plan.work});
  if (flowCase.refine.refines()) detail::describeLevels(invocation, flowCase.domain, flowCase.refine, levelsOf(plan));
  if (problem.rheology) log.info(fmt::format("reference viscosity: {:.4g} m²/s", problem.viscosity));
  log.info("Reynolds number: " + reynoldsText(flowCase));
  log.info(fmt::format("Mach number: {:.3g} on the lattice", flowCase.units.machNumber));
  const int finest = flowCase.refine.finestLevel;
  log.info(fmt::format(
      "relaxation time: {:.8g}{}", problem.relaxationTime(),
      finest > 0 ? fmt::format(", and {:.8g} on level {}", flowCase.relaxationTimeOf(finest), finest) : ""));
  const detail::Setting method = invocation.scenario["method"];
  log.info(fmt::format("method: {} on {} in {}", method["collision"].text(), method["lattice"].text(),
                       method["precision"].text()));
  if (flowCase.tunnel) {
    log.info(fmt::format(
        "tunnel: {}averages from step {} until the drag has settled",
        flowCase.coarseSteps > 0 ? fmt::format("a grid twice as coarse until step {}, and ", flowCase.coarseSteps) : "",
        flowCase.averageFromStep));
  }
  warn(method, flowCase, log);
}

void describeSetUp(const FlowCase& flowCase, const Log& log) {
  describeHeat(flowCase, log);
  describeBodies(flowCase, log);
}

std::vector<detail::LevelUse> levelsOf(const lbm::FlowPlan& plan) {
  std::vector<detail::LevelUse> levels;
  levels.reserve(plan.levels.size());
  for (const lbm::LevelPlan& level : plan.levels) levels.push_back({level.blocks, level.cells, level.bytes});
  return levels;
}

}  // namespace coppice::flow
