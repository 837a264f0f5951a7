#include "coppice/geometry/detail/rims.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::detail {
namespace {

/// Side 3 t + i leads from corner i of triangle t to the next.
class Sides {
 public:
  static constexpr std::int32_t open = -1;
  static constexpr std::int32_t crowded = -2;

  explicit Sides(const TriangleMesh& mesh) : mesh_(&mesh), opposites_(3 * mesh.triangles.size(), open) {
    std::vector<std::pair<std::int64_t, std::int32_t>> edges;
    edges.reserve(opposites_.size());
    for (std::int32_t side = 0; side < count(); ++side) {
      edges.emplace_back(std::int64_t{std::min(from(side), to(side))} << 32 | std::max(from(side), to(side)), side);
    }
    std::ranges::sort(edges);
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
      while (end < edges.size() && edges[end].first == edges[first].first) ++end;
      for (std::size_t i = first; i < end && end - first > 1; ++i) {
        opposites_[edges[i].second] = end - first == 2 ? edges[first + end - 1 - i].second : crowded;
      }
    }
  }

  std::int32_t count() const { return static_cast<std::int32_t>(opposites_.size()); }
  std::int32_t from(std::int32_t side) const { return corner(side, 0); }
  std::int32_t to(std::int32_t side) const { return corner(side, 1); }
  /// That of the other triangle at the edge, or `open`, or `crowded`.
  std::int32_t opposite(std::int32_t side) const { return opposites_[side]; }
  Point step(std::int32_t side) const { return mesh_->vertices[to(side)] - mesh_->vertices[from(side)]; }

  /// The perpendicular from a side to its triangle's third corner.
  Point altitude(std::int32_t side) const {
    const Point along = step(side);
    const Point offset = mesh_->vertices[corner(side, 2)] - mesh_->vertices[from(side)];
    return offset - along * (dot(offset, along) / dot(along, along));
  }

 private:
  std::int32_t corner(std::int32_t side, int ahead) const { return mesh_->triangles[side / 3][(side + ahead) % 3]; }

  const TriangleMesh* mesh_;
  std::vector<std::int32_t> opposites_;
};

using Chain = std::vector<std::int32_t>;

/// The loops among some sides of one patch. Loops that touch at a vertex are parted there.
std::vector<Chain> loopsOf(const Sides& sides, const Chain& given) {
  std::multimap<std::int32_t, std::int32_t> unused;
  for (const std::int32_t side : given) unused.emplace(sides.from(side), side);
  std::vector<Chain> loops;
  while (!unused.empty()) {
    Chain path;
    std::map<std::int32_t, std::ptrdiff_t> places;
    for (auto next = unused.begin(); next != unused.end();) {
      const std::int32_t end = sides.to(next->second);
      places[next->first] = std::ssize(path);
      path.push_back(next->second);
      unused.erase(next);
      if (const auto met = places.find(end); met != places.end()) {
        const Chain& loop = loops.emplace_back(path.begin() + met->second, path.end());
        path.resize(path.size() - loop.size());
        for (const std::int32_t side : loop) places.erase(sides.from(side));
      }
      next = unused.find(end);
    }
  }
  return loops;
}

/// The wall is the triangles of the loop's sides if those are open, and otherwise the ones opposite.
std::optional<Rim> rimOf(const MeshTopology& topology, const Sides& sides, const Chain& loop) {
  const std::vector<Point>& points = topology.mesh.vertices;
  Rim rim{.patch = topology.facets[loop[0] / 3].patch};
  const Point start = points[sides.from(loop[0])];
  const auto fanOf = [&](std::int32_t side) { return 0.5 * cross(points[sides.from(side)] - start, sides.step(side)); };
  double length = 0;
  for (const std::int32_t side : loop) {
    rim.vertices.push_back(sides.from(side));
    rim.normal += fanOf(side);
    length += magnitude(sides.step(side));
  }
  rim.area = magnitude(rim.normal);
  constexpr double widestCrack = 1e-4;
  if (rim.area <= widestCrack * length * length) return std::nullopt;
  rim.normal = rim.normal / rim.area;

  Point moment;
  Point lean;
  double height = 0;
  for (const std::int32_t side : loop) {
    const Point middle = points[sides.from(side)] - start + 0.5 * sides.step(side);
    const double share = magnitude(sides.step(side)) / length;
    moment += middle * (2 * dot(fanOf(side), rim.normal) / (3 * rim.area));
    height += share * dot(middle, rim.normal);
    const Point wall = sides.altitude(sides.opposite(side) < 0 ? side : sides.opposite(side));
    if (wall != Point{}) lean += wall * (share / magnitude(wall));
  }
  rim.steepness = dot(lean, rim.normal);
  // Of an oblique tube's wall, only the half at the tips of the cut leans.
  if (lean != Point{}) rim.axis = facing(2.0 * lean - rim.steepness * rim.normal, -lean);
  // A rim that is not flat has its centre in its mean plane.
  rim.center = start + moment + (height - dot(moment, rim.normal)) * rim.normal;
  if (rim.steepness < 0) rim.normal = -rim.normal;
  rim.steepness = std::abs(rim.steepness);
  for (const std::int32_t vertex : rim.vertices) {
    rim.radius = std::max(rim.radius, magnitude(cross(points[vertex] - rim.center, rim.normal)));
  }
  return rim;
}

