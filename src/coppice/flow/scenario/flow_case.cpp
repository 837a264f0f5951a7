#include "coppice/flow/scenario/flow_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/run/restart.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/results/field_output.hpp"
#include "coppice/flow/scenario/faces.hpp"
#include "coppice/flow/scenario/method.hpp"
#include "coppice/flow/scenario/refinement.hpp"
#include "coppice/flow/scenario/turbulence.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

/// Before any value is read, so that a slip in a key is never reported as something that follows from it.
void checkKeys(const Setting& scenario) {
  scenario.allowOnly({"parameters", "table", "domain", "fluid", "temperature", "method", "boundary", "body", "opening",
                      "refine", "probe", "picture", "extract", "run", "output"});
  scenario["fluid"].allowOnly({"viscosity", "density", "acceleration", "velocity", "pressure"});
  scenario["method"].allowOnly({"reference_velocity", "lattice_velocity", "relaxation_time", "time_step", "collision",
                                "lattice", "precision", "turbulence", "smagorinsky_constant", "walls", "magic_number",
                                "storage", "reduced_pressure"});
  scenario["run"].allowOnly({"time", "steps", "steady", "steady_window", "ramp", "average_from", "wall_minutes"});
  detail::checkOutputKeys(scenario["output"], {"surface"});
}

void readFluidState(const Setting& fluid, int dimensions, lbm::FlowProblem& problem) {
  const Value zero = Value::vector(Cell{}, dimensions);
  problem.viscosity = fluid["viscosity"].positive();
  problem.acceleration = fluid["acceleration"].orElse(zero).point(dimensions);
  problem.initialVelocity = fluid["velocity"].orElse(zero).vectorFormula(dimensions);
  problem.initialPressure = fluid["pressure"].orElse(0).formula();
}

std::optional<SteadyTest> readSteadyTest(const Setting& run, const detail::Domain& domain) {
  if (run["steady"].exists()) {
    // Even, so that a flicker from step to step does not count as a change.
    const std::int64_t window = 100 * std::clamp<std::int64_t>(std::llround(soundCrossingSteps(domain) / 100), 1, 10);
    return SteadyTest{run["steady"].positive(), run["steady_window"].orElse(window).integer(1, detail::maxSteps)};
  }
  if (run["steady_window"].exists()) run["steady_window"].refuse(R"(has no effect without "run.steady")");
  return std::nullopt;
}

void readRun(const Setting& run, const Log& log, FlowCase& flowCase) {
  lbm::FlowProblem& problem = flowCase.problem;
  flowCase.steps = detail::readStepCount(run, problem.timeStep);
  const double end = flowCase.timeAt(flowCase.steps);

  problem.rampTime = run["ramp"].orElse(defaultRamp(flowCase)).nonNegative();
  if (problem.rampTime > end) {
    log.warning(run["ramp"].about(fmt::format(
        "is {:.3g} s, and the run ends at {:.3g} s, before the faces reach their values", problem.rampTime, end)));
  }

  const Setting averageFrom = run["average_from"].orElse(end / 2);
  const double firstStep = detail::stepsUntil(averageFrom.nonNegative(), problem.timeStep);
  if (firstStep > static_cast<double>(flowCase.steps)) {
    log.warning(averageFrom.about("lies after the end of the run, so the statistics are those of the last step"));
  }
  flowCase.averageFromStep = std::llround(std::min(firstStep, static_cast<double>(flowCase.steps)));
}

/// Statistics go on from the checkpoint, unless they are to start after it.
void continueAveraging(const Setting& key, const detail::Restart& restart, FlowCase& flowCase) {
  const std::vector<double> stored = restart.values("average_from_step").value_or(std::vector<double>());
  if (stored.empty() || flowCase.averageFromStep > restart.position().step) return;
  const std::int64_t earlier = std::llround(stored.front());
  if (earlier == flowCase.averageFromStep) return;
  const bool started = earlier <= restart.position().step;
  if (key.value().line != Value::computed && flowCase.averageFromStep < flowCase.steps) {
    key.refuse(fmt::format("must be {} s, as before the restart, or lie after the checkpoint at {} s",
                           flowCase.timeAt(earlier), flowCase.timeAt(restart.position().step)));
  }
  flowCase.averageFromStep = started ? earlier : std::min(earlier, restart.position().step + 1);
  key.replace(flowCase.timeAt(flowCase.averageFromStep));
}

/// The statistics go on along the direction that they began with. A checkpoint that names none took x.
void continueWind(const detail::Restart& restart, FlowCase& flowCase) {
  const std::vector<double> stored = restart.values("run.wind").value_or(std::vector<double>());
  flowCase.wind.direction = stored.size() == 3 ? Point{stored[0], stored[1], stored[2]} : Wind().direction;
}

