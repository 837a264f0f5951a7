#include "coppice/geometry/mesh_shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/mesh_voxelizer.hpp"
#include "coppice/geometry/detail/open_parts.hpp"
#include "coppice/geometry/detail/silhouette.hpp"
#include "coppice/geometry/detail/transform.hpp"

namespace coppice {
namespace {

TriangleMesh checkedAndPlaced(TriangleMesh mesh, const Placement& placement) {
  if (mesh.triangles.empty()) throw InputError("the mesh has no triangles");
  for (const auto& triangle : mesh.triangles) {
    for (const std::int32_t vertex : triangle) {
      if (vertex < 0 || std::cmp_greater_equal(vertex, mesh.vertices.size())) {
        throw InputError(fmt::format("a triangle uses vertex {}, but the mesh has {}", vertex, mesh.vertices.size()));
      }
    }
  }
  const detail::Transform transform(placement);
  for (Point& vertex : mesh.vertices) {
    const Point placed = transform.apply(vertex);
    if (!detail::isFinite(placed)) throw InputError("the vertex " + detail::toText(vertex) + " has no finite place");
    vertex = placed;
  }
  return mesh;
}

std::shared_ptr<const MeshParts> partsOf(const TriangleMesh& mesh) {
  const auto isOther = [&](const MeshGroup& group) { return group.name != mesh.groups.front().name; };
  return std::ranges::any_of(mesh.groups, isOther) ? std::make_shared<MeshParts>(mesh) : nullptr;
}

}  // namespace

struct MeshShape::Parts {
  Parts(TriangleMesh mesh, const OpenParts& rule)
      : bounds(mesh.bounds()),
        groupParts(partsOf(mesh)),
        settled(detail::settleOpenParts(std::move(mesh), rule)),
        voxelizer(surface) {
    const std::optional<int> up = surface.upAxis();
    if (!up) return;
    bounds = detail::joined(bounds, surface.topology().mesh.bounds());
    bounds.min[*up] = std::min(bounds.min[*up], rule.space.min[*up]);
  }

  BoundingBox bounds;
  std::shared_ptr<const MeshParts> groupParts;
  detail::SettledMesh settled;
  const detail::Surface& surface = settled.surface;
  detail::MeshVoxelizer voxelizer;
};

MeshShape::MeshShape(TriangleMesh mesh, const Placement& placement, const OpenParts& openParts)
    : parts_(std::make_shared<const Parts>(checkedAndPlaced(std::move(mesh), placement), openParts)) {}

bool MeshShape::isWatertight() const { return parts_->surface.topology().watertight; }

bool MeshShape::isGround() const { return parts_->surface.upAxis().has_value(); }

bool MeshShape::hasSheets() const { return parts_->surface.hasSheets(); }

const std::vector<VesselEnd>& MeshShape::vesselEnds() const { return parts_->settled.ends; }

std::string MeshShape::defects() const {
  const detail::MeshDefects& counts = parts_->settled.defects;
  std::vector<std::string> kinds;
  const auto add = [&](std::int64_t count, const char* noun, const char* rest = "") {
    if (count > 0) kinds.push_back(fmt::format("{} {}{}{}", count, noun, count == 1 ? "" : "s", rest));
  };
  add(counts.openEdges, "open edge");
  add(counts.crowdedEdges, "edge", " with over two triangles");
  add(counts.flippedTriangles, "flipped triangle");
  add(counts.repeatedTriangles, "repeated triangle");
  if (kinds.size() < 2) return kinds.empty() ? "" : kinds[0];
  return fmt::format("{} and {}", fmt::join(kinds.begin(), kinds.end() - 1, ", "), kinds.back());
}

std::shared_ptr<const MeshParts> MeshShape::groupParts() const { return parts_->groupParts; }

BoundingBox MeshShape::bounds() const { return parts_->bounds; }

void MeshShape::voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                         std::span<std::uint16_t> labels) const {
  const CellInterval candidates = cells.intersection(detail::Lattice::of(grid).cellsIn(parts_->bounds));
  parts_->voxelizer.voxelize(grid, cells, candidates, label, labels);
}

double MeshShape::frontalArea(const BoundingBox& clip) const {
  return detail::surfaceSilhouette(parts_->surface, detail::intersection(clip, parts_->bounds));
}

std::optional<SurfaceHit> MeshShape::firstHit(const Point& from, const Point& to) const {
  return parts_->surface.firstHit(from, to);
}

void MeshShape::markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  parts_->surface.markNear(grid, cells, near);
}

TriangleMesh MeshShape::triangles(const BoundingBox& clip, double edge) const {
  return parts_->surface.triangles(clip, edge);
}

bool MeshShape::surfaceMeets(const BoundingBox& box) const { return parts_->surface.meets(box); }

}  // namespace coppice
