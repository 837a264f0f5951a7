#include "coppice/lbm/populations/population_routes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "coppice/comm/detail/swap_lists.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {
namespace {

/// What a rank asks of the one that holds a route's start.
struct Request {
  Cell cell;
  int direction = 0;
  int densityFace = FaceRule::none;
};

using Requests = std::map<int, std::vector<Request>>;

std::vector<OpenCell> listOpenCells(const FlowProblem& problem, const PopulationLayout& layout) {
  const Forest& forest = layout.forest();
  std::vector<OpenCell> cells;
  for (int face = 0; face < 6; ++face) {
    if (problem.periodic[face / 2] || !setsDensity(problem.faces[face])) continue;
    for (const int local : forest.localBlocks()) {
      const CellInterval block = forest.interval(forest.localId(local));
      layerBefore(problem.grid, face).intersection(block).forEach([&](const Cell& cell) {
        const CellAddress address{slotOf(local), (cell - block.min).as<int>()};
        if (const CellIndex index = layout.find(address); index != noCell) cells.push_back({index, face, address});
      });
    }
  }
  return cells;
}

RouteStart startOf(const Request& request, const PopulationLayout& layout, const std::vector<OpenCell>& openCells) {
  const Forest& forest = layout.forest();
  const BlockId block = forest.trees().blockAt(0, request.cell);
  const int local = forest.localIndex(forest.find(block).value()).value();
  RouteStart start{layout.find({slotOf(local), (request.cell - forest.interval(block).min).as<int>()}),
                   request.direction};
  if (request.densityFace != FaceRule::none) {
    const auto key = [](const OpenCell& open) { return std::pair(open.face, open.cell); };
    start.openCell =
        std::ranges::lower_bound(openCells, std::pair(request.densityFace, start.cell), {}, key) - openCells.begin();
  }
  return start;
}

}  // namespace

RoutePlan planRoutes(const FlowProblem& problem, const PopulationLayout& layout) {
  const Forest& forest = layout.forest();
  const int self = forest.communicator().rank();
  Requests asked;
  std::map<int, std::vector<RouteEnd>> ends;
  for (const auto& [from, direction, outside] : layout.borderLinks()) {
    const FaceRule rule = ruleBeyond(problem, outside);
    if (rule.velocityFace != FaceRule::none) continue;
    const Cell origin = forest.interval(forest.localId(from.slot)).min;
    const Cell source = cellStoodFor(problem, origin + (from.cell + directionAt(direction)).as<std::int64_t>());
    Direction sent = -directionAt(direction);
    const bool negated = rule.densityFace != FaceRule::none && negatesImage(problem, rule.densityFace);
    for (int axis = 0; axis < 3; ++axis) {
      if ((rule.slipAxes >> axis & 1) != 0 || (negated && outside[axis] != 0)) sent[axis] *= -1;
    }
    // Where its level ends, a link bounces back.
    const std::optional<std::int64_t> block = forest.find(forest.trees().blockAt(0, source));
    if (!block) continue;
    const int rank = forest.owner(*block);
    asked[rank].push_back({source, directionIndex(sent), rule.densityFace});
    ends[rank].push_back({layout.find(from), direction});
  }

  RoutePlan plan{.openCells = listOpenCells(problem, layout)};
  const auto addStarts = [&](const std::vector<Request>& requests) {
    for (const Request& request : requests) plan.starts.push_back(startOf(request, layout, plan.openCells));
  };
  for (const auto& [rank, requests] : swapLists(forest.communicator(), asked)) {
    plan.sends.push_back({rank, std::ssize(plan.starts), std::ssize(requests)});
    addStarts(requests);
  }
  plan.leaving = std::ssize(plan.starts);
  addStarts(asked[self]);
  plan.ends = std::move(ends[self]);
  ends.erase(self);
  for (const auto& [rank, theirs] : ends) {
    plan.receives.push_back({rank, plan.leaving + std::ssize(plan.ends), std::ssize(theirs)});
    plan.ends.insert(plan.ends.end(), theirs.begin(), theirs.end());
  }
  return plan;
}

}  // namespace coppice::lbm::detail
