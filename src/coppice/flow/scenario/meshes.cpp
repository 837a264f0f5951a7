#include "coppice/flow/scenario/meshes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/transform.hpp"
#include "coppice/geometry/periodic_shape.hpp"
#include "coppice/io/mesh_file.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

TriangleMesh readPlacedMesh(const Setting& entry, const Placement& placement) {
  const std::filesystem::path file = entry["mesh"].file();
  TriangleMesh mesh = loadFor(entry["mesh"], [&] { return readMesh(file); });
  const bool rounds = entry["mesh_precision"].orElse("fp64", "fp32").choice({"fp64", "fp32"}) == "fp32";
  const detail::Transform transform(placement);
  for (Point& vertex : mesh.vertices) {
    for (int axis = 0; rounds && axis < 3; ++axis) vertex[axis] = static_cast<float>(vertex[axis]);
    vertex = transform.apply(vertex);
  }
  return mesh;
}

TriangleMesh chosenBy(const Setting& groups, const TriangleMesh& whole) {
  detail::Words patterns;
  for (const Setting& item : groups.items()) patterns.push_back(item.text());
  if (patterns.empty()) groups.refuse("must name at least one group");
  return loadFor(groups, [&] { return selectGroups(whole, patterns); });
}

/// Brings the section of a 2-D run to z = 0. A mesh that ends within a cell of it is stretched along z, so that it
/// fills the depth of the cells.
void moveToSection(const Setting& entry, double spacing, TriangleMesh& mesh) {
  const BoundingBox bounds = mesh.bounds();
  const double depth = bounds.max.z - bounds.min.z;
  const double inset = std::min(depth / 2, spacing / 100);
  const Setting shift = entry["translate"];
  const bool isChosen = shift.value().items.size() == 3 && shift.point(3).z != 0;
  double section = bounds.min.z > inset || bounds.max.z < -inset
                       ? (isChosen ? 0 : bounds.center().z)
                       : std::min(std::max(0.0, bounds.min.z + inset), bounds.max.z - inset);
  section = entry["section"].orElse(section, 0.0).number();
  const double room = std::min(section - bounds.min.z, bounds.max.z - section);
  const double stretch = room > 0 && room < spacing ? spacing / room : 1;
  for (Point& vertex : mesh.vertices) vertex.z = (vertex.z - section) * stretch;
}

/// Ground hides the face below it, so that must be one on which nothing is prescribed. Up is the last axis, or y if
/// only that has a floor and the mesh has relief along it.
std::vector<int> upAxesOf(const Surroundings& around, const BoundingBox& mesh) {
  const auto isBare = [&](int axis, lbm::FaceType type) {
    const lbm::Face& face = around.faces.at(2 * axis);
    return !around.domain.periodic.at(axis) && face.type == type && face.velocity.isZero() && !face.heat.temperature &&
           !face.heat.flux && face.scalars.empty();
  };
  const int last = around.domain.dimensions - 1;
  if (isBare(last, lbm::FaceType::wall)) return {last};
  std::vector<int> axes;
  if (isBare(last, lbm::FaceType::slip)) axes.push_back(last);
  if (last == 2 && mesh.max.y > mesh.min.y && isBare(1, lbm::FaceType::wall)) axes.push_back(1);
  return axes;
}

/// The domain off its walls, with what lies beyond its open faces, and beyond periodic ones that the mesh wraps round.
BoundingBox reachOfFluid(const Surroundings& around, const BoundingBox& mesh) {
  const detail::Domain& domain = around.domain;
  BoundingBox reach = domain.grid.bounds();
  for (int axis = 0; axis < 3; ++axis) {
    const auto margin = [&](int side) {
      const lbm::FaceType type = around.faces.at(2 * axis + side).type;
      const bool isOpen = domain.periodic.at(axis)
                              ? mesh.max[axis] - mesh.min[axis] < domain.size()[axis] - domain.grid.spacing
                              : type != lbm::FaceType::wall && type != lbm::FaceType::slip;
      return isOpen && axis < domain.dimensions ? -detail::infinity : 0.49 * domain.grid.spacing;
    };
    reach.min[axis] += margin(0);
    reach.max[axis] -= margin(1);
  }
  return reach;
}

/// The domain, moved along periodic axes to the middle of a mesh that does not cover it.
BoundingBox periodAround(const BoundingBox& mesh, const detail::Domain& domain) {
  BoundingBox box = domain.grid.bounds();
  for (const int axis : crossedAxes(mesh, domain)) {
    if (mesh.min[axis] <= box.min[axis] && mesh.max[axis] >= box.max[axis]) continue;
    box.min[axis] = mesh.center()[axis] - domain.size()[axis] / 2;
    box.max[axis] = box.min[axis] + domain.size()[axis];
  }
  return box;
}

