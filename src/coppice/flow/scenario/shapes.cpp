#include "coppice/flow/scenario/shapes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coppice/app/scenario/region_settings.hpp"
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

}  // namespace

std::vector<Setting> bodyEntries(const Setting& list) {
  std::vector<Setting> entries = list.namedEntries(
      {"name",       "sphere",      "cylinder",       "box",           "mesh",           "groups",
       "open_mesh",  "section",     "mesh_precision", "voxels",        "scale",          "rotate",
       "translate",  "inside",      "wrap",           "across_levels", "velocity",       "spin",
       "wall_model", "temperature", "heat_flux",      "torque_center", "reference_area", "reference_velocity"});
  if (std::ssize(entries) > lbm::FlowProblem::maxBodies) {
    list.refuse(fmt::format("may have at most {} entries", lbm::FlowProblem::maxBodies));
  }
  for (const Setting& entry : entries) {
    for (const char* key : {"wrap", "across_levels"}) {
      if (entry[key].exists()) entry[key].flag();
    }
    if (shapeKeyOf(entry).key() == "mesh") continue;
    for (const char* key : {"groups", "open_mesh", "section", "mesh_precision"}) {
      if (entry[key].exists()) entry[key].refuse("has a meaning only for a mesh");
    }
  }
  return entries;
}

Setting shapeKeyOf(const Setting& entry) { return entry.oneOf({"sphere", "cylinder", "box", "mesh", "voxels"}); }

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
  const Placement placement = readPlacement(entry, isMesh, dimensions);
  if (isMesh) return readMeshShape(entry, placement, around, log);
  if (key.key() != "box") return readRound(key, placement, dimensions);
  return readBox(key, placement, dimensions, domain != nullptr ? domain->grid.spacing : 1);
}

}  // namespace coppice::flow
