#include "coppice/geometry/detail/surface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/geometry/detail/near_triangle.hpp"
#include "coppice/geometry/detail/segment.hpp"
#include "coppice/geometry/detail/surface_meets.hpp"
#include "coppice/geometry/detail/tessellation.hpp"

namespace coppice::detail {
namespace {

/// About as many points of a patch are tried to see whether it lies within others.
constexpr std::size_t cavityProbes = 1000;

double enclosedVolume(const Patch& patch) { return patch.closed ? std::abs(patch.volume) : 0; }

int outwardWeight(const Patch& patch) { return patch.volume < 0 ? -1 : 1; }

}  // namespace

Surface::Surface(MeshTopology topology) : topology_(std::move(topology)), tree_(topology_.mesh) {
  const BoundingBox bounds = topology_.mesh.bounds();
  const Point size = bounds.max - bounds.min;
  resolution_ = std::max({size.x, size.y, size.z}) * 0x1p-20;
  // An open, two-sided patch is a fin or an inner wall, unless the whole mesh is written that way.
  const bool allTwoSided = std::ranges::all_of(topology_.patches, &Patch::twoSided);
  for (const Patch& patch : topology_.patches) {
    const bool counts = !patch.twoSided || allTwoSided;
    weights_.push_back(patch.closed ? outwardWeight(patch) : static_cast<int>(counts));
    hasOpenPatches_ |= !patch.closed && counts;
  }
  keepCavities();
}

void Surface::makeSheets(const std::vector<bool>& patches) {
  hasOpenPatches_ = false;
  for (std::size_t patch = 0; patch < patches.size(); ++patch) {
    if (topology_.patches[patch].closed) continue;
    if (patches[patch]) weights_[patch] = 0;
    hasSheets_ |= patches[patch];
    hasOpenPatches_ |= weights_[patch] != 0;
  }
}

void Surface::makeGround(int up) {
  upAxis_ = up;
  std::vector<double> upwardAreas(weights_.size());
  for (std::int32_t triangle = 0; std::cmp_less(triangle, topology_.facets.size()); ++triangle) {
    const auto [a, b, c] = cornersOf(triangle);
    upwardAreas[topology_.facets[triangle].patch] += cross(b - a, c - a)[up];
  }
  for (std::size_t patch = 0; patch < weights_.size(); ++patch) {
    if (!topology_.patches[patch].closed) weights_[patch] = upwardAreas[patch] < 0 ? -1 : 1;
  }
}

std::vector<Crossing> Surface::crossings(const RayBundle& rays) const {
  std::vector<Crossing> found;
  tree_.forEachNear(rays.bounds(),
                    [&](std::int32_t triangle) { addCrossings(rays, cornersOf(triangle), triangle, found); });
  return found;
}

Winding Surface::stepAt(const Crossing& crossing) const {
  const Facet& facet = topology_.facets[crossing.triangle];
  const std::int32_t step = crossing.sign * weights_[facet.patch];
  if (topology_.patches[facet.patch].closed) return {.closed = step};
  // Parts that share a face each bring a copy of it, and only with all copies do their open patches close.
  return {.open = step * std::max(facet.copies, 1)};
}

int Surface::votesOf(const Winding& behind, const Winding& total) const {
  constexpr int decisive = votesNeeded + 6;
  if (behind.closed != 0) return decisive;
  if (upAxis_) return behind.open > total.open ? decisive : 0;
  return std::clamp(behind.open, -1, 1) + std::clamp(behind.open - total.open, -1, 1);
}

std::pair<int, int> Surface::votingAxes() const {
  if (upAxis_) return {*upAxis_, *upAxis_ + 1};
  return {0, hasOpenPatches_ ? 3 : 1};
}

RayBundle Surface::rayThrough(const Point& point, int axis) const {
  const Point spacing{resolution_, resolution_, resolution_};
  return {.lattice = {point - 0.5 * spacing, spacing}, .axis = axis, .cells = CellInterval::ofSize({1, 1, 1})};
}

bool Surface::holds(const Point& point) const {
  int votes = 0;
  for (auto [axis, end] = votingAxes(); axis < end; ++axis) {
    Winding behind;
    Winding total;
    for (const Crossing& crossing : crossings(rayThrough(point, axis))) {
      if (crossing.cell <= 0) behind += stepAt(crossing);
      total += stepAt(crossing);
    }
    votes += votesOf(behind, total);
  }
  return std::abs(votes) >= votesNeeded;
}

std::optional<SurfaceHit> Surface::firstHit(const Point& from, const Point& to) const {
  const Segment segment(from, to);
  if (segment.isPoint()) return std::nullopt;
  std::optional<SurfaceHit> first;
  // A link that only touches a closed part's edge crosses it with ties broken one way, and not the other. It passes, so
  // that a symmetric body stays symmetric. That is safe unless an end lies on the surface, and needs the one rule.
  bool onlyTouches = true;
  tree_.forEachNear(segment.bounds(), [&](std::int32_t triangle) {
    const std::array<Point, 3> corners = cornersOf(triangle);
    if (!overlap(boundsOf(corners), segment.bounds())) return;
    const Contact contact = segment.contactWith(corners);
    if (contact.crossesOtherwise || contact.endsInPlane) onlyTouches = false;
    if (!contact.crosses) return;
    if (!topology_.patches[topology_.facets[triangle].patch].closed) onlyTouches = false;
    const SurfaceHit hit = segment.hitOn(corners);
    if (!first || hit.fraction < first->fraction) first = hit;
  });
  return onlyTouches ? std::nullopt : first;
}

void Surface::markNear(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  tree_.forEachNear(grownByLinks(Lattice::of(grid).boundsOf(cells), grid),
                    [&](std::int32_t triangle) { markNearTriangle(grid, cells, cornersOf(triangle), near); });
}

TriangleMesh Surface::triangles(const BoundingBox& clip, double edge) const {
  Tessellation result(clip, edge);
  tree_.forEachNear(clip, [&](std::int32_t triangle) {
    std::array<Point, 3> corners = cornersOf(triangle);
    if (weights_[topology_.facets[triangle].patch] < 0) std::swap(corners[1], corners[2]);
    result.add(corners);
  });
  return result.finish();
}

/// A closed patch that faces the other way than the largest one is a cavity if larger patches surround it.
/// Otherwise it is a part whose normals are flipped.
void Surface::keepCavities() {
  const std::vector<Patch>& patches = topology_.patches;
  if (patches.size() < 2) return;
  const int usualWeight = outwardWeight(*std::ranges::max_element(patches, {}, enclosedVolume));
  std::vector<std::vector<std::int32_t>> candidates(patches.size());
  for (std::int32_t triangle = 0; std::cmp_less(triangle, topology_.facets.size()); ++triangle) {
    const std::int32_t index = topology_.facets[triangle].patch;
    const Patch& patch = patches[index];
    if (patch.closed && !patch.twoSided && outwardWeight(patch) != usualWeight) candidates[index].push_back(triangle);
  }

  const TriangleMesh& mesh = topology_.mesh;
  for (std::size_t index = 0; index < patches.size(); ++index) {
    const std::vector<std::int32_t>& triangles = candidates[index];
    bool surrounded = !triangles.empty();
    for (std::size_t i = 0; surrounded && i < triangles.size(); i += 1 + triangles.size() / cavityProbes) {
      surrounded = std::ranges::all_of(mesh.triangles[triangles[i]], [&](std::int32_t vertex) {
        return liesInLargerPatches(mesh.vertices[vertex], patches[index]);
      });
    }
    if (surrounded) weights_[index] = -weights_[index];
  }
}

bool Surface::liesInLargerPatches(const Point& point, const Patch& patch) const {
  int winding = 0;
  for (const Crossing& crossing : crossings(rayThrough(point, 0))) {
    const Patch& other = topology_.patches[topology_.facets[crossing.triangle].patch];
    if (crossing.cell <= 0 && enclosedVolume(other) > enclosedVolume(patch)) {
      winding += crossing.sign * outwardWeight(other);
    }
  }
  return winding > 0;
}

bool Surface::meets(const BoundingBox& box) const {
  return tree_.anyNear(box, [&](std::int32_t triangle) {
    const auto [a, b, c] = cornersOf(triangle);
    return hullMeets(std::array{a, b, c}, {b - a, c - b, a - c}, box);
  });
}

}  // namespace coppice::detail
