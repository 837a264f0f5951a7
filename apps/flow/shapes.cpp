#include "shapes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coppice/app/detail/region_settings.hpp"
#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/io/mesh_file.hpp"
#include "coppice/io/voxel_file.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

/// A mesh is 3-D even in a 2-D run, and may be turned and moved to choose the section.
Placement readPlacement(const Setting& entry, bool isMesh, int dimensions) {
  const double scale = entry["scale"].orElse(1).positive();
  const Setting rotate = entry["rotate"].orElse(Value::vector(Cell{}));
  const Setting translate = entry["translate"].orElse(Value::vector(Cell{}, dimensions));
  if (rotate.value().items.size() != 3) rotate.refuse("must be three angles in degrees, about x, y and z");
  const Point angles = rotate.point(3);
  if (dimensions == 2 && !isMesh && (angles.x != 0 || angles.y != 0))
    rotate.refuse("can turn a 2-D shape only about z");
  return {scale, angles, translate.point(isMesh && translate.value().items.size() == 3 ? 3 : dimensions)};
}

std::shared_ptr<const Shape> readRound(const Setting& key, const Placement& placement, int dimensions) {
  const bool isCylinder = key.key() == "cylinder";
  key.allowOnly(isCylinder ? detail::Words{"center", "radius", "axis"} : detail::Words{"center", "radius"});
  const Point center = key["center"].point(dimensions);
  const double radius = key["radius"].positive();
  if (dimensions == 2) {
    if (isCylinder && key["axis"].exists()) key["axis"].choice({"z"});
    return std::make_shared<Cylinder>(center, radius, 2, placement);
  }
  if (isCylinder) return std::make_shared<Cylinder>(center, radius, key["axis"].axis(3), placement);
  return std::make_shared<Sphere>(center, radius, placement);
}

std::shared_ptr<const Shape> readBox(const Setting& key, const Placement& placement, int dimensions, double spacing) {
  BoundingBox box = coppice::detail::readBounds(key, dimensions);
  if (dimensions == 2) {
    box.max.z = spacing / placement.scale;
    box.min.z = -box.max.z;
  }
  return std::make_shared<Box>(box, placement);
}

/// Gives the errors of `load` the place of `key`.
template <class Load>
auto loadFor(const Setting& key, const Load& load) {
  try {
    return load();
  } catch (const InputError& error) {
    key.refuse(fmt::format("cannot be used: {}", error.what()));
  }
}

std::shared_ptr<const Shape> readMeshShape(const Setting& key, const Setting& groups, const Placement& placement,
                                           const OpenParts& rule, const Log& log) {
  const std::filesystem::path file = key.file();
  TriangleMesh mesh = loadFor(key, [&] { return readMesh(file); });
  std::optional<MeshShape> whole;
  if (groups.exists()) {
    detail::Words patterns;
    for (const Setting& item : groups.items()) patterns.push_back(item.text());
    if (patterns.empty()) groups.refuse("must name at least one group");
    // A selection is usually open, which is no fault of the file.
    whole = loadFor(key, [&] { return MeshShape(mesh, placement); });
    mesh = loadFor(groups, [&] { return selectGroups(mesh, patterns); });
  }
  const auto shape = loadFor(key, [&] { return std::make_shared<MeshShape>(std::move(mesh), placement, rule); });
  const MeshShape& judged = whole ? *whole : *shape;
  if (const std::string defects = judged.defects(); !defects.empty()) {
    log.warning(key.about(fmt::format(
        R"({} {}. The body is what the surface encloses, with its holes bridged; the field "solid" shows the result)",
        judged.isWatertight() ? "has" : "is not watertight: it has", defects)));
  }
  return shape;
}

VoxelImage readImage(const Setting& key) {
  key.allowOnly({"file", "size", "type", "solid", "spacing", "mirror", "array"});
  const std::filesystem::path file = key["file"].file();
  VoxelFileOptions options;
  if (key["array"].exists()) options.array = key["array"].text();
  const Setting solid = key["solid"];
  if (!solid.exists()) solid.refuse("is missing; it lists the stored values that are solid, such as [255]");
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

PlacedShape readVolume(const Setting& entry, const Setting& key, const detail::Domain* domain) {
  VoxelImage image = readImage(key);
  const int dimensions = domain != nullptr ? domain->dimensions : (image.size.z == 1 ? 2 : 3);
  const Placement placement = readPlacement(entry, image.size.z > 1, dimensions);
  const Setting spacing = key["spacing"];
  if (!spacing.exists() && image.spacing.x == 0) {
    if (domain == nullptr) spacing.refuse("is missing; without a voxel's edge, [domain] needs its max and spacing");
    spacing.replace(domain->grid.spacing / placement.scale);
  }
  if (spacing.exists()) image.spacing = Point{1, 1, 1} * spacing.positive();
  if (dimensions == 2 && image.size.z == 1) image.origin.z = -image.spacing.z / 2;
  std::array<bool, 3> mirror{};
  for (const Setting& axis : key["mirror"].orElse(Value::list()).items()) mirror.at(axis.axis(dimensions)) = true;
  const double edge = std::min({image.spacing.x, image.spacing.y, image.spacing[dimensions - 1]}) * placement.scale;
  return {loadFor(key, [&] { return std::make_shared<VoxelShape>(std::move(image), mirror, placement); }), dimensions,
          edge};
}

int dimensionsOf(const Setting& key) {
  if (key.key() == "mesh") return 3;
  return key[key.key() == "box" ? "min" : "center"].value().items.size() == 2 ? 2 : 3;
}

}  // namespace

Setting shapeKeyOf(const Setting& entry) { return entry.oneOf({"sphere", "cylinder", "box", "mesh", "voxels"}); }

PlacedShape readShape(const Setting& entry, const detail::Domain* domain, const Log& log) {
  const Setting key = shapeKeyOf(entry);
  const bool isMesh = key.key() == "mesh";
  if (entry["groups"].exists() && !isMesh) entry["groups"].refuse("has a meaning only for a mesh");
  if (key.key() == "voxels") return readVolume(entry, key, domain);
  const int dimensions = domain != nullptr ? domain->dimensions : dimensionsOf(key);
  const Placement placement = readPlacement(entry, isMesh, dimensions);
  const bool isVessel = entry["inside"].orElse("solid").choice({"solid", "fluid"}) == "fluid";
  const OpenParts rule{isVessel ? OpenParts::Kind::vessel : OpenParts::Kind::bridged};
  if (isMesh) return {readMeshShape(key, entry["groups"], placement, rule, log), dimensions};
  if (key.key() != "box") return {readRound(key, placement, dimensions), dimensions};
  return {readBox(key, placement, dimensions, domain != nullptr ? domain->grid.spacing : 1), dimensions};
}

}  // namespace coppice::flow
