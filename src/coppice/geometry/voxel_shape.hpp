#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "coppice/comm/communicator.hpp"
#include "coppice/geometry/nearness.hpp"
#include "coppice/geometry/placement.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice {

/// A segmented volume, at one bit a voxel.
struct VoxelImage {
  Cell size;
  std::vector<bool> solid;  ///< x runs fastest, then y.
  Point spacing;            ///< A voxel's edges. Zero where a file does not state them.
  Point origin;             ///< The lowest corner of the first voxel.
  /// If set, it stands for `solid[index]`, and the image need hold nothing. Many threads call it at once.
  std::function<bool(std::int64_t index)> lookUp{};
};

/// The solid voxels of an image, as a staircase. A cell is solid if its centre lies in one, whatever the grid's
/// spacing. A centre between two voxels belongs to the upper one. Beyond the image there is no solid.
class VoxelShape final : public Shape, public SurfaceLocator {
 public:
  /// Along each axis of `mirror`, the image is followed by its mirror image, so that the whole is periodic.
  /// Throws InputError unless the image's size and spacing are positive, and it holds as many voxels as its size says.
  explicit VoxelShape(VoxelImage image, const std::array<bool, 3>& mirror = {}, const Placement& placement = {});

  /// Of the whole image with its mirror images, pores included.
  BoundingBox bounds() const override;
  void voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                std::span<std::uint16_t> labels) const override;
  double frontalArea(const BoundingBox& clip) const override;
  /// The same, where each rank looks at one slab of the image. Collective.
  double frontalArea(const BoundingBox& clip, const Communicator& ranks) const;
  bool surfaceMeets(const BoundingBox& box) const override;
  bool isVoxels() const override { return true; }

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace coppice
