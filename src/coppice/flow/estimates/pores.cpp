#include "coppice/flow/estimates/pores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/run/run_description.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/geometry/connectivity.hpp"
#include "coppice/geometry/detail/slab.hpp"
#include "coppice/io/paraview/sampling.hpp"

namespace coppice::flow {
namespace {

/// 0 for fluid.
std::vector<std::uint16_t> solidIn(std::span<const lbm::Body> bodies, const Grid& grid, const CellInterval& cells) {
  std::vector<std::uint16_t> labels(cells.cellCount());
  for (const lbm::Body& body : bodies) body.shape->voxelize(grid, cells, 1, labels);
  return labels;
}

Pores poresAlong(const lbm::FlowProblem& problem, int axis, int planeAxis, const Communicator& ranks) {
  const std::int64_t layers = problem.grid.cells[planeAxis];
  const std::int64_t planes = std::min<std::int64_t>(layers, 8);
  double all = 0;
  double fluid = 0;
  double chordEnds = 0;
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    // A rank takes whole lines along the axis.
    CellInterval cells = detail::slabOf(problem.grid.interval(), 3 - axis - planeAxis, ranks);
    if (cells.empty()) break;
    cells.min[planeAxis] = cells.max[planeAxis] = (2 * plane + 1) * layers / (2 * planes);
    const std::vector<std::uint16_t> solid = solidIn(problem.bodies, problem.grid, cells);
    all += static_cast<double>(cells.cellCount());
    fluid += static_cast<double>(std::ranges::count(solid, 0));
    cells.forEach([&](const Cell& cell) {
      Cell next = cell;
      if (++next[axis] > cells.max[axis]) next[axis] = problem.periodic.at(axis) ? 0 : cell[axis];
      if (solid[cells.indexOf(cell)] != solid[cells.indexOf(next)]) ++chordEnds;
    });
  }
  // Whole numbers add up to the same sum in any order.
  for (double* count : {&all, &fluid, &chordEnds}) *count = ranks.allReduce(*count, std::plus{});
  if (chordEnds == 0) return {};
  return {.size = 2 * fluid / chordEnds * problem.grid.spacing, .porosity = fluid / all};
}

/// Those along which fluid is pushed through the whole domain.
std::vector<int> drivenAxes(const ScheduledFlow& flow, bool withInlets) {
  const lbm::FlowProblem& problem = flow.problem;
  const Point gradient = drivingGradient(problem, flow.domain, flow.timeAt(flow.steps));
  std::vector<int> axes;
  for (int axis = 0; axis < flow.domain.dimensions; ++axis) {
    const std::array types{problem.faces.at(2 * axis).type, problem.faces.at(2 * axis + 1).type};
    const bool passable = std::ranges::none_of(
        types, [](lbm::FaceType type) { return type == lbm::FaceType::wall || type == lbm::FaceType::slip; });
    if (gradient[axis] != 0 || (withInlets && passable && std::ranges::count(types, lbm::FaceType::velocity) > 0)) {
      axes.push_back(axis);
    }
  }
  return axes;
}

/// The cells in or next to a box.
CellInterval cellsNear(const Grid& grid, const BoundingBox& box) {
  const Point reach{grid.spacing, grid.spacing, grid.spacing};
  return detail::cellsWithin(grid, 0, {box.min - reach, box.max + reach});
}

/// It stops at `enough`.
std::int64_t countUpTo(std::int64_t enough, std::span<const lbm::Body> bodies, const Grid& grid,
                       const CellInterval& cells, const std::function<bool(const Cell&)>& test) {
  std::int64_t count = 0;
  for (const CellInterval& chunk : detail::chunksOf(cells)) {
    if (count == enough) break;
    const std::vector<std::uint16_t> solid = solidIn(bodies, grid, chunk);
    chunk.forEach([&](const Cell& cell) {
      if (count < enough && solid[chunk.indexOf(cell)] == 0 && test(cell)) ++count;
    });
  }
  return count;
}

/// The finest that bodies lie in, as far as a pass over all of it takes no longer than a few over the leaves.
int affordableLevel(const FlowSetup& setup, const Forest& forest) {
  int level = setup.resolvingLevel;
  while (level > 0 && product(forest.cells(level)) / 16 > detail::leafCellCount(forest)) --level;
  return level;
}

}  // namespace

