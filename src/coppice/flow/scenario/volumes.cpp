#include "coppice/flow/scenario/volumes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/geometry/detail/transform.hpp"
#include "coppice/io/voxel_file.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

VoxelImage readImage(const Setting& key, const Log& log) {
  key.allowOnly({"file", "size", "type", "solid", "threshold", "spacing", "mirror", "array"});
  const std::filesystem::path file = key["file"].file();
  VoxelFileOptions options;
  if (key["array"].exists()) options.array = key["array"].text();
  options.note = [&](const std::string& text) { log.info("note: " + text); };
  if (key["threshold"].exists()) options.threshold = key["threshold"].number();
  const Setting solid = key["solid"];
  if (!solid.exists() && !options.threshold) {
    solid.refuse(
        R"(is missing; it lists the stored values that are solid, such as [255]. A grey scan takes a "threshold")");
  }
  for (const Setting& item : solid.items()) options.solid.push_back(item.number());
  if (const Setting size = key["size"]; size.exists() || isRawVoxelFile(file)) {
    if (const std::string kind = detail::extensionOf(file); !size.exists() && (kind == ".zip" || kind == ".gz")) {
      key["file"].refuse("seems to be compressed, so unpack it");
    }
    if (!size.exists()) size.refuse("is missing; a raw file does not say how many voxels it has along each axis");
    options.size = size.counts(size.value().items.size() == 2 ? 2 : 3);
  }
  if (key["type"].exists() || isRawVoxelFile(file)) {
    options.type = key["type"].orElse("uint8").choice(
        {"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"});
  }
  return loadFor(key, [&] { return mapVoxels(file, options); });
}

}  // namespace

double Volume::edge() const {
  return std::min({image.spacing.x, image.spacing.y, image.spacing[dimensions - 1]}) * placement.scale;
}

double Volume::length(int axis) const {
  return static_cast<double>(image.size[axis]) * image.spacing[axis] * placement.scale;
}

std::optional<int> Volume::axisAlong(int domainAxis) const {
  const detail::Transform transform(placement);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(transform.axes().at(axis)[domainAxis]) == 1) return axis;
  }
  return std::nullopt;
}

bool Volume::facesMismatch(int axis) const {
  constexpr std::int64_t mostLines = 128;
  const Cell& size = image.size;
  Cell lines = componentMin(size, {mostLines, mostLines, mostLines});
  lines[axis] = size[axis];
  const auto isSolid = [&](const Cell& voxel) {
    const std::int64_t index = CellInterval::ofSize(size).indexOf(voxel);
    return image.lookUp ? image.lookUp(index) : image.solid[index];
  };
  // Between each slice and the next, which for the last is the first.
  std::vector<double> changes(size[axis]);
  CellInterval::ofSize(lines).forEach([&](const Cell& sample) {
    const Cell voxel{sample.x * size.x / lines.x, sample.y * size.y / lines.y, sample.z * size.z / lines.z};
    Cell next = voxel;
    next[axis] = (voxel[axis] + 1) % size[axis];
    if (isSolid(voxel) != isSolid(next)) ++changes[voxel[axis]];
  });
  const double acrossFaces = std::exchange(changes.back(), 0);
  const double within = std::ranges::max(changes);
  // With room for the scatter of a count.
  return acrossFaces > within + 2 * std::sqrt(within);
}

Volume readVolume(const Setting& entry, const detail::Domain* domain, const Log& log) {
  const Setting key = shapeKeyOf(entry);
  VoxelImage image = readImage(key, log);
  const int dimensions = domain != nullptr ? domain->dimensions : (image.size.z == 1 ? 2 : 3);
  const Placement placement = readPlacement(entry, image.size.z > 1, dimensions);
  const Setting spacing = key["spacing"];
  if (!spacing.exists() && image.spacing.x == 0) {
    if (domain == nullptr) spacing.refuse("is missing; without a voxel's edge, [domain] needs its max and spacing");
    spacing.replace(domain->grid.spacing / placement.scale);
  }
  if (spacing.exists()) image.spacing = Point{1, 1, 1} * spacing.positive();
  if (dimensions == 2 && image.size.z == 1) image.origin.z = -image.spacing.z / 2;
  return {std::move(image), placement, dimensions};
}

std::array<bool, 3> readMirror(const Setting& voxels, int dimensions) {
  std::array<bool, 3> mirror{};
  for (const Setting& axis : voxels["mirror"].orElse(detail::Value::list()).items())
    mirror.at(axis.axis(dimensions)) = true;
  return mirror;
}

std::shared_ptr<const Shape> shapeOf(Volume volume, const Setting& voxels) {
  const std::array<bool, 3> mirror = readMirror(voxels, volume.dimensions);
  return loadFor(voxels,
                 [&] { return std::make_shared<VoxelShape>(std::move(volume.image), mirror, volume.placement); });
}

}  // namespace coppice::flow
