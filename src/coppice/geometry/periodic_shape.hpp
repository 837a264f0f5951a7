#pragma once

#include <array>
#include <memory>

#include "coppice/geometry/nearness.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice {

/// The part of a shape that lies in a tile, repeated without end along some axes. A surface that lies in the tile's
/// faces is none. A tile that is longer than the period gives the union of overlapping images.
class PeriodicShape final : public Shape, public SurfaceLocator {
 public:
  /// A period of 0 is none, and the tile then has no faces across that axis. Throws UsageError for a null pointer, a
  /// negative period, and a tile without end along a period.
  PeriodicShape(std::shared_ptr<const Shape> shape, const BoundingBox& tile, const Point& periods);

  /// The image of a point that is nearest to the tile's middle.
  Point inTile(Point point) const;

  /// Infinite along the axes on which it repeats. The boxes that the other calls take must be finite along those.
  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  /// If it repeats along x, that of a whole period.
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;
  bool isVoxels() const override { return shape_->isVoxels(); }

 private:
  template <class Visit>
  void forEachShift(const BoundingBox& box, const Visit& visit) const;
  bool liesInFace(const Point& point, const Point& normal, double tolerance) const;
  std::optional<SurfaceHit> hitInTile(const Point& from, const Point& to) const;

  std::shared_ptr<const Shape> shape_;
  BoundingBox tile_;  ///< Infinite along the other axes.
  Point periods_;
  BoundingBox part_;  ///< The shape's bounds within the tile.
};

/// For a mesh of many parts, such as a packing, whose centres lie within one period: adds the periodic images of the
/// parts that cross the faces of `box`. Any other mesh is returned as it is.
TriangleMesh withPeriodicImages(TriangleMesh mesh, const BoundingBox& box, const std::array<bool, 3>& periodic);

}  // namespace coppice
