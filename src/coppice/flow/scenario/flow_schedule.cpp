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
#include "coppice/flow/scenario/method.hpp"
#include "coppice/flow/scenario/time_step.hpp"
#include "coppice/flow/scenario/turbulence.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// What [run] says.
struct RunLength {
  std::int64_t steps = 0;
  double rampTime = 0;
  std::int64_t averageFromStep = 0;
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
  const Setting averageFrom = run["average_from"].orElse(end / 2);
  const double firstStep = detail::stepsUntil(averageFrom.nonNegative(), timeStep);
  if (firstStep > static_cast<double>(steps)) {
    log.warning(averageFrom.about("lies after the end of the run, so the statistics are those of the last step"));
  }
  const RunLength asked{steps, ramp, std::llround(std::min(firstStep, static_cast<double>(steps)))};
  if (!invocation.restart) return asked;
  return {steps, ramp, continuedAveraging(averageFrom, *invocation.restart, asked, timeStep)};
}

/// The statistics go on along the direction that they began with. A checkpoint that names none took x.
Wind chooseWind(const detail::Invocation& invocation, const FlowSetup& setup, double duration) {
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
  flow.problem.outflowViscosity = turbulence.outflowViscosity;
  flow.problem.rampTime = length.rampTime;
  flow.hasSturdierMethod |= turbulence.hasSturdierChoice;
  flow.steps = length.steps;
  flow.averageFromStep = length.averageFromStep;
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
  return flow;
}

}  // namespace coppice::flow
