#include "coppice/lbm/walls/link_tracer.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {
namespace {

/// In links: a surface this near to a face lies in it, even if its file has single precision.
constexpr double inFace = 1e-3;

/// Shapes are asked about whole links wherever that serves, as they then break ties as they do for cells.
std::optional<SurfaceHit> hitAlong(const Shape& shape, const LinkPath& path) {
  if (!path.broken) return shape.firstHit(path.from, path.to);
  // Bodies are cut off at the faces, so a surface in a face is none.
  std::optional<SurfaceHit> hit = shape.firstHit(path.from, path.from + path.firstStep);
  if (hit && hit->fraction < 0.5 - inFace) return hit;

  // One that meets the face just where the link does is found by the link's shadow, just before the face.
  Point shadow;
  for (int axis = 0; axis < 3; ++axis) {
    const double step = path.firstStep[axis];
    if (std::abs(path.to[axis] - path.from[axis] - step) < 0.5 * std::abs(step)) shadow[axis] = step;
  }
  const Point start = path.from + (path.firstStep - shadow) * (0.5 - inFace);
  hit = shadow == Point{} ? std::nullopt : shape.firstHit(start, start + shadow);
  if (hit && std::abs(hit->fraction - 0.5) <= 2 * inFace) return hit;

  hit = shape.firstHit(path.to - path.secondStep, path.to);
  if (!hit || hit->fraction > 0.5 + inFace) return hit;
  hit = shape.firstHit(path.pointAt(0.5 + inFace), path.to);
  if (hit) hit->fraction = std::lerp(0.5 + inFace, 1.0, hit->fraction);
  return hit;
}

Cut cutAt(double fraction, int index, LinkKind kind, const Point& normal = {}) {
  return {{static_cast<float>(std::clamp(fraction, 0.0, 1.0)), static_cast<std::uint16_t>(index), kind}, normal};
}

}  // namespace

LinkPath::LinkPath(const FlowProblem& problem, const Cell& cell, int direction) {
  const Grid& grid = problem.grid;
  Direction first = withinPlane(problem, directionAt(direction).as<double>()).as<int>();
  Direction second = first;
  end = cell + first.as<std::int64_t>();
  broken = false;
  if (!grid.interval().contains(end)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (problem.periodic[axis] || (end[axis] >= 0 && end[axis] < grid.cells[axis])) continue;
      const FaceType type = problem.faces[2 * axis + (first[axis] > 0 ? 1 : 0)].type;
      if (type != FaceType::wall && type != FaceType::slip) first[axis] = 0;
      second[axis] = -first[axis];
    }
    end = cellStoodFor(problem, end);
    broken = end != cell + first.as<std::int64_t>();
  }
  back = directionIndex(-second);
  from = grid.center(cell);
  to = grid.center(end);
  firstStep = first.as<double>() * grid.spacing;
  secondStep = second.as<double>() * grid.spacing;
}

Point LinkPath::pointAt(double fraction) const {
  return fraction < 0.5 ? from + firstStep * fraction : to - secondStep * (1 - fraction);
}

LinkTracer::LinkTracer(const FlowProblem& problem, const CellInterval& cells) : problem_(problem), row_(cells) {
  for (const Opening& opening : problem.openings) disks_.emplace_back(problem, opening);
  std::vector<NearBody> all;
  for (int body = 0; body < std::ssize(problem.bodies) && problem.walls == WallScheme::interpolated; ++body) {
    const CellInterval near = cellsNear(problem.grid, problem.bodies[body]);
    if (!near.empty()) all.push_back({body, near.grown(2)});
  }
  keepNear(all, cells, nearBox_);
  nearRow_ = nearBox_;
}

void LinkTracer::keepNear(const std::vector<NearBody>& bodies, const CellInterval& cells,
                          std::vector<NearBody>& kept) const {
  kept.clear();
  std::ranges::copy_if(bodies, std::back_inserter(kept), [&](const NearBody& body) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto overlaps = [&](std::int64_t shift) {
        return body.reach.min[axis] + shift <= cells.max[axis] && body.reach.max[axis] + shift >= cells.min[axis];
      };
      const std::int64_t period = problem_.periodic[axis] ? problem_.grid.cells[axis] : 0;
      if (!overlaps(0) && !overlaps(period) && !overlaps(-period)) return false;
    }
    return true;
  });
}

void LinkTracer::moveTo(const Cell& cell) {
  cell_ = cell;
  const CellInterval row{{row_.min.x, cell.y, cell.z}, {row_.max.x, cell.y, cell.z}};
  if (row != row_) keepNear(nearBox_, row, nearRow_);
  row_ = row;
  keepNear(nearRow_, {cell, cell}, nearCell_);
}

Cut LinkTracer::intoSolid(int direction, int body) const { return trace(cell_, direction, body).value_or(Cut{}); }

