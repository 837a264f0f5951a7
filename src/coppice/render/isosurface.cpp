// Marching cubes on the dual of the leaves. The eight cells about a corner of the finest of them span a cube between
// their centres, which collapses where some are one coarser cell, and so still meets its neighbours.
#include "coppice/render/isosurface.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/render/leaf_tiles.hpp"

namespace coppice::detail {
namespace {

using Leaf = LeafTile::Leaf;

/// A cube's corner above the threshold, and one beside it that is not. The bits of a corner are its x, y and z.
using Edge = std::pair<int, int>;
using Polygon = std::vector<Edge>;

constexpr Cell offsetOf(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

/// On each face the surface cuts off the runs of corners that are not `inside`. That leaves diagonal ones joined, as a
/// thin vortex is, and two cubes agree on the face between them.
std::vector<Polygon> polygonsOf(int inside) {
  const auto isInside = [inside](int corner) { return (inside >> corner & 1) != 0; };
  std::map<Edge, Edge> next;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int base = (face % 2) << axis;
    const int first = 1 << (axis + 1 + face % 2) % 3;
    const int second = 1 << (axis + 2 - face % 2) % 3;
    const std::array ring{base, base + first, base + first + second, base + second};  // Clockwise from outside.
    for (int i = 0; i < 4; ++i) {
      if (!isInside(ring[i]) || isInside(ring[(i + 1) % 4])) continue;
      int last = i + 1;
      while (!isInside(ring[(last + 1) % 4])) ++last;
      next[{ring[i], ring[(i + 1) % 4]}] = {ring[(last + 1) % 4], ring[last % 4]};
    }
  }
  std::vector<Polygon> polygons;
  while (!next.empty()) {
    Polygon& polygon = polygons.emplace_back();
    for (Edge edge = next.begin()->first; next.contains(edge); edge = next.extract(edge).mapped()) {
      polygon.push_back(edge);
    }
  }
  return polygons;
}

const std::vector<Polygon>& tabledPolygonsOf(int inside) {
  static const auto table = [] {
    std::array<std::vector<Polygon>, 256> all;
    for (int i = 0; i < 256; ++i) all[i] = polygonsOf(i);
    return all;
  }();
  return table[inside];
}

/// Linear interpolation of the square itself would make spikes of the peaks.
float rootOf(double value) { return static_cast<float>(std::copysign(std::sqrt(std::abs(value)), value)); }

class TileTracer {
 public:
  /// `colours` may be empty.
  TileTracer(const Grid& grid, const LeafTile& tile, std::span<const float> roots, float threshold,
             std::span<const float> colours)
      : tile_(&tile),
        cells_(tile.cells()),
        origin_(grid.origin),
        spacing_(std::ldexp(grid.spacing, -tile.level)),
        roots_(roots),
        colours_(colours),
        threshold_(threshold) {
    for (int corner = 0; corner < 8; ++corner) steps_[corner] = cells_.indexOf(cells_.min + offsetOf(corner));
  }

  /// The cube whose lowest corner is `base`.
  void traceCube(const Cell& base, const std::function<void(const SurfaceTriangle&)>& draw) const {
    const std::int64_t index = cells_.indexOf(base);
    int inside = 0;
    for (int corner = 0; corner < 8; ++corner)
      inside |= (roots_[index + steps_[corner]] > threshold_ ? 1 : 0) << corner;
    if (inside == 0 || inside == 255 || !owns(base)) return;
    for (const Polygon& polygon : tabledPolygonsOf(inside)) {
      const std::size_t count = polygon.size();
      const double share = 1 / static_cast<double>(count);
      std::array<SurfacePoint, 12> points;
      SurfacePoint middle;
      for (std::size_t i = 0; i < count; ++i) {
        const SurfacePoint& point = points[i] =
            crossing(base + offsetOf(polygon[i].first), base + offsetOf(polygon[i].second));
        middle = {middle.position + share * point.position, middle.normal + share * point.normal,
                  middle.value + share * point.value};
      }
      if (count == 3) draw({points[0], points[1], points[2]});
      for (std::size_t i = 0; count > 3 && i < count; ++i) draw({middle, points[i], points[(i + 1) % count]});
    }
  }

 private:
  Leaf leafAt(const Cell& cell) const { return tile_->leaves[cells_.indexOf(cell)]; }
  double rootAt(const Cell& cell) const { return roots_[cells_.indexOf(cell)]; }

