#pragma once

#include <array>
#include <memory>
#include <optional>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/core/log.hpp"
#include "coppice/geometry/voxel_shape.hpp"

namespace coppice::flow {

/// The image of a [[body]] with `voxels`, before it is mirrored.
struct Volume {
  VoxelImage image;
  Placement placement;
  int dimensions = 3;

  /// A voxel's shortest.
  double edge() const;
  double length(int axis) const;
  /// The image's axis that lies along one of the domain, unless it is tilted.
  std::optional<int> axisAlong(int domainAxis) const;
  /// Whether its first and last slices across an axis differ more than any two that follow each other.
  bool facesMismatch(int axis) const;
};

/// With no domain, the dimensions follow from the image, which has to state its spacing.
Volume readVolume(const detail::Setting& entry, const detail::Domain* domain, const Log& log);

/// The axes in the `mirror` of a body's `voxels`.
std::array<bool, 3> readMirror(const detail::Setting& voxels, int dimensions);

std::shared_ptr<const Shape> shapeOf(Volume volume, const detail::Setting& voxels);

}  // namespace coppice::flow
