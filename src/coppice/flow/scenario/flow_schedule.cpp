#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "coppice/app/platform/restart.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/estimates/wind.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/flow/scenario/faces.hpp"
#include "coppice/flow/scenario/flow_case_reader.hpp"
#include "coppice/flow/scenario/inflow_turbulence.hpp"
#include "coppice/flow/scenario/method.hpp"
#include "coppice/flow/scenario/time_step.hpp"
#include "coppice/flow/scenario/turbulence.hpp"
#include "coppice/flow/scenario/wall_models.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// What [run] says.
struct RunLength {
  std::int64_t steps = 0;
  double rampTime = 0;
  std::int64_t averageFromStep = 0;
  std::int64_t coarseSteps = 0;
};

/// Statistics go on from the checkpoint, unless they are to start after it.
std::int64_t continuedAveraging(const Setting& key, const detail::Restart& restart, const RunLength& asked,
                                double timeStep) {
  const auto timeAt = [timeStep](std::int64_t step) { return static_cast<double>(step) * timeStep; };
  const std::int64_t now = restart.position().step;
  const std::vector<double> stored = restart.values("average_from_step").value_or(std::vector<double>());
  if (stored.empty() || asked.averageFromStep > now) return asked.averageFromStep;
  const std::int64_t earlier = std::llround(stored.front());
  if (earlier == asked.averageFromStep) return earlier;
  if (key.value().line != detail::Value::computed && asked.averageFromStep < asked.steps) {
    key.refuse(fmt::format("must be {} s, as before the restart, or lie after the checkpoint at {} s", timeAt(earlier),
                           timeAt(now)));
  }
  const std::int64_t first = std::min(earlier, now + 1);
  key.replace(timeAt(first));
  return first;
}

double usualAverageFrom(const Setting& scenario, const FlowSetup& setup, double end) {
  if (!setup.tunnel) return end / 2;
  const double passage = setup.tunnel->passageTime;
  const Setting coarse = scenario["tunnel"]["coarse_time"];
  if (coarse.exists() && coarse.nonNegative() > 0)
    return coarse.number() + std::clamp((end - coarse.number()) / 4, 0.0, Passages::beforeAverages * passage);
  return std::min((Passages::coarse + Passages::beforeAverages) * passage, end / 2);
}

/// A tunnel's run starts without its finest level, if the bodies lie on that.
std::int64_t readCoarseSteps(const Setting& scenario, const FlowSetup& setup, double timeStep,
                             std::int64_t averageFrom) {
  if (!setup.tunnel) return 0;
  const Setting key = scenario["tunnel"]["coarse_time"];
  const bool isPossible = setup.resolvingLevel == setup.refine.finestLevel && setup.resolvingLevel >= 2 &&
                          !setup.refine.adapts() && setup.openings.empty();
  const bool isWanted = isPossible && !scenario["fluid"]["start_from"].exists();
  const double share = Passages::coarse / (Passages::coarse + Passages::beforeAverages);
  const double usual = std::min(Passages::coarse * setup.tunnel->passageTime,
                                std::floor(share * static_cast<double>(averageFrom)) * timeStep);
  const double steps = detail::stepsUntil(key.orElse(isWanted ? usual : 0.0).nonNegative(), timeStep);
  if (steps > 0 && !isPossible)
    key.refuse("must be 0, unless the bodies lie on the finest of three or more fixed levels, with no openings");
  if (steps > 0 && steps >= static_cast<double>(averageFrom))
    key.refuse(R"(must end before "run.average_from" and before the run does)");
  return std::llround(steps);
}

RunLength readRunLength(const detail::Invocation& invocation, const FlowSetup& setup, double timeStep) {
  const Setting run = invocation.scenario["run"];
  const Log& log = invocation.log;
  const std::int64_t steps = detail::readStepCount(run, timeStep);
  const double end = static_cast<double>(steps) * timeStep;
  const double ramp = run["ramp"].orElse(defaultRampSteps(setup) * timeStep).nonNegative();
  if (ramp > end) {
    log.warning(run["ramp"].about(
        fmt::format("is {:.3g} s, and the run ends at {:.3g} s, before the faces reach their values", ramp, end)));
  }
  const Setting averageFrom = run["average_from"].orElse(usualAverageFrom(invocation.scenario, setup, end));
  const double firstStep = detail::stepsUntil(averageFrom.nonNegative(), timeStep);
  if (firstStep > static_cast<double>(steps)) {
    log.warning(averageFrom.about("lies after the end of the run, so the statistics are those of the last step"));
  }
  RunLength length{steps, ramp, std::llround(std::min(firstStep, static_cast<double>(steps)))};
  if (invocation.restart)
    length.averageFromStep = continuedAveraging(averageFrom, *invocation.restart, length, timeStep);
  length.coarseSteps = readCoarseSteps(invocation.scenario, setup, timeStep, length.averageFromStep);
  return length;
}

