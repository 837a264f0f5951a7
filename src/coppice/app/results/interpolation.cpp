#include "coppice/app/results/interpolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace coppice::detail {
namespace {

/// In cells, with cell centres at whole numbers. A point within round-off of a centre's plane lies in it.
Point inCells(const Grid& grid, const Point& point) {
  Point position = (point - grid.center({})) / grid.spacing;
  for (int axis = 0; axis < 3; ++axis) {
    const double plane = std::round(position[axis]);
    if (std::abs(position[axis] - plane) < 1e-9) position[axis] = plane;
  }
  return position;
}

/// Two cells along each axis, or one where the position lies in a plane of centres.
CellInterval cellsAround(const Point& p) {
  return {Point{std::floor(p.x), std::floor(p.y), std::floor(p.z)}.as<std::int64_t>(),
          Point{std::ceil(p.x), std::ceil(p.y), std::ceil(p.z)}.as<std::int64_t>()};
}

std::vector<WeightedCell> trilinear(const Point& position) {
  std::vector<WeightedCell> terms;
  cellsAround(position).forEach([&](const Cell& cell) {
    const Point d = position - cell.as<double>();
    terms.push_back({cell, (1 - std::abs(d.x)) * (1 - std::abs(d.y)) * (1 - std::abs(d.z))});
  });
  return terms;
}

/// The usable cells in `reach` that join `seed` face to face, so that none lies beyond a thin wall.
std::vector<Cell> connectedCells(const Cell& seed, const CellInterval& reach,
                                 const std::function<bool(const Cell&)>& isUsable) {
  std::vector<Cell> cells{seed};
  for (std::size_t visited = 0; visited < cells.size(); ++visited) {
    for (int side = 0; side < 6; ++side) {
      Cell next = cells[visited];
      next[side / 2] += side % 2 == 0 ? -1 : 1;
      if (reach.contains(next) && isUsable(next) && std::ranges::find(cells, next) == cells.end())
        cells.push_back(next);
    }
  }
  return cells;
}

/// Cramer's rule, for a matrix given by its columns.
Point solve(const std::array<Point, 3>& m, const Point& right) {
  const Point minors{dot(right, cross(m[1], m[2])), dot(right, cross(m[2], m[0])), dot(right, cross(m[0], m[1]))};
  return minors / dot(m[0], cross(m[1], m[2]));
}

/// With the cells' weighted mean m and covariance C, the fit at p is Σ wᵢ (1 + (xᵢ − m)·C⁻¹(p − m)) fᵢ.
std::vector<WeightedCell> linearFit(const Point& position, const std::vector<Cell>& cells) {
  const auto offset = [&](const Cell& cell) { return cell.as<double>() - position; };
  std::vector<WeightedCell> terms;
  double total = 0;
  for (const Cell& cell : cells) {
    const double softened = 0.25 + dot(offset(cell), offset(cell));
    total += terms.emplace_back(WeightedCell{cell, 1 / (softened * softened)}).weight;
  }
  Point mean;
  for (auto& [cell, weight] : terms) {
    weight /= total;
    mean += weight * offset(cell);
  }
  // The ridge makes the fit constant along a direction in which the cells do not spread.
  constexpr double ridge = 1e-9;
  std::array<Point, 3> covariance{Point{ridge, 0, 0}, Point{0, ridge, 0}, Point{0, 0, ridge}};
  for (const auto& [cell, weight] : terms) {
    const Point spread = offset(cell) - mean;
    for (int axis = 0; axis < 3; ++axis) covariance.at(axis) += weight * spread[axis] * spread;
  }
  const Point slope = solve(covariance, -mean);
  double sum = 0;
  for (auto& [cell, weight] : terms) {
    weight *= 1 + dot(offset(cell) - mean, slope);
    sum += weight;
  }
  for (WeightedCell& term : terms) term.weight /= sum;
  return terms;
}

}  // namespace

CellInterval interpolationReach(const Grid& grid, const Point& point) {
  return cellsAround(inCells(grid, point)).grown(1);
}

std::vector<WeightedCell> interpolationWeights(const Grid& grid, const Point& point,
                                               const std::function<bool(const Cell&)>& isUsable) {
  const Point position = inCells(grid, point);
  std::vector<WeightedCell> terms = trilinear(position);
  const auto unusable = std::erase_if(terms, [&](const WeightedCell& term) { return !isUsable(term.cell); });
  if (unusable == 0 || terms.empty()) return terms;
  const Cell closest = std::ranges::max(terms, {}, &WeightedCell::weight).cell;
  return linearFit(position, connectedCells(closest, interpolationReach(grid, point), isUsable));
}

}  // namespace coppice::detail
