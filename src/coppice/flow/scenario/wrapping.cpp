#include "coppice/flow/scenario/wrapping.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/geometry/detail/primitive_rules.hpp"
#include "coppice/geometry/primitives.hpp"

namespace coppice::flow {
namespace {

/// Whether two bodies are periodic images of each other, as when a scenario lists all eight corners of a unit cell.
bool areImages(const BodyReference& a, const BodyReference& b, const detail::Domain& domain) {
  const double tolerance = 0.01 * domain.grid.spacing;
  bool isShifted = false;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const auto gap = [](double from, double to) { return from == to ? 0 : to - from; };
    const double low = gap(a.bounds.min[axis], b.bounds.min[axis]);
    const double high = gap(a.bounds.max[axis], b.bounds.max[axis]);
    const double period = domain.size()[axis];
    const double shift = domain.periodic.at(axis) && std::isfinite(low) ? period * std::round(low / period) : 0;
    if (std::abs(low - shift) > tolerance || std::abs(high - shift) > tolerance) return false;
    isShifted |= shift != 0;
  }
  return isShifted;
}

/// A box that is a period long or more, and spans the other axes, would fill the domain: it is meant as a wall.
bool wouldFillDomain(const BodyReference& body, const detail::Domain& domain) {
  if (body.shapeKey.key() != "box" || body.isHollow) return false;
  const BoundingBox box = domain.grid.bounds();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double low = body.bounds.min[axis];
    const double high = body.bounds.max[axis];
    const bool fills =
        domain.periodic.at(axis) ? high - low >= domain.size()[axis] : low <= box.min[axis] && high >= box.max[axis];
    if (!fills) return false;
  }
  return true;
}

/// A body that spans the period is cut off, unless it is round: that is one of a lattice of overlapping ones. A body
/// that lies periods away is misplaced.
bool wrapsAlong(const BodyReference& body, const detail::Domain& domain, int axis) {
  const BoundingBox box = domain.grid.bounds();
  const double period = domain.size()[axis];
  const double tolerance = 1e-3 * domain.grid.spacing;
  const double low = body.bounds.min[axis];
  const double high = body.bounds.max[axis];
  if (low > box.min[axis] + tolerance || high < box.max[axis] - tolerance) {
    return low < box.max[axis] + 2 * period && high > box.min[axis] - 2 * period;
  }
  const bool isRound = body.shapeKey.key() == "sphere" || body.shapeKey.key() == "cylinder";
  return isRound && high - low < 2 * period && std::abs((low + high) / 2 - box.center()[axis]) > tolerance;
}

/// The axis that bounds one piece of a tilted cylinder: one between whose faces it ends, or else a periodic one along
/// which it meets its own image after one period.
std::optional<int> leadingAxis(const Point& direction, const detail::Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0 && !domain.periodic.at(axis)) return axis;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const auto meetsImage = [&](int other) {
      const double advance = direction[other] / direction[axis] * domain.size()[axis];
      return std::abs(std::remainder(advance, domain.size()[other])) < 0.1 * domain.grid.spacing;
    };
    if (direction[axis] != 0 && meetsImage(0) && meetsImage(1) && meetsImage(2)) return axis;
  }
  return std::nullopt;
}

/// A tilted cylinder has no bounds, so its tile is the box around one piece of it.
void wrapTilted(const Cylinder& cylinder, const detail::Domain& domain, BodyReference& body) {
  const Point& direction = cylinder.direction();
  const std::optional<int> lead = leadingAxis(direction, domain);
  if (!lead) return;
  const BoundingBox box = domain.grid.bounds();
  const Point slope = direction / direction[*lead];
  Point middle = cylinder.center();
  if (!domain.periodic.at(*lead)) middle += slope * (box.center()[*lead] - middle[*lead]);
  BoundingBox tile = box;
  Point periods;
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.periodic.at(axis)) continue;
    const double rim = axis == *lead ? 0 : 1.01 * cylinder.radius() * std::hypot(1, slope[axis]);
    const double half = std::abs(slope[axis]) * domain.size()[*lead] / 2 + rim;
    constexpr double mostPeriods = 8;
    if (2 * half > mostPeriods * domain.size()[axis]) return;
    if (middle[axis] - half > box.min[axis] && middle[axis] + half < box.max[axis]) continue;
    tile.min[axis] = middle[axis] - half;
    tile.max[axis] = middle[axis] + half;
    periods[axis] = domain.size()[axis];
  }
  if (periods == Point{} || !mayWrap(body.entry)) return;
  body.tile = tile;
  body.periods = periods;
}

}  // namespace

std::vector<BodyReference> wrapBodies(std::vector<BodyReference> bodies, const detail::Domain& domain) {
  std::vector<BodyReference*> crossing;
  for (BodyReference& body : bodies) {
    const auto* const cylinder = dynamic_cast<const Cylinder*>(body.outline.get());
    if (cylinder != nullptr && !detail::isAlongAnAxis(cylinder->direction())) {
      wrapTilted(*cylinder, domain, body);
    } else if (!crossedAxes(body.bounds, domain).empty()) {
      crossing.push_back(&body);
    }
  }
  for (BodyReference* const body : crossing) {
    std::vector<int> axes = crossedAxes(body->bounds, domain);
    std::erase_if(axes, [&](int axis) { return !wrapsAlong(*body, domain, axis); });
    if (axes.empty()) continue;
    const auto isImage = [&](const BodyReference* other) { return areImages(*body, *other, domain); };
    if (!mayWrap(body->entry, !wouldFillDomain(*body, domain) && std::ranges::none_of(crossing, isImage))) continue;
    for (const int axis : axes) {
      body->periods[axis] = domain.size()[axis];
      body->tile.min[axis] = body->bounds.center()[axis] - domain.size()[axis] / 2;
      body->tile.max[axis] = body->tile.min[axis] + domain.size()[axis];
    }
  }
  return bodies;
}

}  // namespace coppice::flow
