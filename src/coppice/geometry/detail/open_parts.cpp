#include "coppice/geometry/detail/open_parts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>
#include <utility>

#include "coppice/geometry/detail/rims.hpp"

namespace coppice::detail {
namespace {

using Kind = OpenParts::Kind;

/// The least steepness of a tube's wall at its end. A round tube that is cut at 70 degrees has more.
constexpr double tubeSteepness = 0.5;

struct GroupExtent {
  double area = 0;
  Point moment;
};

std::map<std::string, GroupExtent> extentsOfGroups(const TriangleMesh& mesh) {
  std::map<std::string, GroupExtent> extents;
  for (const MeshGroup& group : mesh.groups) {
    GroupExtent& extent = extents[group.name];
    for (std::size_t i = group.begin; i < std::min(group.end, mesh.triangles.size()); ++i) {
      const auto [a, b, c] = mesh.triangles[i];
      const double area =
          magnitude(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
      extent.area += area;
      extent.moment += (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) * (area / 3);
    }
  }
  return extents;
}

/// Whether another part closes an open rim, or goes on from it.
bool isCovered(const Rim& rim, const Surface& surface) {
  if (surface.topology().patches.size() == 1) return false;
  const Point step = 0.05 * rim.radius * rim.normal;
  return surface.firstHit(rim.center + step, rim.center - step) || surface.holds(rim.center - step);
}

std::vector<Rim> freeRims(const Surface& surface) {
  std::vector<Rim> rims = openRims(surface.topology());
  std::erase_if(rims, [&](const Rim& rim) { return isCovered(rim, surface); });
  return rims;
}

void excuseEdges(const Rim& rim, MeshDefects& defects) { defects.openEdges -= std::ssize(rim.vertices); }

/// Whether a wall lies within a distance of a point on most sides of an axis.
bool isWalledIn(const Point& point, const Point& axis, double distance, const Surface& surface) {
  Point u = cross(axis, std::abs(axis.x) < 0.5 ? Point{1, 0, 0} : Point{0, 1, 0});
  u = u * (distance / magnitude(u));
  constexpr int directions = 12;
  int walls = 0;
  for (int i = 0; i < directions; ++i) {
    const double angle = 2 * std::numbers::pi * (i + 0.3) / directions;
    if (surface.firstHit(point, point + std::cos(angle) * u + std::sin(angle) * cross(axis, u))) ++walls;
  }
  return 4 * walls >= 3 * directions;
}

/// A duct's flat sides and a rough wall's facets are rimmed as sharply as an end. But behind a side, the duct is
/// shallower than the side is long, and behind a facet, it is far wider. `closed` has its open ends capped.
bool endsTube(const Rim& cap, const TriangleMesh& mesh, const Surface& closed) {
  constexpr double corneredSteepness = 0.72;
  const bool isCornered = hasCorners(cap, mesh);
  if (cap.steepness <= (isCornered ? corneredSteepness : tubeSteepness)) return false;
  const Point start = cap.center + 0.1 * cap.radius * cap.axis;
  const Point deep = cap.center + (isCornered ? 1.5 : 0.5) * cap.radius * cap.axis;
  return !closed.firstHit(start, deep) && isWalledIn(deep, cap.axis, 1.5 * cap.radius, closed) && closed.holds(start);
}

/// What borders on a smaller cap is a wall of that one's tube, as the back of a T is.
std::vector<Rim> withoutSideWalls(std::vector<Rim> caps) {
  std::map<std::int32_t, double> smallestAt;
  for (const Rim& cap : caps) {
    for (const std::int32_t vertex : cap.vertices) {
      double& smallest = smallestAt.try_emplace(vertex, cap.area).first->second;
      smallest = std::min(smallest, cap.area);
    }
  }
  std::erase_if(caps, [&](const Rim& cap) {
    return std::ranges::any_of(cap.vertices, [&](std::int32_t vertex) { return smallestAt[vertex] < 0.99 * cap.area; });
  });
  return caps;
}

/// Largest first. Ends within a percent of each other go by x, then y, then z, so that round-off decides nothing.
void sortEnds(std::vector<VesselEnd>& ends) {
  std::ranges::sort(ends, std::greater{}, &VesselEnd::area);
  for (auto first = ends.begin(); first != ends.end();) {
    const auto last = std::find_if(first, ends.end(), [&](const VesselEnd& e) { return e.area < 0.99 * first->area; });
    std::ranges::sort(first, last, {}, [origin = first->center, step = 0.1 * first->radius](const VesselEnd& end) {
      const Point place = (end.center - origin) / step;
      return std::tuple(std::round(place.x), std::round(place.y), place.z);
    });
    first = last;
  }
}

SettledMesh asVessel(TriangleMesh given) {
  const std::map<std::string, GroupExtent> groups = extentsOfGroups(given);
  Surface surface(welded(findTopology(std::move(given))));
  const TriangleMesh& mesh = surface.topology().mesh;
  const std::vector<Rim> open = freeRims(surface);
  std::optional<Surface> capped;
  if (!open.empty()) capped.emplace(findTopology(withCaps(surface.topology(), open)));

  MeshDefects defects = surface.topology().defects;
  std::vector<VesselEnd> ends;
  const auto addEnd = [&](const Rim& rim) {
    VesselEnd end{rim.center, rim.normal, rim.radius, rim.area};
    for (const std::int32_t vertex : rim.vertices) end.rim.push_back(mesh.vertices[vertex]);
    for (const auto& [name, group] : groups) {
      constexpr double tolerance = 0.05;
      const bool isCap = std::abs(group.area - rim.area) < tolerance * rim.area &&
                         magnitude(group.moment / group.area - rim.center) < tolerance * rim.radius;
      if (isCap && name.size() > end.group.size()) end.group = name;
    }
    ends.push_back(std::move(end));
  };
  for (const Rim& rim : open) {
    if (rim.steepness <= tubeSteepness) continue;
    addEnd(rim);
    excuseEdges(rim, defects);
  }
  std::vector<Rim> caps = flatRims(surface.topology());
  std::erase_if(caps, [&](const Rim& cap) { return !endsTube(cap, mesh, capped ? *capped : surface); });
  for (const Rim& cap : withoutSideWalls(std::move(caps))) addEnd(cap);
  sortEnds(ends);
  return {std::move(capped ? *capped : surface), defects, std::move(ends)};
}

/// Whether a line along `up` meets the open parts an odd number of times from nearly anywhere in the space, and meets
/// them within it from somewhere.
bool spans(const Surface& surface, const OpenParts& rule, int up) {
  constexpr std::int64_t samples = 128;
  const Point size = rule.space.max - rule.space.min;
  Point inset = componentMin(Point{1, 1, 1} * rule.slack, size / 4.0);
  inset[up] = 0;
  RayBundle rays{.lattice = {rule.space.min + inset, (size - 2.0 * inset) / samples}, .axis = up};
  for (int axis = 0; axis < 3; ++axis) {
    rays.cells.min[axis] = 0;
    rays.cells.max[axis] = axis == up ? 0 : samples - 1;
  }
  std::vector<bool> odd(rays.cells.cellCount());
  bool isWithin = false;
  for (const Crossing& crossing : surface.crossings(rays)) {
    if (surface.topology().patches[surface.topology().facets[crossing.triangle].patch].closed) continue;
    odd[crossing.ray].flip();
    isWithin |= crossing.cell < samples;
  }
  return isWithin && static_cast<double>(std::ranges::count(odd, true)) >= 0.98 * static_cast<double>(odd.size());
}

/// Moves the outermost vertices of ground that ends short of the sides of a space out to them.
bool stretchToSides(TriangleMesh& mesh, const BoundingBox& space, int up, double slack) {
  const BoundingBox bounds = mesh.bounds();
  bool moved = false;
  for (const int axis : {(up + 1) % 3, (up + 2) % 3}) {
    const double length = space.max[axis] - space.min[axis];
    const auto stretch = [&](double end, double side, double gap) {
      if (gap <= 0 || gap > slack + 0.03 * length) return;
      moved = true;
      for (Point& vertex : mesh.vertices) {
        if (std::abs(vertex[axis] - end) < 1e-5 * length) vertex[axis] = side;
      }
    };
    stretch(bounds.min[axis], space.min[axis], bounds.min[axis] - space.min[axis]);
    stretch(bounds.max[axis], space.max[axis], space.max[axis] - bounds.max[axis]);
  }
  return moved;
}

SettledMesh asGround(Surface surface, const OpenParts& rule, int up) {
  MeshDefects defects = surface.topology().defects;
  std::vector<Rim> holes;
  const Point size = rule.space.max - rule.space.min;
  for (Rim& rim : openRims(surface.topology())) {
    if (rim.radius > 0.25 * std::max(size[(up + 1) % 3], size[(up + 2) % 3])) {
      excuseEdges(rim, defects);
    } else if (!isCovered(rim, surface)) {
      holes.push_back(std::move(rim));
    }
  }
  TriangleMesh mended = withCaps(surface.topology(), holes);
  if (stretchToSides(mended, rule.space, up, rule.slack) || !holes.empty()) {
    surface = Surface(findTopology(std::move(mended)));
  }
  surface.makeGround(up);
  return {std::move(surface), defects};
}

/// For each patch, 4 π (V / A)²: the section of a round tube with its ratio of volume to area.
std::vector<double> sectionsOf(const MeshTopology& topology, const std::vector<Rim>& rims) {
  std::vector<Point> apexes(topology.patches.size());
  for (const Rim& rim : rims) apexes[rim.patch] = rim.center;
  std::vector<double> volumes(apexes.size());
  std::vector<double> areas(apexes.size());
  const auto add = [&](std::int32_t patch, const Point& a, const Point& b, const Point& c) {
    const Point normal = cross(b - a, c - a);
    volumes[patch] += dot(a - apexes[patch], normal) / 6;
    areas[patch] += magnitude(normal) / 2;
  };
  const std::vector<Point>& points = topology.mesh.vertices;
  for (std::size_t i = 0; i < topology.facets.size(); ++i) {
    const auto [a, b, c] = topology.mesh.triangles[i];
    add(topology.facets[i].patch, points[a], points[b], points[c]);
  }
  for (const Rim& rim : rims) {
    for (std::size_t i = 0; i < rim.vertices.size(); ++i) {
      add(rim.patch, points[rim.vertices[(i + 1) % rim.vertices.size()]], points[rim.vertices[i]], rim.center);
    }
  }
  for (std::size_t i = 0; i < areas.size(); ++i) areas[i] = 4 * std::numbers::pi * std::pow(volumes[i] / areas[i], 2);
  return areas;
}

/// A duct has two mouths or more that the fluid reaches. A mouth ends a tube and is no pinhole, or it is flared wider
/// than the duct.
SettledMesh withDuctsAsSheets(Surface surface, const BoundingBox& reach) {
  const MeshTopology& topology = surface.topology();
  const std::vector<Rim> rims = freeRims(surface);
  const std::vector<double> sections = sectionsOf(topology, rims);
  std::map<std::int32_t, std::vector<const Rim*>> mouths;
  for (const Rim& rim : rims) {
    BoundingBox bounds = emptyBox;
    for (const std::int32_t vertex : rim.vertices) bounds = joined(bounds, topology.mesh.vertices[vertex]);
    const double leastArea = (rim.steepness > tubeSteepness ? 0.2 : 1.5) * sections[rim.patch];
    if (rim.area > leastArea && overlap(bounds, reach)) mouths[rim.patch].push_back(&rim);
  }
  MeshDefects defects = topology.defects;
  std::vector<bool> sheets(topology.patches.size());
  for (const auto& [patch, own] : mouths) {
    if (own.size() < 2) continue;
    sheets[patch] = true;
    for (const Rim* rim : own) excuseEdges(*rim, defects);
  }
  surface.makeSheets(sheets);
  return {std::move(surface), defects};
}

}  // namespace

SettledMesh settleOpenParts(TriangleMesh mesh, const OpenParts& rule) {
  if (rule.kind == Kind::vessel) return asVessel(std::move(mesh));
  MeshTopology topology = findTopology(std::move(mesh));
  Surface surface(rule.kind == Kind::bridged ? std::move(topology) : welded(std::move(topology)));
  MeshDefects defects = surface.topology().defects;
  if (rule.kind == Kind::bridged || defects.openEdges == 0) return {std::move(surface), defects};
  if (rule.kind == Kind::sheet) {
    surface.makeSheets(std::vector(surface.topology().patches.size(), true));
    defects.openEdges = 0;
    return {std::move(surface), defects};
  }
  for (const int up : rule.upAxes) {
    if (rule.kind == Kind::ground || spans(surface, rule, up)) return asGround(std::move(surface), rule, up);
  }
  return withDuctsAsSheets(std::move(surface), rule.reach);
}

}  // namespace coppice::detail
