#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "coppice/core/cell_interval.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice {

/// Where a segment meets a surface.
struct SurfaceHit {
  double fraction = 0;  ///< Of the segment, from 0 to 1.
  Point normal;         ///< A unit vector, towards the side that the segment comes from.
};

/// A solid in space. It never changes, and any number of threads may use it at once.
class Shape {
 public:
  virtual ~Shape() = default;

  /// Infinite along an axis on which the shape has no end.
  virtual BoundingBox bounds() const = 0;

  /// Sets `labels[cells.indexOf(cell)]` to `label` where it is 0 and the cell's centre lies inside.
  /// Whether a cell is inside depends on the grid and that cell alone, never on `cells`.
  virtual void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                        std::span<std::uint16_t> labels) const = 0;

  /// The area, seen along x, of the part that lies in `clip`.
  virtual double frontalArea(const BoundingBox& clip) const = 0;

  /// The first point of the surface on the way from `from` to `to`. A shape that gives none is a staircase of cells.
  /// For a link between two cell centres it agrees with `voxelize`, also on the side that a centre on the surface has.
  virtual std::optional<SurfaceHit> firstHit(const Point& /*from*/, const Point& /*to*/) const { return std::nullopt; }

  /// Sets `near[cells.indexOf(cell)]` to 1 for at least each cell from whose centre a segment to a neighbour's centre
  /// can meet the surface. That finds parts so thin that no centre lies in them.
  virtual void markNearSurface(const Grid& /*grid*/, const CellInterval& /*cells*/,
                               std::span<std::uint8_t> /*near*/) const {}

  /// Triangles for pictures of the surface within `clip`, cut off at its faces. They share their vertices, face out of
  /// the solid, and have no side much longer than `edge`. A staircase gives none.
  virtual TriangleMesh triangles(const BoundingBox& /*clip*/, double /*edge*/) const { return {}; }

  /// Whether it is made of cubes, whose edges and corners are its own, as a scan's voxels are.
  virtual bool isVoxels() const { return false; }
};

}  // namespace coppice
