#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "coppice/geometry/mesh_parts.hpp"
#include "coppice/geometry/nearness.hpp"
#include "coppice/geometry/placement.hpp"
#include "coppice/geometry/shape.hpp"
#include "coppice/geometry/triangle_mesh.hpp"
#include "coppice/geometry/vessel_end.hpp"

namespace coppice {

/// What the parts of a mesh that are not closed stand for.
struct OpenParts {
  enum class Kind : std::uint8_t {
    bridged,   ///< A solid with holes.
    vessel,    ///< A vessel, whose open ends act as flat caps.
    sheet,     ///< Sheets, with fluid on both sides.
    ground,    ///< The top of a solid, along the first of `upAxes`.
    automatic  ///< Ground if they span `space` across one of `upAxes`. Otherwise ducts are sheets, and the rest
               ///< bridged.
  };

  Kind kind = Kind::bridged;
  BoundingBox space{};  ///< The domain. Ground reaches down to its bottom.
  std::vector<int> upAxes{};
  double slack = 0;     ///< Ground may end so far short of the sides of `space`, and is stretched to them.
  BoundingBox reach{};  ///< Where the fluid can enter the mouth of a duct.
};

/// The solid that a surface encloses. Closed parts may overlap and face either way, and holes are bridged.
/// A cell centre on the surface counts as lying just beyond it in x, then y, then z.
class MeshShape final : public Shape, public SurfaceLocator {
 public:
  /// Throws InputError for a mesh with no triangle, an index out of range or a vertex that is not finite.
  explicit MeshShape(TriangleMesh mesh, const Placement& placement = {}, const OpenParts& openParts = {});

  /// Whether every edge belongs to exactly two triangles, once identical vertices are merged.
  bool isWatertight() const;
  /// For a warning, such as "64 open edges and 2 flipped triangles". It also counts edges with over two triangles, and
  /// repeated triangles. Empty for a sound mesh. The rims of vessels, ducts, sheets and ground are no defects.
  std::string defects() const;
  bool isGround() const;
  /// Whether `OpenParts` made sheets of any part.
  bool hasSheets() const;
  /// Of a `vessel`: its open ends and flat caps. The largest come first, and equal ones go by x, then y, then z.
  const std::vector<VesselEnd>& vesselEnds() const;

  /// Null unless its groups have two names or more.
  std::shared_ptr<const MeshParts> groupParts() const;

  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace coppice