void readResults(const Setting& scenario, FlowCase& flowCase) {
  const Setting output = scenario["output"];
  const double timeStep = flowCase.problem.timeStep;
  detail::FieldChoice choice{.offered = fieldNames(), .byDefault = {"velocity", "pressure"}};
  if (flowCase.problem.heat) choice.byDefault.emplace_back("temperature");
  flowCase.output = detail::readOutput(output, choice, flowCase.steps, timeStep);
  const detail::Words& fields = flowCase.output.fields;
  if (!flowCase.problem.heat && std::ranges::count(fields, "temperature") > 0) {
    output["fields"].refuse(R"(holds "temperature", which needs a [temperature] section)");
  }
  const bool hasSurface = !std::ranges::all_of(flowCase.bodies, &BodyReference::isVoxels);
  flowCase.writesSurface = output["surface"].orElse(hasSurface && !fields.empty()).flag() && hasSurface;
  flowCase.probes = detail::readProbes(scenario["probe"], flowCase.domain, timeStep, {"average"});
  flowCase.views = detail::readViews(scenario, flowCase.domain, viewOffer(flowCase, choice.byDefault), timeStep);
  const auto isAverage = [](const std::string& name) { return name.starts_with("average"); };
  flowCase.keepsAverages = std::ranges::count_if(flowCase.probes, givesAverages) > 0 ||
                           std::ranges::any_of(fields, isAverage) ||
                           std::ranges::any_of(flowCase.views.fields(), isAverage);
}

double leastBytesPerCell(lbm::FlowProblem problem) {
  if (!problem.usesPopulations() && problem.storage == lbm::Storage::automatic) problem.storage = lbm::Storage::compact;
  return lbm::bytesPerCell(problem);
}

}  // namespace

bool givesAverages(const detail::ProbeSettings& probe) { return probe.entry["average"].orElse(false).flag(); }

FlowCase readFlowCase(const detail::Invocation& invocation) {
  const Setting& scenario = invocation.scenario;
  const Log& log = invocation.log;
  checkKeys(scenario);
  scenario["table"].defineTables();
  FlowCase flowCase;
  const detail::Domain& domain = flowCase.domain;
  lbm::FlowProblem& problem = flowCase.problem;
  problem.density = scenario["fluid"]["density"].orElse(1.0).positive();
  readHeat(scenario["temperature"], flowCase);
  const FramingBody framing = readFramedDomain(scenario, log, flowCase);
  problem.grid = domain.grid;
  problem.periodic = domain.periodic;
  readFluidState(scenario["fluid"], domain.dimensions, problem);
  readScheme(scenario["method"], hasVoxelBody(scenario["body"]), flowCase);
  readFaces(scenario["boundary"], flowCase);
  flowCase.steady = readSteadyTest(scenario["run"], domain);
  // Before anything that takes time in proportion to the grid.
  detail::requireGridFits(invocation, domain, leastBytesPerCell(problem));
  readBodies(scenario["body"], framing, log, flowCase);
  readRefinement(scenario["refine"], flowCase);
  if (flowCase.refine.refines() && problem.storage == lbm::Storage::compact)
    scenario["method"]["storage"].refuse(R"(= "compact" needs a uniform grid, with no [[refine]])");
  readOpenings(scenario["opening"], log, flowCase);
  settleHeat(scenario["temperature"], flowCase);
  flowCase.pores = estimatePores(flowCase);
  flowCase.narrows = findNarrows(flowCase);
  return flowCase;
}

void scheduleFlowCase(const detail::Invocation& invocation, const Attempt& attempt, FlowCase& flowCase) {
  const Setting& scenario = invocation.scenario;
  const Log& log = invocation.log;
  lbm::FlowProblem& problem = flowCase.problem;
  flowCase.units = chooseUnits(invocation, attempt, flowCase);
  problem.timeStep = flowCase.units.timeStep;
  settleCollision(invocation, attempt, flowCase);
  readTurbulence(invocation, attempt, flowCase);
  readRun(scenario["run"], log, flowCase);
  if (invocation.restart) continueAveraging(scenario["run"]["average_from"], *invocation.restart, flowCase);
  settleFaces(scenario["boundary"], log, flowCase);
  choosePrecision(scenario["method"], log, flowCase);
  flowCase.wind = findWind(flowCase);
  if (invocation.restart) continueWind(*invocation.restart, flowCase);
  measureBodies(flowCase);
  referBodiesToWind(flowCase);
  chooseTemperatureDifference(scenario["temperature"], flowCase);
  checkCompression(scenario, flowCase, log);
  readResults(scenario, flowCase);
  flowCase.checkpoints = detail::readCheckpointSettings(
      scenario, {"run.steady", "run.steady_window", "run.average_from", "method.storage"});
  scenario.refuseUnknownKeys();
  if (invocation.restart) invocation.restart->requireContinuedBy(scenario, flowCase.checkpoints, flowCase.steps);
}

}  // namespace coppice::flow
