#include "measurement.hpp"

#include <fmt/format.h>

#include <optional>

#include "cases.hpp"
#include "coppice/core/error.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"
#include "reference/comparison.hpp"
#include "reference/plain_flow.hpp"
#include "reference/population_comparison.hpp"
#include "timing.hpp"

namespace coppice::bench {
namespace {

/// The plain loop runs on one thread of each rank, whatever the device.
Measurement measurePlainLoop(std::int64_t size) {
  const lbm::FlowProblem problem = shearWave(size);
  reference::PlainFlow flow(problem, [&](const Cell& cell) {
    const Point u = problem.initialVelocity(problem.grid.center(cell), 0);
    return reference::State{0, u.x, u.y, u.z, u.x * u.x, u.y * u.y, u.z * u.z, u.x * u.y, u.x * u.z, u.y * u.z};
  });
  const double seconds = medianSeconds(Communicator::self(), Device::cpu(), 1, [&] { flow.step(); });
  constexpr double bytes = 2 * sizeof(reference::Populations);
  const double cells = product(problem.grid.cells.as<double>());
  return {"reference", "fp64", size, problem.grid.cells, cells / seconds, 2 * bytes, false, bytes};
}

lbm::Storage storageOf(const Options& options) {
  return options.compact ? lbm::Storage::compact : lbm::Storage::automatic;
}

/// Of a moment, after eight steps. With 16 bits, it is a quantum of the momentum for each.
double toleranceOf(lbm::Precision precision) {
  if (precision == lbm::Precision::fp16) return 8 * 0x1p-16;
  return precision == lbm::Precision::fp32 ? 2e-7 : 1e-14;
}

lbm::FlowProblem flowNamed(const std::string& name, std::int64_t size, const Options& options) {
  if (name == "tunnel") return tunnel(size, options.mesh);
  if (name == "porous") return porousMedium(size);
  if (name == "rheology") return shearWaveWithRheology(size);
  return name == "zone" ? shearWaveWithZone(size) : shearWave(size);
}

void requireRight(bool right, const std::string& name, const std::string& fault) {
  if (!right) throw Error(fmt::format("the {} case has no score: {}", name, fault));
}

}  // namespace

Cube flowCube(std::int64_t blockEdge, const Options& options, const Communicator& ranks, Device device) {
  const std::int64_t size = options.size.value_or(device.isGpu() ? 512 : 192);
  const lbm::FlowProblem cube{.grid = {.cells = {size, size, size}}, .storage = storageOf(options)};
  return {size, blockEdge == 0 ? lbm::defaultBlockCellsFor(cube, device, ranks.size())
                               : Cell{blockEdge, blockEdge, blockEdge}};
}

Measurement measure(const std::string& name, std::int64_t blockEdge, const Options& options, const Communicator& ranks,
                    Device device) {
  if (name == "reference") return measurePlainLoop(options.size.value_or(64));
  const lbm::Precision precision = options.precision.value_or(lbm::Precision::fp32);
  const auto problemOf = [&](std::int64_t size) {
    lbm::FlowProblem problem = flowNamed(name, size, options);
    if (name == "d3q19") {
      problem.collision = lbm::CollisionModel::bgk;
      problem.lattice = lbm::Lattice::d3q19;
    }
    problem.precision = precision;
    problem.storage = storageOf(options);
    return problem;
  };
  const Cube cube = flowCube(blockEdge, options, ranks, device);
  const std::int64_t size = cube.size;
  const Cell block = cube.block;
  Measurement result{name, nameOf(precision), size, block};

  const bool populations = name == "d3q19" || name == "porous";
  const auto compare = populations ? reference::compareWithPlainPopulations : reference::compareWithPlainLoop;
  lbm::FlowProblem small = problemOf(40);
  // The plain loops know no other walls, no zones and only Newtonian fluids.
  small.walls = lbm::WallScheme::halfway;
  small.zones.clear();
  if (small.rheology) small.rheology = lbm::Rheology::powerLaw(small.viscosity, 1);
  const double difference = compare(small, ranks, block, device, 8).moments;
  requireRight(difference < toleranceOf(precision), name, fmt::format("it is {:.2g} off the plain loop", difference));
  result.differenceFromPlainLoop = difference;

  std::optional<lbm::FlowPlan> plan;
  std::optional<lbm::Flow> flow;
  result.setUpSeconds = secondsOf(ranks, device, [&] {
    const lbm::FlowProblem problem = problemOf(size);
    flow.emplace(problem, plan.emplace(lbm::planFlow(problem, ranks, block)).forest, device);
  });
  const Forest& forest = plan.value().forest;
  result.bytesPerCell = static_cast<double>(ranks.allReduce(flow.value().bytes(), std::plus{})) /
                        static_cast<double>(plan.value().updatedCells);
  result.bytesMovedPerCell = (populations ? 2 * 19 : 2 * 10) * lbm::detail::storedNumberBytes(precision);
  result.updatesPerSecond =
      static_cast<double>(plan.value().fluidCells) /
      medianSeconds(ranks, device, options.steps.value_or(device.isGpu() ? 20 : (populations ? 4 : 3)),
                    [&] { flow.value().step(); });
  if (ranks.size() > 1) result.traffic = trafficOfStep(ranks, [&] { flow.value().step(); });

  if (name == "porous") {
    requireRight(isPlausibleSeepage(plan.value(), flow.value()), name,
                 "its flow has diverged or stalled, or a fifth of it is not fluid");
  } else if (name != "tunnel") {
    // Until then the wave has changed too little beside the noise of 16 bits.
    while (precision == lbm::Precision::fp16 && flow.value().stepCount() < 128) flow.value().step();
    const double error = shearWaveError(forest, flow.value());
    requireRight(error < 0.05, name, fmt::format("it is off the exact wave by {:.2g} of its change", error));
    requireRight(name != "zone" || std::abs(zoneLossShare(flow.value()) - 1) < 0.2, name, "its zone has another drag");
  } else {
    requireRight(isPlausibleTunnel(flow.value()), name, "its stream has diverged or stalled, or misses the body");
  }
  return result;
}

}  // namespace coppice::bench
