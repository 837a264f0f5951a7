#include "wrapping.hpp"

#include <algorithm>
#include <cmath>

#include "shapes.hpp"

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

}  // namespace

void wrapBodies(std::vector<BodyReference>& bodies, const detail::Domain& domain) {
  std::vector<BodyReference*> crossing;
  for (BodyReference& body : bodies) {
    if (!crossedAxes(body.bounds, domain).empty()) crossing.push_back(&body);
  }
  for (BodyReference* const body : crossing) {
    std::vector<int> axes = crossedAxes(body->bounds, domain);
    std::erase_if(axes, [&](int axis) { return !wrapsAlong(*body, domain, axis); });
    if (axes.empty()) continue;
    const auto isImage = [&](const BodyReference* other) { return areImages(*body, *other, domain); };
    if (!mayWrap(body->entry, !wouldFillDomain(*body, domain) && std::ranges::none_of(crossing, isImage))) continue;
    for (const int axis : axes) {
      body->wraps.at(axis) = true;
      body->tile.min[axis] = body->bounds.center()[axis] - domain.size()[axis] / 2;
      body->tile.max[axis] = body->tile.min[axis] + domain.size()[axis];
    }
  }
}

}  // namespace coppice::flow