  /// A cube belongs to the first of its finest cells.
  bool owns(const Cell& base) const {
    bool owned = false;
    for (int corner = 7; corner >= 0; --corner) {
      const Cell cell = base + offsetOf(corner);
      if (leafAt(cell) == Leaf::finer) return false;
      if (leafAt(cell) == Leaf::same) owned = tile_->own.contains(cell);
    }
    return owned;
  }

  /// Of the leaf at a cell's place, in cells.
  Point centerOf(const Cell& cell) const {
    return leafAt(cell) == Leaf::coarser ? (cell / 2 * 2).as<double>() + Point{1, 1, 1}
                                         : cell.as<double>() + Point{0.5, 0.5, 0.5};
  }

  Point gradientAt(const Cell& cell) const {
    Point gradient;
    for (int axis = 0; axis < 3; ++axis) {
      const auto beside = [&](std::int64_t side) {
        const Cell other = cell + side * offsetOf(1 << axis);
        return leafAt(other) == Leaf::finer ? cell : other;
      };
      const Cell low = beside(-1);
      const Cell high = beside(1);
      gradient[axis] = (rootAt(high) - rootAt(low)) / std::max(centerOf(high)[axis] - centerOf(low)[axis], 1.0);
    }
    return gradient;
  }

  SurfacePoint crossing(const Cell& inner, const Cell& outer) const {
    const bool isCut = leafAt(outer) == Leaf::none;
    const double share = isCut ? 0.5 : (rootAt(inner) - threshold_) / (rootAt(inner) - rootAt(outer));
    const auto between = [share](const auto& a, const auto& b) { return a + share * (b - a); };
    SurfacePoint point{.value = std::numeric_limits<double>::quiet_NaN()};
    Point place = between(centerOf(inner), centerOf(outer));
    if (isCut) {
      // On the window's face, straight out from the leaf's centre.
      point.normal = (outer - inner).as<double>();
      place = centerOf(inner) + (leafAt(inner) == Leaf::coarser ? 1 : 0.5) * point.normal;
    } else {
      const Point gradient = between(gradientAt(inner), gradientAt(outer));
      point.normal = -gradient / std::max(std::sqrt(dot(gradient, gradient)), 1e-100);
    }
    point.position = origin_ + spacing_ * place;
    if (!colours_.empty()) {
      point.value = between(colours_[cells_.indexOf(inner)], colours_[cells_.indexOf(isCut ? inner : outer)]);
    }
    return point;
  }

  const LeafTile* tile_;
  CellInterval cells_;
  Point origin_;
  double spacing_;
  std::span<const float> roots_;
  std::span<const float> colours_;
  float threshold_;
  std::array<std::int64_t, 8> steps_{};  ///< From a cube's lowest corner to each, in the values.
};

}  // namespace

double traceIsosurface(const Forest& forest, const Grid& grid, const CellInterval& window, const Isosurface& surface,
                       const std::function<void(const SurfaceTriangle&)>& draw) {
  const auto larger = [](float a, float b) { return std::max(a, b); };
  const LeafTiles leaves(forest, window);
  const float threshold = rootOf(surface.threshold);
  float largest = 0;
  leaves.forEachBatch([&](std::vector<LeafTile> batch) {
    std::vector<std::vector<float>> values = leaves.read(batch, surface.field);
    // Most tiles hold no surface, and need no colours.
    std::vector<LeafTile> tiles;
    std::vector<std::vector<float>> roots;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const float peak = std::ranges::max(values[i]);
      largest = larger(largest, peak);
      if (rootOf(peak) <= threshold) continue;
      for (float& value : values[i]) value = rootOf(value);
      tiles.push_back(std::move(batch[i]));
      roots.push_back(std::move(values[i]));
    }
    const auto colours =
        surface.colouring ? leaves.read(tiles, *surface.colouring) : std::vector<std::vector<float>>(tiles.size());
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      const TileTracer tracer(grid, tiles[i], roots[i], threshold, colours[i]);
      const CellInterval bases{tiles[i].own.min - Cell{1, 1, 1}, tiles[i].own.max};
      forEachTask(bases.size().z, [&](std::int64_t layer) {
        CellInterval plane = bases;
        plane.max.z = plane.min.z += layer;
        plane.forEach([&](const Cell& base) { tracer.traceCube(base, draw); });
      });
    }
  });
  return forest.communicator().allReduce(largest, larger);
}

}  // namespace coppice::detail
