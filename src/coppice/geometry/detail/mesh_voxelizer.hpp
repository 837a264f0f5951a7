#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "coppice/geometry/detail/surface.hpp"

namespace coppice::detail {

/// Finds the cells inside a surface. Any number of threads may use it at once.
///
/// A cell is inside if the closed patches wind around it, or if the open ones do, in the same sense, as seen from at
/// least four of the six axis directions. So a hole misleads only the rays that pass through it. Ground is
/// seen from above alone.
///
/// Rays span the whole mesh. They are cast in square tiles when first needed, and kept for the other blocks in line.
class MeshVoxelizer {
 public:
  explicit MeshVoxelizer(const Surface& surface) : surface_(&surface) {}

  /// As `Shape::voxelize`, but it looks only at `candidates`, which lie within `cells`.
  void voxelize(const Grid& grid, const CellInterval& cells, const CellInterval& candidates, std::uint16_t label,
                std::span<std::uint16_t> labels) const;

 private:
  struct Tile;
  /// The lattice's origin and spacing, then the rays' axis and first cell.
  using TileKey = std::pair<std::array<double, 4>, std::array<std::int64_t, 4>>;

  void addVotes(const Lattice& lattice, int axis, const CellInterval& chunk, std::span<std::int8_t> votes) const;
  std::shared_ptr<const Tile> tileOf(const RayBundle& rays) const;

  const Surface* surface_;
  mutable std::mutex mutex_;
  mutable std::map<TileKey, std::shared_ptr<const Tile>> tiles_;
  mutable std::size_t tileBytes_ = 0;
};

}  // namespace coppice::detail
