#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "coppice/geometry/detail/mesh_topology.hpp"
#include "coppice/geometry/detail/ray_crossings.hpp"
#include "coppice/geometry/detail/triangle_tree.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice::detail {

/// How often a half-ray has entered the body, less the times it has left.
/// Closed patches count apart from open ones, as only their count is the same from every direction.
struct Winding {
  std::int32_t closed = 0;
  std::int32_t open = 0;

  Winding& operator+=(const Winding& other) {
    closed += other.closed;
    open += other.open;
    return *this;
  }
};

/// A mesh that is ready for rays: each triangle knows what a step through it does to the winding number.
class Surface {
 public:
  explicit Surface(MeshTopology topology);

  /// These patches, if they are open, enclose nothing.
  void makeSheets(const std::vector<bool>& patches);
  /// The open patches enclose what lies below them along an axis.
  void makeGround(int up);

  const MeshTopology& topology() const { return topology_; }
  std::optional<int> upAxis() const { return upAxis_; }
  bool hasSheets() const { return hasSheets_; }

  /// In no particular order.
  std::vector<Crossing> crossings(const RayBundle& rays) const;
  Winding stepAt(const Crossing& crossing) const;
  /// What a ray says of a point, from the winding behind the point and that of the whole ray. A point is inside if the
  /// magnitude of the sum over the axes that vote is at least `votesNeeded`.
  int votesOf(const Winding& behind, const Winding& total) const;
  static constexpr int votesNeeded = 4;
  /// The first axis that votes, and the one past the last.
  std::pair<int, int> votingAxes() const;
  bool holds(const Point& point) const;

  /// As those of `Shape`.
  std::optional<SurfaceHit> firstHit(const Point& from, const Point& to) const;
  void markNear(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const;
  TriangleMesh triangles(const BoundingBox& clip, double edge) const;
  bool meets(const BoundingBox& box) const;

 private:
  std::array<Point, 3> cornersOf(std::int32_t triangle) const {
    const auto [a, b, c] = topology_.mesh.triangles[triangle];
    return {topology_.mesh.vertices[a], topology_.mesh.vertices[b], topology_.mesh.vertices[c]};
  }
  void keepCavities();
  bool liesInLargerPatches(const Point& point, const Patch& patch) const;
  RayBundle rayThrough(const Point& point, int axis) const;

  MeshTopology topology_;
  TriangleTree tree_;
  std::vector<std::int32_t> weights_;  ///< For each patch: 1 or -1 for a step through its front, or 0 to ignore it.
  bool hasOpenPatches_ = false;        ///< Whether `Winding::open` can differ from zero.
  bool hasSheets_ = false;
  std::optional<int> upAxis_;
  double resolution_ = 0;  ///< The cells in which a single point is looked at.
};

}  // namespace coppice::detail
