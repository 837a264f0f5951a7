#include <algorithm>
#include <cmath>
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/flow/estimates/apparent_viscosity.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/flow/scenario/faces.hpp"
#include "coppice/flow/scenario/flow_case_reader.hpp"
#include "coppice/flow/scenario/fluid.hpp"
#include "coppice/flow/scenario/method.hpp"
#include "coppice/flow/scenario/openings.hpp"
#include "coppice/flow/scenario/refinement.hpp"
#include "coppice/flow/scenario/start.hpp"
#include "coppice/flow/scenario/tunnel.hpp"
#include "coppice/flow/scenario/zones.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// Before any value is read, so that a slip in a key is never reported as something that follows from it.
void checkKeys(const Setting& scenario, bool hasOwnKeys) {
  const detail::Words sections{"parameters", "table",    "domain",  "fluid",   "temperature", "scalar",
                               "method",     "boundary", "body",    "opening", "zone",        "refine",
                               "probe",      "picture",  "extract", "run",     "output",      "tunnel"};
  hasOwnKeys ? scenario.knowKeys(sections) : scenario.allowOnly(sections);
  scenario["fluid"].allowOnly(
      {"viscosity", "rheology", "density", "acceleration", "velocity", "pressure", "start_from"});
  scenario["method"].allowOnly({"reference_velocity", "reference_viscosity", "lattice_velocity", "relaxation_time",
                                "time_step", "collision", "lattice", "precision", "turbulence", "smagorinsky_constant",
                                "walls", "magic_number", "storage", "reduced_pressure"});
  scenario["run"].allowOnly({"time", "steps", "steady", "steady_window", "ramp", "average_from", "wall_minutes"});
  detail::checkOutputKeys(scenario["output"], {"surface"});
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

double leastBytesPerCell(lbm::FlowProblem problem) {
  if (!problem.usesPopulations() && problem.storage == lbm::Storage::automatic) problem.storage = lbm::Storage::compact;
  return lbm::bytesPerCell(problem);
}

lbm::FlowProblem emptyProblem(const detail::Domain& domain, double density, const Fluid& fluid, const Faces& faces,
                              const HeatSettings& heat) {
  return {.grid = domain.grid,
          .periodic = domain.periodic,
          .density = density,
          .viscosity = fluid.viscosity,
          .acceleration = fluid.acceleration,
          .initialVelocity = fluid.initialVelocity,
          .initialPressure = fluid.initialPressure,
          .faces = faces.conditions,
          .heat = heat.heat,
          .rheology = fluid.rheology,
          .scalars = heat.scalars};
}

lbm::FlowProblem withParts(lbm::FlowProblem problem, const Bodies& bodies, const Openings& openings, const Zones& zones,
                           const Levels& levels) {
  problem.bodies = bodies.solids;
  if (!openings.vesselEnds.empty()) problem.bodies.front().openEnds = openings.vesselEnds;
  problem.openings = openings.disks;
  problem.zones = zones.effects;
  problem.refinement = levels.refinement;
  return problem;
}

/// The viscosity that estimates, porous zones and wall laws take for a fluid with a rheology.
double chooseViscosity(const Setting& key, const FlowSetup& setup, double duration) {
  const std::optional<lbm::Rheology>& rheology = setup.problem.rheology;
  if (!rheology && key.exists()) key.refuse(R"(has no effect without "fluid.rheology")");
  if (!rheology) return setup.problem.viscosity;
  if (key.exists()) return key.positive();
  const double shearRate = typicalShearRate(setup, duration);
  const bool hasDarcyTerm = std::ranges::any_of(
      setup.problem.zones, [](const lbm::Zone& zone) { return zone.inversePermeability != Point{}; });
  const bool isPressedThrough = shearRate > 0 && std::isfinite(leastPermeability(setup));
  if (rheology->yieldStress > 0 && hasDarcyTerm && !isPressedThrough) {
    key.refuse(
        "is needed: a zone's permeability knows no yield stress, and the drive does not press all of the flow through "
        "it. Give the viscosity that the fluid has in the zone, or make the zone a body if it holds the fluid back");
  }
  return key.orElse(typicalViscosity(*rheology, shearRate)).positive();
}

/// With what only the whole can tell.
FlowSetup completed(FlowSetup setup, const detail::Invocation& invocation) {
  const Setting& scenario = invocation.scenario;
  setup.problem.heat = settleHeat(scenario["temperature"], setup);
  setup.problem.scalars = settleScalars(scenario["scalar"], setup.problem.scalars, setup.domain.dimensions);
  setup.pores = estimatePores(setup);
  setup.narrows = findNarrows(setup);
  const Setting time = scenario["run"]["time"];
  const double duration = time.exists() ? time.nonNegative() : 0;
  setup.problem.viscosity = chooseViscosity(scenario["method"]["reference_viscosity"], setup, duration);
  setup.brakingRate = brakingRate(setup, duration);
  return withStartOfCheckpoint(std::move(setup), invocation);
}

}  // namespace

FlowSetup readFlowSetup(const detail::Invocation& invocation, bool hasOwnKeys) {
  const Setting& scenario = invocation.scenario;
  const Log& log = invocation.log;
  checkKeys(scenario, hasOwnKeys);
  scenario["table"].defineTables();
  const std::optional<Tunnel> tunnel = readTunnel(invocation);
  const double density = scenario["fluid"]["density"].orElse(1.0).positive();
  const HeatSettings heat = readHeat(scenario, density);
  const Frame frame = readFrame(scenario, tunnel ? tunnel->turn : std::nullopt, log);
  const detail::Domain& domain = frame.domain;
  takeStartFromRun(invocation);
  const Fluid fluid = readFluid(scenario["fluid"], domain.dimensions, density, log);
  const Scheme scheme = readScheme(scenario["method"], domain.dimensions, hasVoxelBody(scenario["body"]));
  const Faces faces = readFaces(scenario["boundary"], domain, heat, hasOwnKeys);
  const std::optional<SteadyTest> steady = readSteadyTest(scenario["run"], domain);
  const lbm::FlowProblem empty = withScheme(emptyProblem(domain, density, fluid, faces, heat), scheme);
  // Before anything that takes time in proportion to the grid.
  detail::requireGridFits(invocation, domain, leastBytesPerCell(empty));
  const Bodies bodies = readBodies(scenario["body"], frame, faces.conditions, heat, log);
  const std::vector<BodyReference> placedZones = placeZones(scenario["zone"], domain, faces.conditions, log);
  const Levels levels = readLevels(scenario["refine"], domain, bodies, placedZones, empty.allScalars());
  if (levels.settings.refines() && scheme.storage == lbm::Storage::compact)
    scenario["method"]["storage"].refuse(R"(= "compact" needs a uniform grid, with no [[refine]])");
  const Openings openings =
      readOpenings(scenario["opening"], {domain, faces.conditions, bodies, levels.settings.finestLevel}, heat, log);
  const Zones zones = readZones(placedZones, fluid.varyingAcceleration,
                                {domain, bodies, levels.settings.finestLevel, density, empty.allScalars()});
  return completed({.domain = domain,
                    .problem = withParts(empty, bodies, openings, zones, levels),
                    .bodies = bodies.references,
                    .openings = openings.references,
                    .zones = zones.references,
                    .faceEntries = faces.entries,
                    .heat = heat.reference,
                    .refine = levels.settings,
                    .resolvingLevel = levels.resolving,
                    .isCollisionOpen = scheme.isCollisionOpen,
                    .steady = steady,
                    .tunnel = tunnel},
                   invocation);
}

}  // namespace coppice::flow
