#include "coppice/lbm/flow_plan.hpp"

#include <utility>

#include "coppice/core/arithmetic.hpp"
#include "coppice/core/error.hpp"
#include "coppice/lbm/couplings/scalars/scalar_memory.hpp"
#include "coppice/lbm/physics/moments.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"
#include "coppice/lbm/planning/flow_planner.hpp"
#include "coppice/lbm/planning/validation.hpp"

namespace coppice::lbm {

using detail::numberBytes;

FlowPlan planFlow(const FlowProblem& problem, const Communicator& communicator, const Cell& blockCells,
                  const SplitRule& start) {
  detail::validate(problem);
  detail::FlowPlanner planner(problem, communicator, blockCells);
  detail::Octrees trees = planner.fixedTrees();
  if (start && !trees.splitWhere(start, Forest::maxBlocks))
    throw UsageError("the forest to start from has too many blocks");
  return planner.plan(std::move(trees));
}

double bytesPerAdaptiveBlock(const FlowProblem& problem, const Cell& blockCells) {
  // While a level moves, it has its old state, its new one, and at worst each again in messages. Between regriddings
  // that leaves two copies or more for walls, faces and the coupling of levels.
  Cell slot = componentMin(blockCells, problem.grid.cells);
  slot.x = detail::roundUp(slot.x, 8);
  // Scalars are on both forests, and their state is in messages too.
  const GhostLayers ghosts = detail::scalarGhostLayers(problem.grid.cells);
  return product(slot.as<double>()) * (4 * detail::stateBytes(problem) + 2 * detail::inputBytes(problem) + 1) +
         2.5 * product((slot + ghosts.low + ghosts.high).as<double>()) * detail::scalarBytesPerCell(problem);
}

double bytesPerCell(Precision precision) { return 2 * detail::momentCount * detail::storedNumberBytes(precision) + 1; }

double bytesPerCell(const FlowProblem& problem) {
  const double besides = detail::inputBytes(problem) + detail::scalarBytesPerCell(problem);
  if (problem.storage == Storage::compact)
    return detail::stateBytes(problem) * (1 + 1.0 / detail::leastWaves) + 1 + besides;
  if (!problem.usesPopulations()) return bytesPerCell(problem.precision) + besides;
  // The survey of the solids takes a byte for every cell.
  const bool mayBeSparse = !problem.bodies.empty() && problem.storage != Storage::allCells;
  return (mayBeSparse ? 0 : detail::stateBytes(problem)) + 1 + besides;
}

double averageBytesPerCell(Precision precision) { return 4 * (sizeof(double) + numberBytes(precision)); }

double velocityChangeBytesPerCell(Precision precision) { return 3 * numberBytes(precision); }

}  // namespace coppice::lbm