/// Spreads a region from a triangle over those in its plane. Gives the sides around it, or none unless all are sharp.
Chain sharpOutline(const Sides& sides, std::int32_t seed, std::vector<std::int32_t>& regions) {
  constexpr double flatSine = 0.15;
  constexpr double sharpSine = 0.4;
  constexpr double sliver = 1e-3;
  Point normal = cross(sides.step(3 * seed), sides.step(3 * seed + 1));
  if (normal == Point{}) return {};
  normal = normal / magnitude(normal);
  Chain outline;
  bool isSharp = true;
  regions[seed] = seed;
  for (std::vector pending{seed}; !pending.empty();) {
    const std::int32_t triangle = pending.back();
    pending.pop_back();
    for (std::int32_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const std::int32_t other = sides.opposite(side);
      isSharp &= other >= 0;
      if (other < 0 || regions[other / 3] == seed) continue;
      const Point beyond = sides.altitude(other);
      const double rise = std::abs(dot(beyond, normal));
      const bool isFlat =
          rise <= flatSine * magnitude(beyond) || magnitude(beyond) < sliver * magnitude(sides.step(side));
      if (isFlat && regions[other / 3] < 0) {
        regions[other / 3] = seed;
        pending.push_back(other / 3);
      } else {
        isSharp &= rise > sharpSine * magnitude(beyond);
        outline.push_back(side);
      }
    }
  }
  return isSharp ? outline : Chain{};
}

/// With each triangle as often as it was given. A sheet given for both sides stays so, unless all of the mesh is.
TriangleMesh withCopies(const MeshTopology& topology) {
  const bool allTwoSided = std::ranges::all_of(topology.patches, &Patch::twoSided);
  TriangleMesh mesh{.vertices = topology.mesh.vertices};
  for (std::size_t i = 0; i < topology.facets.size(); ++i) {
    const auto& triangle = topology.mesh.triangles[i];
    const std::int32_t copies = topology.facets[i].copies;
    mesh.triangles.insert(mesh.triangles.end(), std::max(copies, 1), triangle);
    if (copies == 0 && !allTwoSided) mesh.triangles.push_back({triangle[1], triangle[0], triangle[2]});
  }
  return mesh;
}

}  // namespace

std::vector<Rim> openRims(const MeshTopology& topology) {
  if (topology.defects.openEdges == 0) return {};
  const Sides sides(topology.mesh);
  std::map<std::int32_t, Chain> byPatch;
  for (std::int32_t side = 0; side < sides.count(); ++side) {
    if (sides.opposite(side) == Sides::open) byPatch[topology.facets[side / 3].patch].push_back(side);
  }
  std::vector<Rim> rims;
  for (const auto& [patch, open] : byPatch) {
    for (const Chain& loop : loopsOf(sides, open)) {
      if (std::optional<Rim> rim = rimOf(topology, sides, loop)) rims.push_back(std::move(*rim));
    }
  }
  return rims;
}

std::vector<Rim> flatRims(const MeshTopology& topology) {
  const Sides sides(topology.mesh);
  // The largest triangles know their planes best.
  std::vector<std::pair<double, std::int32_t>> seeds;
  for (std::int32_t side = 0; side < sides.count(); side += 3) {
    seeds.emplace_back(-magnitude(cross(sides.step(side), sides.step(side + 1))), side / 3);
  }
  std::ranges::sort(seeds);
  std::vector<std::int32_t> regions(seeds.size(), -1);
  std::vector<Rim> rims;
  for (const auto& [size, seed] : seeds) {
    if (regions[seed] >= 0) continue;
    const std::vector<Chain> loops = loopsOf(sides, sharpOutline(sides, seed, regions));
    if (loops.size() != 1) continue;
    if (std::optional<Rim> rim = rimOf(topology, sides, loops[0])) rims.push_back(std::move(*rim));
  }
  return rims;
}

bool hasCorners(const Rim& rim, const TriangleMesh& mesh) {
  constexpr double cornerCosine = 0.6;
  const auto at = [&](std::size_t i) { return mesh.vertices[rim.vertices[i % rim.vertices.size()]]; };
  for (std::size_t i = 0; i < rim.vertices.size(); ++i) {
    const Point before = at(i + 1) - at(i);
    const Point after = at(i + 2) - at(i + 1);
    if (dot(before, after) < cornerCosine * magnitude(before) * magnitude(after)) return true;
  }
  return false;
}

TriangleMesh withCaps(const MeshTopology& topology, const std::vector<Rim>& rims) {
  TriangleMesh mesh = withCopies(topology);
  for (const Rim& rim : rims) {
    const auto hub = static_cast<std::int32_t>(mesh.vertices.size());
    mesh.vertices.push_back(rim.center);
    for (std::size_t i = 0; i < rim.vertices.size(); ++i) {
      mesh.triangles.push_back({rim.vertices[(i + 1) % rim.vertices.size()], rim.vertices[i], hub});
    }
  }
  return mesh;
}

MeshTopology welded(MeshTopology topology) {
  if (topology.defects.openEdges == 0) return topology;
  const BoundingBox bounds = topology.mesh.bounds();
  const double resolution = magnitude(bounds.max - bounds.min) * 0x1p-23;
  const Sides sides(topology.mesh);
  std::map<std::tuple<double, double, double>, Point> firstAt;
  bool moved = false;
  for (std::int32_t side = 0; side < sides.count(); ++side) {
    if (sides.opposite(side) != Sides::open) continue;
    for (const std::int32_t vertex : {sides.from(side), sides.to(side)}) {
      Point& point = topology.mesh.vertices[vertex];
      const Point place = (point - bounds.min) / resolution;
      const Point first =
          firstAt.try_emplace({std::round(place.x), std::round(place.y), std::round(place.z)}, point).first->second;
      moved |= std::exchange(point, first) != first;
    }
  }
  if (!moved) return topology;
  const MeshDefects before = topology.defects;
  topology = findTopology(withCopies(topology));
  topology.defects.flippedTriangles += before.flippedTriangles;
  return topology;
}

}  // namespace coppice::detail
