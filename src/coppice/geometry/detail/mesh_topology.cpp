#include "coppice/geometry/detail/mesh_topology.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

namespace coppice::detail {
namespace {

using Triangle = std::array<std::int32_t, 3>;
constexpr std::int32_t none = -1;

std::uint64_t hashOf(const Point& point) {
  std::uint64_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // Adding zero turns -0 into 0, which it equals.
    hash = (hash ^ std::bit_cast<std::uint64_t>(point[axis] + 0.0)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return (hash * 0x9e3779b97f4a7c15) >> 32;
}

/// Lists each triangle once, with ascending corners and a count of copies that is signed accordingly.
/// Triangles with a repeated corner are left out. Returns the number of repeats.
std::int64_t mergeTriangles(std::vector<Triangle>& triangles, std::vector<Facet>& facets) {
  std::vector<std::pair<Triangle, std::int32_t>> given;
  given.reserve(triangles.size());
  for (Triangle triangle : triangles) {
    const auto [a, b, c] = triangle;
    if (a == b || b == c || c == a) continue;
    const bool even = ((a < b) == (b < c)) == (a < c);
    std::ranges::sort(triangle);
    given.emplace_back(triangle, even ? 1 : -1);
  }
  std::ranges::stable_sort(given);
  triangles.clear();
  for (const auto& [triangle, sign] : given) {
    if (triangles.empty() || triangles.back() != triangle) {
      triangles.push_back(triangle);
      facets.push_back({.patch = none});
    }
    facets.back().copies += sign;
  }
  return std::ssize(given) - std::ssize(triangles);
}

/// One triangle's side.
struct Side {
  std::int32_t upperVertex;
  std::int32_t triangle;
  std::int32_t direction;  ///< 1 if the triangle runs from the lower vertex to the upper one, and -1 otherwise.
};

/// The sides of triangles with ascending corners, grouped by the edge that they lie on.
class Edges {
 public:
  explicit Edges(const TriangleMesh& mesh) : sides_(3 * mesh.triangles.size()), starts_(mesh.vertices.size() + 1) {
    for (const auto& [a, b, c] : mesh.triangles) {
      starts_[a] += 2;
      starts_[b] += 1;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::int32_t triangle = 0; std::cmp_less(triangle, mesh.triangles.size()); ++triangle) {
      const auto [a, b, c] = mesh.triangles[triangle];
      sides_[--starts_[a]] = {b, triangle, 1};
      sides_[--starts_[b]] = {c, triangle, 1};
      sides_[--starts_[a]] = {c, triangle, -1};
    }
    for (std::size_t vertex = 0; vertex + 1 < starts_.size(); ++vertex) {
      std::ranges::sort(sidesFrom(vertex), {}, &Side::upperVertex);
    }
  }

  /// Calls `visit(sides)` for each edge. It may reorder them.
  template <class Visit>
  void forEach(const Visit& visit) {
    for (std::size_t vertex = 0; vertex + 1 < starts_.size(); ++vertex) {
      for (std::span<Side> rest = sidesFrom(vertex); !rest.empty();) {
        std::size_t count = 1;
        while (count < rest.size() && rest[count].upperVertex == rest[0].upperVertex) ++count;
        visit(rest.first(count));
        rest = rest.subspan(count);
      }
    }
  }

 private:
  std::span<Side> sidesFrom(std::size_t vertex) {
    return std::span(sides_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }

  std::vector<Side> sides_;
  std::vector<std::size_t> starts_;  ///< In `sides_`, for each lower vertex.
};

struct Neighbours {
  std::array<std::int32_t, 3> triangles{};
  std::array<bool, 3> opposed{};  ///< Whether that neighbour faces the other way.
  std::uint8_t count = 0;

  void add(std::int32_t triangle, bool facesOtherWay) {
    triangles[count] = triangle;
    opposed[count++] = facesOtherWay;
  }
};

/// Two-sided triangles join only each other, so a fin or an inner wall does not cut up the surface that it meets.
std::vector<Neighbours> findNeighbours(Edges& edges, const std::vector<Facet>& facets) {
  std::vector<Neighbours> neighbours(facets.size());
  const auto join = [&](std::span<const Side> sides) {
    if (sides.size() != 2) return;
    const bool opposed = sides[0].direction == sides[1].direction;
    neighbours[sides[0].triangle].add(sides[1].triangle, opposed);
    neighbours[sides[1].triangle].add(sides[0].triangle, opposed);
  };
  edges.forEach([&](std::span<Side> sides) {
    const auto twoSided =
        std::ranges::partition(sides, [&](const Side& side) { return facets[side.triangle].copies != 0; });
    join(sides.first(sides.size() - twoSided.size()));
    join(sides.last(twoSided.size()));
  });
  return neighbours;
}

/// Fills in the patches but for `closed`. Returns -1 for each triangle that has to be turned over, and 1 for the rest.
std::vector<std::int32_t> growPatches(MeshTopology& topology, const std::vector<Neighbours>& neighbours) {
  const TriangleMesh& mesh = topology.mesh;
  std::vector<Facet>& facets = topology.facets;
  std::vector<std::int32_t> turns(facets.size(), 1);
  std::vector<std::int32_t> members;
  for (std::int32_t seed = 0; std::cmp_less(seed, facets.size()); ++seed) {
    if (facets[seed].patch != none) continue;
    const auto patch = static_cast<std::int32_t>(topology.patches.size());
    const Point apex = mesh.vertices[mesh.triangles[seed][0]];
    double volume = 0;
    double areaAsGiven = 0;
    facets[seed].patch = patch;
    members.assign(1, seed);
    for (std::size_t next = 0; next < members.size(); ++next) {
      const std::int32_t triangle = members[next];
      const auto [a, b, c] = mesh.triangles[triangle];
      const Point normal = cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
      volume += turns[triangle] * dot(mesh.vertices[a] - apex, normal) / 6;
      areaAsGiven += turns[triangle] * facets[triangle].copies * std::sqrt(dot(normal, normal));
      const Neighbours& around = neighbours[triangle];
      for (int i = 0; i < around.count; ++i) {
        const std::int32_t neighbour = around.triangles[i];
        if (facets[neighbour].patch != none) continue;
        facets[neighbour].patch = patch;
        turns[neighbour] = around.opposed[i] ? -turns[triangle] : turns[triangle];
        members.push_back(neighbour);
      }
    }
    const bool twoSided = facets[seed].copies == 0;
    if ((twoSided ? volume : areaAsGiven) < 0) {
      for (const std::int32_t triangle : members) turns[triangle] = -turns[triangle];
      volume = -volume;
    }
    topology.patches.push_back({.twoSided = twoSided, .volume = volume});
  }
  return turns;
}

/// A patch is closed if it runs along each edge as often in one direction as in the other.
void markOpenPatches(MeshTopology& topology, Edges& edges, const std::vector<std::int32_t>& turns) {
  std::vector<std::int32_t> balances(topology.patches.size());
  edges.forEach([&](std::span<const Side> sides) {
    for (const Side& side : sides) {
      balances[topology.facets[side.triangle].patch] += side.direction * turns[side.triangle];
    }
    for (const Side& side : sides) {
      const std::int32_t patch = topology.facets[side.triangle].patch;
      if (std::exchange(balances[patch], 0) != 0) topology.patches[patch].closed = false;
    }
  });
}

}  // namespace

void mergeVertices(TriangleMesh& mesh) {
  std::vector<std::int32_t> table(std::bit_ceil(2 * mesh.vertices.size()), none);
  const std::size_t mask = table.size() - 1;
  std::vector<Point> distinct;
  std::vector<std::int32_t> renumbered;
  renumbered.reserve(mesh.vertices.size());
  for (const Point& vertex : mesh.vertices) {
    std::size_t slot = hashOf(vertex) & mask;
    while (table[slot] != none && distinct[table[slot]] != vertex) slot = (slot + 1) & mask;
    if (table[slot] == none) {
      table[slot] = static_cast<std::int32_t>(distinct.size());
      distinct.push_back(vertex);
    }
    renumbered.push_back(table[slot]);
  }
  mesh.vertices = std::move(distinct);
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& vertex : triangle) vertex = renumbered[vertex];
  }
}

std::vector<std::int32_t> connectedParts(TriangleMesh& mesh) {
  mergeVertices(mesh);
  std::vector<std::int32_t> parts(mesh.vertices.size());
  std::iota(parts.begin(), parts.end(), 0);
  const auto rootOf = [&](std::int32_t vertex) {
    while (parts[vertex] != vertex) vertex = parts[vertex] = parts[parts[vertex]];
    return vertex;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::array roots{rootOf(a), rootOf(b), rootOf(c)};
    for (const std::int32_t root : roots) parts[root] = std::ranges::min(roots);
  }
  for (std::int32_t& part : parts) part = parts[part];
  return parts;
}

MeshTopology findTopology(TriangleMesh mesh) {
  MeshTopology topology{.mesh = std::move(mesh)};
  mergeVertices(topology.mesh);
  MeshDefects& defects = topology.defects;
  defects.repeatedTriangles = mergeTriangles(topology.mesh.triangles, topology.facets);

  Edges edges(topology.mesh);
  edges.forEach([&](std::span<const Side> sides) {
    defects.openEdges += sides.size() == 1 ? 1 : 0;
    defects.crowdedEdges += sides.size() > 2 ? 1 : 0;
  });
  topology.watertight =
      !topology.facets.empty() && defects.repeatedTriangles + defects.openEdges + defects.crowdedEdges == 0;

  const std::vector<std::int32_t> turns = growPatches(topology, findNeighbours(edges, topology.facets));
  markOpenPatches(topology, edges, turns);
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (turns[i] < 0) std::swap(topology.mesh.triangles[i][1], topology.mesh.triangles[i][2]);
    defects.flippedTriangles += turns[i] * topology.facets[i].copies < 0 ? 1 : 0;
    topology.facets[i].copies = std::abs(topology.facets[i].copies);
  }
  return topology;
}

}  // namespace coppice::detail