/// The statistics go on along the direction that they began with. A checkpoint that names none took x.
Wind chooseWind(const detail::Invocation& invocation, const FlowSetup& setup, double duration) {
  if (setup.tunnel) return setup.tunnel->wind;
  const Wind found = findWind(setup, duration);
  if (!invocation.restart) return found;
  const std::vector<double> stored = invocation.restart->values("run.wind").value_or(std::vector<double>());
  return {stored.size() == 3 ? Point{stored[0], stored[1], stored[2]} : Wind().direction, found.speed};
}

/// With the time step, and the collision that suits the speeds.
ScheduledFlow onLattice(const detail::Invocation& invocation, const FlowSetup& setup, const Attempt& attempt) {
  const Units units = chooseUnits(invocation, attempt, setup);
  const std::optional<Scheme> gentler = gentlerScheme(invocation, attempt, setup, units);
  ScheduledFlow flow{setup, units};
  if (gentler) flow.problem = withScheme(std::move(flow.problem), *gentler);
  flow.problem.timeStep = units.timeStep;
  flow.problem.expectedSpeed = setup.hasVoxels() ? 0 : units.referenceVelocity;
  flow.hasSturdierMethod = gentler && !attempt.isFinal();
  return flow;
}

ScheduledFlow withRun(ScheduledFlow flow, const Turbulence& turbulence, const RunLength& length) {
  flow.problem.smagorinskyConstant = turbulence.smagorinskyConstant;
  flow.problem.subgridModel = turbulence.model;
  flow.problem.outflowViscosity = turbulence.outflowViscosity;
  flow.problem.rampTime = length.rampTime;
  flow.hasSturdierMethod |= turbulence.hasSturdierChoice;
  flow.steps = length.steps;
  flow.averageFromStep = length.averageFromStep;
  flow.coarseSteps = length.coarseSteps;
  return flow;
}

/// With what only the values over the whole run can tell.
ScheduledFlow settled(ScheduledFlow flow, const detail::Invocation& invocation) {
  const Setting& scenario = invocation.scenario;
  const double duration = flow.timeAt(flow.steps);
  flow.problem.faces = settleFaces(scenario["boundary"], flow, duration, invocation.log);
  flow.problem.precision = choosePrecision(scenario["method"], flow, invocation.log);
  flow.wind = chooseWind(invocation, flow, duration);
  flow.bodies = measureBodies(flow, flow.wind, flow.units);
  flow.problem = withWallModels(flow, invocation.log);
  flow.heat.difference = chooseTemperatureDifference(scenario["temperature"], flow, duration);
  return flow;
}

/// A restart that has lost the file of an initial field can only go on.
ScheduledFlow withoutInitialState(ScheduledFlow flow, const detail::Invocation& invocation) {
  const Setting pressure = invocation.scenario["fluid"]["pressure"];
  if (invocation.scenario.lacksInitialState() && pressure.isStoredField() &&
      flow.timeAt(invocation.restart->position().step) < flow.problem.rampTime)
    pressure.refuse("cannot be read any more, and the checkpoint lies within the ramp, which starts from it");
  flow.units.mayShortenStep = false;
  flow.hasSturdierMethod = false;
  return flow;
}

}  // namespace

ScheduledFlow scheduleFlow(const detail::Invocation& invocation, const FlowSetup& setup, const Attempt& attempt) {
  const ScheduledFlow lattice = onLattice(invocation, setup, attempt);
  const Turbulence turbulence = readTurbulence(invocation, attempt, lattice);
  const RunLength length = readRunLength(invocation, setup, lattice.units.timeStep);
  ScheduledFlow flow = settled(withRun(lattice, turbulence, length), invocation);
  if (setup.lacksInitialState) flow = withoutInitialState(std::move(flow), invocation);
  checkCompression(invocation.scenario, flow, invocation.log);
  // Last, as the estimates are those of the mean flow.
  flow.problem.faces = withInflowTurbulence(flow, invocation.log);
  return flow;
}

}  // namespace coppice::flow
