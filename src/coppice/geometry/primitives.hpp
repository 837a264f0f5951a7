#pragma once

#include <array>

#include "coppice/geometry/nearness.hpp"
#include "coppice/geometry/placement.hpp"
#include "coppice/geometry/shape.hpp"

// The constructors throw InputError for a size that is not positive, and for a number that is not finite.
namespace coppice {

/// A cell centre on the surface is outside.
class Sphere final : public Shape, public SurfaceLocator {
 public:
  Sphere(Point center, double radius, const Placement& placement = {});

  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;

 private:
  Point center_;
  double radius_;
};

/// A cylinder with no end. A cell centre on the surface is outside.
class Cylinder final : public Shape, public SurfaceLocator {
 public:
  /// `axis` is 0, 1 or 2 for x, y or z, before the placement.
  Cylinder(Point center, double radius, int axis, const Placement& placement = {});

  /// After the placement.
  const Point& center() const { return center_; }
  double radius() const { return radius_; }
  const Point& direction() const { return direction_; }

  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;

 private:
  Point center_;
  double radius_;
  Point direction_;  ///< A unit vector.
};

/// A cell centre on a lower face is inside and one on an upper face is not, so a box n cells long holds n cells.
class Box final : public Shape, public SurfaceLocator {
 public:
  explicit Box(BoundingBox box, const Placement& placement = {});

  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  double frontalArea(const BoundingBox& clip) const override;
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const override;
  void markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const override;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const override;
  bool surfaceMeets(const BoundingBox& box) const override;

 private:
  Point center_;
  Point halfSize_;
  std::array<Point, 3> axes_;  ///< Unit vectors along the edges.
  BoundingBox bounds_;
};

}  // namespace coppice
