#include "coppice/flow/scenario/shapes.hpp"

#include <fmt/format.h>

#include <cmath>

#include <numbers>
#include "coppice/app/scenario/region_settings.hpp"
#include "coppice/core/magnitude.hpp"
#include "coppice/flow/scenario/scalars.hpp"
#include "coppice/flow/scenario/values.hpp"
#include "coppice/flow/scenario/volumes.hpp"
#include "coppice/geometry/primitives.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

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

/// A cylinder with ends, as a prism of many sides. In 2-D, a rectangle.
std::shared_ptr<const Shape> readDiskShape(const Setting& key, const Placement& placement, int dimensions,
                                           double spacing) {
  key.allowOnly({"center", "normal", "radius", "thickness"});
  const Point center = key["center"].point(dimensions);
  const Point normal = readDirection(key["normal"], dimensions);
  const double radius = key["radius"].positive();
  const Point half = normal * (key["thickness"].orElse(2 * spacing / placement.scale).positive() / 2);
  const Point across = cross(std::abs(normal.z) < 0.9 ? Point{0, 0, 1} : Point{1, 0, 0}, normal);
  const Point u = across / magnitude(across);
  const Point v = cross(normal, u);
  const std::int32_t sides = dimensions == 2 ? 4 : 256;
  TriangleMesh mesh;
  for (std::int32_t side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * (side + 0.5) / sides;
    const Point rim = dimensions == 2 ? std::copysign(radius, std::cos(angle)) * u +
                                            std::copysign(spacing / placement.scale, std::sin(angle)) * v
                                      : radius * (std::cos(angle) * u + std::sin(angle) * v);
    mesh.vertices.insert(mesh.vertices.end(), {center + rim - half, center + rim + half});
    const std::int32_t here = 2 * side;
    const std::int32_t next = 2 * ((side + 1) % sides);
    mesh.triangles.insert(mesh.triangles.end(), {{here, next, next + 1},
                                                 {here, next + 1, here + 1},
                                                 {2 * sides, next, here},
                                                 {2 * sides + 1, here + 1, next + 1}});
  }
  mesh.vertices.insert(mesh.vertices.end(), {center - half, center + half});
  return std::make_shared<MeshShape>(std::move(mesh), placement);
}

detail::Words withShapeKeys(const detail::Words& ownKeys) {
  detail::Words keys{"name",           "sphere", "cylinder", "box",    "mesh",      "groups", "open_mesh", "section",
                     "mesh_precision", "voxels", "scale",    "rotate", "translate", "inside", "wrap"};
  keys.insert(keys.end(), ownKeys.begin(), ownKeys.end());
  return keys;
}

std::vector<Setting> entriesWith(const Setting& list, const detail::Words& keys) {
  std::vector<Setting> entries = list.namedEntries(keys);
  for (const Setting& entry : entries) {
    if (entry["wrap"].exists()) entry["wrap"].flag();
    if (shapeKeyOf(entry).key() == "mesh") continue;
    for (const char* key : {"groups", "open_mesh", "section", "mesh_precision"}) {
      if (entry[key].exists()) entry[key].refuse("has a meaning only for a mesh");
    }
  }
  return entries;
}

}  // namespace

std::vector<Setting> shapeEntries(const Setting& list, const detail::Words& ownKeys) {
  return entriesWith(list, withShapeKeys(ownKeys));
}

std::vector<Setting> bodyEntries(const Setting& list, const Setting& scalars) {
  const detail::Words keys =
      withShapeKeys({"across_levels", "velocity", "spin", "wall_model", "roughness", "temperature", "heat_flux",
                     "conductivity", "density", "heat_capacity", "initial_temperature", "heat_source", "power",
                     "torque_center", "reference_area", "reference_length", "reference_velocity"});
  std::vector<Setting> entries = entriesWith(list, withScalarKeys(keys, scalars, ScalarKeys::valueAndFlux));
  if (std::ssize(entries) > lbm::FlowProblem::maxBodies) {
    list.refuse(fmt::format("may have at most {} entries", lbm::FlowProblem::maxBodies));
  }
  for (const Setting& entry : entries) {
    if (entry["across_levels"].exists()) entry["across_levels"].flag();
  }
  return entries;
}

Setting shapeKeyOf(const Setting& entry) {
  detail::Words keys{"sphere", "cylinder", "box", "mesh", "voxels"};
  // Only a zone gets this far with one.
  if (entry.value().find("disk") != nullptr) keys.emplace_back("disk");
  return entry.oneOf(keys);
}

bool isHollow(const Setting& entry) { return entry["inside"].orElse("solid").choice({"solid", "fluid"}) == "fluid"; }

bool mayWrap(const Setting& entry, bool byDefault) { return entry["wrap"].orElse(byDefault, false).flag(); }

std::vector<int> crossedAxes(const BoundingBox& bounds, const detail::Domain& domain) {
  const BoundingBox box = domain.grid.bounds();
  std::vector<int> axes;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double overhang = std::max(box.min[axis] - bounds.min[axis], bounds.max[axis] - box.max[axis]);
    if (domain.periodic.at(axis) && std::isfinite(overhang) && overhang > 1e-3 * domain.grid.spacing)
      axes.push_back(axis);
  }
  return axes;
}

int dimensionsOf(const Setting& entry) {
  const Setting key = shapeKeyOf(entry);
  if (key.key() == "mesh") return 3;
  return key[key.key() == "box" ? "min" : "center"].value().items.size() == 2 ? 2 : 3;
}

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

std::shared_ptr<const Shape> readShape(const Setting& entry, const Surroundings* around, const Log& log) {
  const Setting key = shapeKeyOf(entry);
  const detail::Domain* const domain = around != nullptr ? &around->domain : nullptr;
  if (key.key() == "voxels") return shapeOf(readVolume(entry, domain, log), key);
  const bool isMesh = key.key() == "mesh";
  const int dimensions = domain != nullptr ? domain->dimensions : dimensionsOf(entry);
  Placement placement = readPlacement(entry, isMesh, dimensions);
  if (around != nullptr && around->turn) placement = placement.followedBy(*around->turn);
  if (isMesh) return readMeshShape(entry, placement, around, log);
  const double spacing = domain != nullptr ? domain->grid.spacing : 1;
  if (key.key() == "disk") return readDiskShape(key, placement, dimensions, spacing);
  return key.key() == "box" ? readBox(key, placement, dimensions, spacing) : readRound(key, placement, dimensions);
}

}  // namespace coppice::flow