std::optional<Cut> LinkTracer::betweenFluid(int direction) const {
  const LinkPath path(problem_, cell_, direction);
  const int forth = directionIndex((path.firstStep / problem_.grid.spacing).as<int>());
  const CellInterval domain = problem_.grid.interval();
  // Rounding may let a link graze a surface from one end only, so one end decides for both.
  const bool decides = std::pair(domain.indexOf(cell_), forth) <= std::pair(domain.indexOf(path.end), path.back);
  std::optional<Cut> cut = decides ? trace(cell_, direction, -1) : trace(path.end, path.back, -1);
  if (!cut) return cut;
  if (!decides) {
    const LinkKind kind = cut->link.kind == LinkKind::body ? LinkKind::body : LinkKind::openingBack;
    cut = trace(cell_, direction, -1).value_or(cutAt(1 - cut->link.wallFraction, cut->link.body, kind, -cut->normal));
  }
  cut->link.endsInFluid = true;
  return cut;
}

std::optional<Cut> LinkTracer::trace(const Cell& cell, int direction, int solid) const {
  const LinkPath path(problem_, cell, direction);
  std::optional<Cut> nearest;
  const auto offer = [&](const Cut& cut) {
    if (!nearest || cut.link.wallFraction < nearest->link.wallFraction) nearest = cut;
  };
  bool staircase = solid >= 0;
  for (const NearBody& body : nearCell_) {
    if (path.firstStep == Point{}) break;
    const std::optional<SurfaceHit> hit = hitAlong(*problem_.bodies[body.index].shape, path);
    if (!hit) continue;
    offer(cutAt(hit->fraction, body.index, LinkKind::body, unitVector(withinPlane(problem_, hit->normal))));
    staircase &= body.index != solid;
  }
  if (staircase) offer(cutAt(0.5, solid, LinkKind::body));

  for (int opening = 0; opening < std::ssize(disks_); ++opening) {
    if (nearest && nearest->link.kind == LinkKind::body && isCapOf(disks_[opening], path, *nearest)) {
      nearest = cutAt(nearest->link.wallFraction, opening, LinkKind::openingFront);
    }
    const std::optional<Cut> cut = crossingOf(opening, path);
    if (!cut) continue;
    // At the rim a front wins over the vessel's wall, whose friction would there act as a throttle.
    if (solid >= 0 && cut->link.kind == LinkKind::openingFront && nearest && nearest->link.kind == LinkKind::body)
      nearest.reset();
    offer(*cut);
  }
  return nearest;
}

std::optional<Cut> LinkTracer::crossingOf(int opening, const LinkPath& path) const {
  const Disk& disk = disks_[opening];
  const auto between = [&](const Point& from, const Point& to, double first, double last) -> std::optional<Cut> {
    const double before = disk.heightOf(from);
    const double after = disk.heightOf(to);
    if ((before > 0) == (after > 0)) return std::nullopt;
    const double share = before / (before - after);
    if (!disk.covers(from + (to - from) * share)) return std::nullopt;
    const double fraction = problem_.walls == WallScheme::halfway ? 0.5 : first + share * (last - first);
    return cutAt(fraction, opening, before > 0 ? LinkKind::openingFront : LinkKind::openingBack);
  };
  if (!path.broken) return between(path.from, path.to, 0, 1);

  const Point middle = path.from + path.firstStep * 0.5;
  if (auto cut = between(path.from, middle, 0, 0.5)) return cut;
  // A disk may lie in a wall of the domain, or just behind it.
  const Point outwards = (path.firstStep - path.secondStep) * 0.5;
  if (dot(outwards, disk.normal()) < -0.9 * problem_.grid.spacing) {
    if (auto cut = between(middle, middle + outwards * 0.5, 0.5, 0.5)) return cut;
  }
  const Point start = outwards == Point{} ? path.pointAt(0.5) : middle;
  return between(start, path.to, 0.5, 1);
}

/// Whether a link ends on the cap that closes a vessel at the disk, or just before it.
bool LinkTracer::isCapOf(const Disk& disk, const LinkPath& path, const Cut& cut) const {
  const double spacing = problem_.grid.spacing;
  const Point point = path.pointAt(cut.link.wallFraction);
  const double height = disk.heightOf(point);
  if (disk.heightOf(path.from) <= 0 || dot(path.firstStep, disk.normal()) >= 0 || !disk.covers(point) ||
      height > spacing * capReach(disk.radius() / spacing)) {
    return false;
  }
  const Shape& shape = *problem_.bodies[cut.link.body].shape;
  if (cut.normal == Point{}) {
    // On a staircase, a cap is what lies straight behind the cell, and all the way to the disk.
    return isInside(shape, path.from - disk.normal() * (1.5 * spacing), spacing) &&
           isInside(shape, point - disk.normal() * (height + spacing), spacing);
  }
  if (dot(cut.normal, disk.normal()) < 0.8) return false;
  // An obstacle before the disk has a second surface on the way there.
  const double skin = 0.01 * spacing;
  return height <= skin || !shape.firstHit(point - disk.normal() * skin, point - disk.normal() * height);
}

}  // namespace coppice::lbm::detail