OpenParts readOpenParts(const Setting& entry, const Surroundings* around, const BoundingBox& mesh) {
  using Kind = OpenParts::Kind;
  const Setting key = entry["open_mesh"].orElse("auto", "bridged");
  const std::string choice = key.choice({"auto", "bridged", "sheet", "ground"});
  if (choice == "bridged") return {};
  if (isHollow(entry)) {
    if (choice != "auto") key.refuse(R"(must be "auto" or "bridged" with inside = "fluid")");
    return {Kind::vessel};
  }
  if (choice == "sheet") return {Kind::sheet};
  OpenParts rule{choice == "auto" ? Kind::automatic : Kind::ground, periodAround(mesh, around->domain),
                 upAxesOf(*around, mesh), around->domain.grid.spacing, reachOfFluid(*around, mesh)};
  if (rule.kind == Kind::ground && rule.upAxes.empty()) rule.upAxes = {around->domain.dimensions - 1};
  return rule;
}

/// The flow takes a surface that lies in a face of the domain for none. So this moves the triangles that lie in a
/// periodic face just off it, unless the mesh spans the period. Empty if there are none.
std::optional<TriangleMesh> clearOfPeriodicFaces(const TriangleMesh& mesh, const detail::Domain& domain) {
  const BoundingBox bounds = mesh.bounds();
  const double clearance = 0.004 * domain.grid.spacing;
  std::optional<TriangleMesh> moved;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double period = domain.size()[axis];
    if (!domain.periodic.at(axis) || bounds.max[axis] - bounds.min[axis] > period - domain.grid.spacing) continue;
    const auto offset = [&](const Point& vertex) {
      return std::remainder(vertex[axis] - domain.grid.origin[axis], period);
    };
    const auto isInFace = [&](std::int32_t vertex) { return std::abs(offset(mesh.vertices[vertex])) < clearance / 2; };
    if (std::ranges::none_of(mesh.triangles,
                             [&](const auto& corners) { return std::ranges::all_of(corners, isInFace); }))
      continue;
    if (!moved) moved = mesh;
    for (Point& vertex : moved->vertices) {
      if (std::abs(offset(vertex)) < clearance / 2) vertex[axis] += clearance - offset(vertex);
    }
  }
  return moved;
}

void describeOpenParts(const Setting& key, const MeshShape& shape, const MeshShape& wholeFile, bool isGuess,
                       const Log& log) {
  if (isGuess && shape.isGround()) {
    log.info("note: " + key.about(R"(spans the domain, so it is ground; open_mesh = "sheet" leaves fluid below it)"));
  } else if (isGuess && shape.hasSheets()) {
    log.info("note: " +
             key.about(R"(has a tube with open ends, which fluid passes through; open_mesh = "bridged" fills it)"));
  }
  if (const std::string defects = wholeFile.defects(); !defects.empty()) {
    log.warning(key.about(fmt::format(
        R"({} {}. The body is what the surface encloses, with its holes bridged; the field "solid" shows the result)",
        wholeFile.isWatertight() ? "has" : "is not watertight: it has", defects)));
  }
}

}  // namespace

TriangleMesh readChosenTriangles(const Setting& entry, const Placement& placement) {
  TriangleMesh mesh = readPlacedMesh(entry, placement);
  return entry["groups"].exists() ? chosenBy(entry["groups"], mesh) : mesh;
}

std::shared_ptr<const MeshShape> readMeshShape(const Setting& entry, const Placement& placement,
                                               const Surroundings* around, const Log& log) {
  const Setting key = entry["mesh"];
  TriangleMesh mesh = readPlacedMesh(entry, placement);
  std::optional<TriangleMesh> whole;
  if (const Setting groups = entry["groups"]; groups.exists()) {
    whole = std::move(mesh);
    mesh = chosenBy(groups, *whole);
  }
  const bool isFlat = around != nullptr && around->domain.dimensions == 2;
  if (isFlat) {
    moveToSection(entry, around->domain.grid.spacing, mesh);
    if (whole) whole->vertices = mesh.vertices;
  } else if (entry["section"].exists()) {
    entry["section"].refuse("has a meaning only in a 2-D run");
  }
  OpenParts rule = readOpenParts(entry, around, mesh.bounds());
  // A selection is usually open, which is no fault of the file, and makes it no duct.
  std::optional<MeshShape> wholeFile;
  if (whole) wholeFile = loadFor(key, [&] { return MeshShape(std::move(*whole), {}, rule); });
  if (wholeFile && rule.kind == OpenParts::Kind::automatic && !wholeFile->hasSheets()) rule.reach = detail::emptyBox;

  if (around != nullptr && !crossedAxes(mesh.bounds(), around->domain).empty()) {
    const std::size_t given = mesh.triangles.size();
    std::array periodic = around->domain.periodic;
    periodic[2] &= !isFlat;
    mesh = withPeriodicImages(std::move(mesh), around->domain.grid.bounds(), periodic);
    if (mesh.triangles.size() > given && !mayWrap(entry)) mesh.triangles.resize(given);
  }
  std::optional<TriangleMesh> cleared = around != nullptr ? clearOfPeriodicFaces(mesh, around->domain) : std::nullopt;
  auto shape = loadFor(key, [&] { return std::make_shared<MeshShape>(std::move(mesh), Placement{}, rule); });
  if (cleared && !shape->isWatertight() && mayWrap(entry))
    shape = std::make_shared<MeshShape>(std::move(*cleared), Placement{}, rule);
  describeOpenParts(key, *shape, wholeFile ? *wholeFile : *shape, rule.kind == OpenParts::Kind::automatic, log);
  return shape;
}

}  // namespace coppice::flow
