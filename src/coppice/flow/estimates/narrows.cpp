#include "coppice/flow/estimates/narrows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

/// The fluid's share of the layer of cells that holds a position along an axis.
double openShare(const FlowSetup& setup, int axis, double position) {
  const Grid& grid = setup.domain.grid;
  BoundingBox plane = grid.bounds();
  const double layer = std::clamp(std::floor((position - plane.min[axis]) / grid.spacing), 0.0,
                                  static_cast<double>(grid.cells[axis] - 1));
  const double middle = plane.min[axis] + (layer + 0.5) * grid.spacing;
  plane.min[axis] = plane.max[axis] = middle;
  const auto isInLayer = [&](const Point& at) { return std::abs(at[axis] - middle) < grid.spacing / 2; };
  return static_cast<double>(countFluidCells(setup.problem.bodies, grid, plane, isInLayer) * grid.cells[axis]) /
         product(grid.cells.as<double>());
}

}  // namespace

std::array<Narrows, 6> findNarrows(const FlowSetup& setup) {
  std::array<Narrows, 6> all;
  const BoundingBox box = setup.domain.grid.bounds();
  for (const Inlet& inlet : inletsOf(setup)) {
    if (!inlet.face || setup.bodies.empty() || !isOpen(setup.problem.faces.at(*inlet.face ^ 1).type)) continue;
    const int axis = *inlet.face / 2;
    Narrows& narrows = all.at(*inlet.face);
    narrows.least = narrows.atInlet = openShare(setup, axis, (*inlet.face % 2 == 0 ? box.min : box.max)[axis]);
    const std::size_t bodies = std::min<std::size_t>(setup.bodies.size(), 4);
    for (const BodyReference& body : std::span(setup.bodies).first(bodies)) {
      const double from = std::max(body.bounds.min[axis], box.min[axis]);
      const double until = std::min(body.bounds.max[axis], box.max[axis]);
      const int planes = body.isHollow ? 15 : 3;
      for (int plane = 0; plane < planes; ++plane) {
        // A plane with no fluid says nothing: finer levels may open it.
        const double share = openShare(setup, axis, std::lerp(from, until, (plane + 0.5) / planes));
        if (share > 0) narrows.least = std::min(narrows.least, share);
      }
    }
  }
  return all;
}

std::vector<double> obstacleShares(const FlowSetup& setup, int axis) {
  const detail::Domain& domain = setup.domain;
  const BoundingBox box = domain.grid.bounds();
  std::vector<double> shares;
  for (const BodyReference& body : setup.bodies) {
    const Point extent = componentMin(body.bounds.max, box.max) - componentMax(body.bounds.min, box.min);
    if (body.isHollow || extent[axis] > domain.size()[axis] - domain.grid.spacing) continue;
    double& share = shares.emplace_back(1);
    for (int other = 0; other < domain.dimensions; ++other) {
      if (other != axis) share *= std::max(0.0, extent[other]) / domain.size()[other];
    }
  }
  return shares;
}

std::optional<double> ductWidth(const FlowSetup& setup) {
  const lbm::FlowProblem& problem = setup.problem;
  const detail::Domain& domain = setup.domain;
  const bool isInVessel = std::ranges::any_of(setup.bodies, &BodyReference::isHollow);
  if (isInVessel && !setup.openings.empty()) {
    return std::ranges::max(setup.openings, {}, &OpeningReference::diameter).diameter;
  }
  // A circle's mean chord is π/4 of its diameter.
  if (isInVessel) return std::min(domain.longestSide(), setup.pores.size * 4 / std::numbers::pi);
  const auto isWall = [&](int face) { return problem.faces.at(face).type == lbm::FaceType::wall; };
  int passages = 0;
  double width = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const int face = 2 * axis;
    if (domain.periodic.at(axis) ? problem.acceleration[axis] != 0 || isPushedAlong(setup, axis)
                                 : isOpen(problem.faces.at(face).type) || isOpen(problem.faces.at(face + 1).type)) {
      ++passages;
    } else if (!domain.periodic.at(axis)) {
      if (!isWall(face) && !isWall(face + 1)) continue;
      width = std::min(width, domain.size()[axis] * (isWall(face) && isWall(face + 1) ? 1 : 2));
    }
  }
  return std::isfinite(width) && (passages == 1 || !setup.openings.empty()) ? std::optional(width) : std::nullopt;
}

}  // namespace coppice::flow