Pores estimatePores(const FlowSetup& setup) {
  Pores pores;
  if (setup.bodies.empty()) return pores;
  const Communicator ranks = Communicator::world();
  for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
    const Pores along = poresAlong(setup.problem, axis, axis == 2 ? 1 : 2, ranks);
    if (along.size < pores.size) pores = along;
  }
  return pores;
}

std::int64_t countFluidCells(std::span<const lbm::Body> bodies, const Grid& grid, const BoundingBox& box,
                             const std::function<bool(const Point&)>& test) {
  const CellInterval cells = cellsNear(grid, box);
  const Communicator ranks = Communicator::world();
  const std::int64_t count =
      countUpTo(cells.cellCount(), bodies, grid, detail::slabOf(cells, detail::slabAxis(cells), ranks),
                [&](const Cell& cell) { return test(grid.center(cell)); });
  return ranks.allReduce(count, std::plus{});
}

bool partsCells(const FlowSetup& setup, const Forest& forest, std::size_t body) {
  const Shape& shape = *setup.problem.bodies[body].shape;
  const bool found = std::ranges::any_of(forest.localBlocks({.leavesOnly = true}), [&](int block) {
    const BlockId id = forest.localId(block);
    const Grid grid = gridOfLevel(setup.domain.grid, id.level);
    const CellInterval cells = forest.interval(id).intersection(cellsNear(grid, setup.bodies[body].bounds));
    return 0 < countUpTo(1, setup.problem.bodies, grid, cells, [&](const Cell& cell) {
             for (int side = 0; side < 2 * setup.domain.dimensions; ++side) {
               Cell next = cell;
               next[side / 2] += side % 2 == 0 ? -1 : 1;
               if (shape.firstHit(grid.center(cell), grid.center(next))) return true;
             }
             return false;
           });
  });
  return forest.communicator().allReduce(found ? 1 : 0, std::plus{}) > 0;
}

void requireConnectedPath(const detail::Invocation& invocation, const ScheduledFlow& flow, const Forest& forest) {
  const auto sample = std::ranges::find_if(flow.bodies, &BodyReference::isVoxels);
  const bool isVolume = sample != flow.bodies.end();
  const std::vector<int> axes = drivenAxes(flow, isVolume);
  if (flow.bodies.empty() || axes.empty()) return;
  std::vector<const Shape*> shapes;
  shapes.reserve(flow.bodies.size());
  for (const lbm::Body& body : flow.problem.bodies) shapes.push_back(body.shape.get());
  const int level = affordableLevel(flow, forest);
  const auto connectivity = [&](int axis, bool wraps) {
    ConnectivityOptions options{.axis = axis, .periodic = flow.domain.periodic};
    options.periodic.at(axis) = wraps;
    return findConnectivity(gridOfLevel(flow.domain.grid, level), shapes, options, invocation.world);
  };
  for (const int axis : axes) {
    const Connectivity found = connectivity(axis, flow.domain.periodic.at(axis));
    if (!found.connects()) continue;
    if (!isVolume) return;
    invocation.log.info(fmt::format(
        "pores: about {:.3g} m across; {:.4g}% of their volume is connected along {}", flow.pores.size,
        100 * static_cast<double>(found.connectedCells) / static_cast<double>(found.fluidCells), "xyz"[axis]));
    return;
  }
  const int axis = axes.front();
  if (level < flow.resolvingLevel) {
    invocation.log.warning(fmt::format(
        "on level {}, the bodies leave no connected path along {}; only the finer levels can let fluid through", level,
        "xyz"[axis]));
    return;
  }
  if (!isVolume) {
    // Fluid at rest against a shape is a case of its own.
    invocation.log.warning(
        fmt::format("the bodies leave no connected path along {}, so nothing flows through the domain", "xyz"[axis]));
    return;
  }
  const bool mirrorHelps = flow.domain.periodic.at(axis) && connectivity(axis, false).connects();
  sample->shapeKey.refuse(fmt::format(
      "has no connected path of pores along {}, so nothing can flow through it{}", "xyz"[axis],
      mirrorHelps ? fmt::format(R"(: its pores join its two ends, but do not meet those of its periodic image. )"
                                R"(mirror = ["{}"] makes it periodic)",
                                "xyz"[axis])
                  : R"(. Check that "solid" lists the values of the solid, not of the pores, and try another axis)"));
}

}  // namespace coppice::flow
