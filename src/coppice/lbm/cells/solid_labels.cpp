#include "coppice/lbm/cells/solid_labels.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/core/arithmetic.hpp"
#include "coppice/core/detail/cell_holding.hpp"
#include "coppice/field/field_shape.hpp"
#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {
namespace {

/// Empty if all is fluid.
std::vector<std::uint16_t> voxelize(const FlowProblem& problem, const CellInterval& cells) {
  std::vector<std::uint16_t> labels;
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    if (cellsNear(problem.grid, problem.bodies[body]).intersection(cells).empty()) continue;
    labels.resize(cells.cellCount());
    problem.bodies[body].shape->voxelize(problem.grid, cells, static_cast<std::uint16_t>(body + 1), labels);
  }
  if (std::ranges::all_of(labels, [](std::uint16_t label) { return label == 0; })) labels.clear();
  return labels;
}

std::vector<std::uint8_t> markNear(const FlowProblem& problem, const CellInterval& cells) {
  const Grid& grid = problem.grid;
  std::vector<std::uint8_t> near;
  for (const Body& body : problem.bodies) {
    if (problem.walls == WallScheme::halfway || cellsNear(grid, body).grown(1).intersection(cells).empty()) continue;
    near.resize(cells.cellCount());
    body.shape->markNearSurface(grid, cells, near);
  }
  for (const Opening& opening : problem.openings) {
    const Disk disk(problem, opening);
    const double reach = opening.radius + 2 * grid.spacing;
    const Point center = disk.center();
    const BoundingBox box{center - Point{reach, reach, reach}, center + Point{reach, reach, reach}};
    cellsTouching(grid, box).intersection(cells).forEach([&](const Cell& cell) {
      if (std::abs(disk.heightOf(grid.center(cell))) > 2 * grid.spacing) return;
      near.resize(cells.cellCount());
      near[cells.indexOf(cell)] = 1;
    });
  }
  if (std::ranges::all_of(near, [](std::uint8_t mark) { return mark == 0; })) near.clear();
  return near;
}

/// `marksOf` takes a box within the domain. It and this give nothing where all marks are zero.
template <class Mark>
std::vector<Mark> continuedBeyondFaces(const FlowProblem& problem, const CellInterval& cells,
                                       std::vector<Mark> (*marksOf)(const FlowProblem&, const CellInterval&)) {
  std::vector<Mark> all;
  for (int direction = 0; direction < directionCount; ++direction) {
    const CellInterval part = regionBeyond(problem.grid.cells, directionAt(direction), 1).intersection(cells);
    if (part.empty()) continue;
    const std::vector<Mark> marks = marksOf(problem, part.shifted(cellStoodFor(problem, part.min) - part.min));
    if (marks.empty()) continue;
    all.resize(cells.cellCount());
    const std::int64_t length = part.size().x;
    for (std::int64_t first = 0; first < part.cellCount(); first += length) {
      std::copy_n(&marks[first], length, &all[cells.indexOf(part.cellAt(first))]);
    }
  }
  return all;
}

}  // namespace

bool isInside(const Shape& shape, const Point& point, double spacing) {
  Grid grid{.spacing = spacing};
  grid.origin = point - grid.center({});
  std::uint16_t label = 0;
  shape.voxelize(grid, grid.interval(), 1, {&label, 1});
  return label != 0;
}

CellInterval cellsTouching(const Grid& grid, const BoundingBox& box) {
  return CellInterval{cellHolding(grid, box.min), cellHolding(grid, box.max)}.intersection(grid.interval());
}

CellInterval cellsNear(const Grid& grid, const Body& body) { return cellsTouching(grid, body.shape->bounds()); }

Cell cellStoodFor(const FlowProblem& problem, Cell cell) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count = problem.grid.cells[axis];
    cell[axis] = problem.periodic[axis] ? wrap(cell[axis], count) : std::clamp<std::int64_t>(cell[axis], 0, count - 1);
  }
  return cell;
}

SolidLabels::SolidLabels(const FlowProblem& problem, const CellInterval& cells)
    : cells_(cells), labels_(continuedBeyondFaces(problem, cells, voxelize)) {}

std::vector<std::uint8_t> nearSurfaces(const FlowProblem& problem, const CellInterval& cells) {
  return continuedBeyondFaces(problem, cells, markNear);
}

}  // namespace coppice::lbm::detail
