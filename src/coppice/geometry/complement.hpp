#pragma once

#include <memory>

#include "coppice/geometry/nearness.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice {

/// All of space but another shape, whose inside so becomes the fluid of a pipe or a vessel. The surface is the same.
class Complement final : public Shape, public SurfaceLocator {
 public:
  /// Throws UsageError for a null pointer.
  explicit Complement(std::shared_ptr<const Shape> hollow);

  /// Infinite.
  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  /// That of the hollow, as the solid around it has no outline.
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;
  bool isVoxels() const override { return hollow_->isVoxels(); }

 private:
  std::shared_ptr<const Shape> hollow_;
};

}  // namespace coppice
