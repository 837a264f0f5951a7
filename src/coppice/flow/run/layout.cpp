#include "coppice/flow/run/layout.hpp"

#include <algorithm>

#include "coppice/app/platform/block_shape.hpp"
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/results/surface_output.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/flow/scenario/refinement.hpp"
#include "coppice/lbm/planning/flow_planner.hpp"

namespace coppice::flow {
namespace {

void checkBodies(const FlowCase& flowCase, const lbm::FlowPlan& plan) {
  const auto refuse = [&](std::size_t body, const std::string& fault) {
    refusePlacement(flowCase.bodies.at(body), flowCase.domain, fault);
  };
  if (plan.fluidCells == 0)
    refuse(std::ranges::max_element(plan.bodyCells) - plan.bodyCells.begin(), "leaves no fluid");
  for (std::size_t body = 0; body < plan.bodyCells.size(); ++body) {
    const std::optional<lbm::Conductor>& conductor = flowCase.problem.bodies[body].conductor;
    if (plan.bodyCells[body] == 0 && conductor && !(conductor->power.isZero() && conductor->source.isZero()))
      refuse(body, R"(holds no cell's centre, so it cannot release heat inside; refine it, or give it a "heat_flux")");
    if (plan.bodyCells[body] > 0 || flowCase.bodies[body].isHollow) continue;
    if (partsCells(flowCase, plan.forest, body)) {
      if (flowCase.problem.walls == lbm::WallScheme::interpolated) continue;
      refuse(body, R"(holds no cell's centre, so the grid cannot see it without method.walls = "interpolated")");
    }
    refuse(body, std::string("holds no cell's centre and parts no two cells, so the grid cannot see it") +
                     (body > 0 ? " (a cell belongs to the first body that holds it)" : ""));
  }
}

/// What the steady test and the averages add.
double recordBytesPerCell(const FlowCase& flowCase) {
  const lbm::Precision precision = flowCase.problem.precision;
  const auto scalarSums = static_cast<double>(sizeof(double) * flowCase.problem.allScalars().size());
  return (flowCase.steady ? lbm::velocityChangeBytesPerCell(precision) : 0) +
         (flowCase.keepsAverages ? lbm::averageBytesPerCell(precision) + scalarSums : 0) +
         (flowCase.keepsFluctuations ? lbm::fluctuationBytesPerCell : 0);
}

double recordBytesPerBlock(const FlowCase& flowCase, const OwnNeeds& own, const lbm::FlowPlan& plan) {
  const Cell cells = plan.forest.blockCells();
  return product(cells.as<double>()) * (recordBytesPerCell(flowCase) + own.bytesPerCell(cells));
}

double hostBytesOfBodies(const detail::Invocation& invocation, const FlowCase& flowCase) {
  // Measured: a body's entries in the scenario, the summary and the tables.
  constexpr double bytesPerBody = 30e3;
  const bool writes = flowCase.writesSurface && invocation.world.rank() == 0;
  return bytesPerBody * static_cast<double>(flowCase.bodies.size()) + (writes ? surfaceOutputBytes(flowCase) : 0);
}

/// Two copies of the moments are faster, so compact storage is chosen only where they would not fit.
lbm::FlowPlan planUniform(const detail::Invocation& invocation, FlowCase& flowCase, const OwnNeeds& own) {
  lbm::FlowProblem& problem = flowCase.problem;
  const auto plan = [&] {
    const Cell fastest = lbm::defaultBlockCellsFor(problem, invocation.resources.device, invocation.world.size());
    return lbm::planFlow(problem, invocation.world, detail::chooseBlockCells(invocation, flowCase.domain, fastest));
  };
  lbm::FlowPlan first = plan();
  if (problem.usesPopulations() || problem.storage != lbm::Storage::automatic) return first;
  const double bytes = first.bytes + first.forest.localBlockCount() * recordBytesPerBlock(flowCase, own, first);
  if (detail::largestDemand(invocation, bytes).share() <= 1) return first;
  invocation.log.info(R"(note: two copies of the moments would not fit, so "method.storage" is "compact")");
  problem.storage = lbm::Storage::compact;
  return plan();
}

void requireFixedRegionsFit(const detail::Invocation& invocation, const FlowCase& flowCase, const Cell& blockCells) {
  const lbm::FlowProblem& problem = flowCase.problem;
  // The plan puts the ball around each opening on the finest level.
  detail::RefineSettings fixed = flowCase.refine;
  for (const lbm::Opening& opening : problem.openings) {
    fixed.regions.push_back({fixed.finestLevel, [&opening](const BoundingBox& box) {
                               const Point nearest = componentMin(componentMax(opening.center, box.min), box.max);
                               return magnitude(nearest - opening.center) < opening.radius;
                             }});
  }
  detail::requireRegionsFit(invocation, flowCase.domain, fixed, blockCells, lbm::bytesPerCell(problem));
}

lbm::FlowPlan planRefined(const detail::Invocation& invocation, FlowCase& flowCase) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const Cell blockCells = detail::chooseRefinedBlockCells(invocation, flowCase.domain);
  // The region around one body may reach another.
  for (bool grew = true; grew;) {
    requireFixedRegionsFit(invocation, flowCase, blockCells);
    const lbm::detail::FlowPlanner planner(problem, invocation.world, blockCells);
    grew = refineCutBodies(flowCase, planner.fixedTrees(), invocation.log);
  }
  return lbm::planFlow(problem, invocation.world, blockCells,
                       invocation.restart ? invocation.restart->splitRule() : SplitRule());
}

}  // namespace

lbm::FlowPlan layOut(const detail::Invocation& invocation, FlowCase& flowCase, const OwnNeeds& own) {
  const bool refines = flowCase.refine.refines();
  lbm::FlowPlan plan = refines ? planRefined(invocation, flowCase) : planUniform(invocation, flowCase, own);
  checkBodies(flowCase, plan);
  requireConnectedPath(invocation, flowCase, plan.forest);
  const double recordBytes = recordBytesPerBlock(flowCase, own, plan);
  plan.bytes += plan.forest.localBlockCount() * recordBytes;
  if (!invocation.resources.device.isGpu()) plan.bytes += hostBytesOfBodies(invocation, flowCase);
  if (!refines) {
    detail::requireBytesFit(invocation, flowCase.domain, plan.bytes);
    return plan;
  }
  for (lbm::LevelPlan& level : plan.levels) level.bytes += static_cast<double>(level.blocks) * recordBytes;
  detail::requireRefinedBytesFit(invocation, plan.bytes);
  // A regrid holds the records on both forests, and the shares of fluid in the averages.
  const double blockBytes = lbm::bytesPerAdaptiveBlock(flowCase.problem, plan.forest.blockCells()) + 3 * recordBytes;
  flowCase.problem.refinement.maxBlocks =
      detail::chooseBlockBudget(invocation, flowCase.refine, blockBytes, plan.forest.trees().blockCount());
  return plan;
}

}  // namespace coppice::flow
