#include "coppice/flow/scenario/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "coppice/core/text.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/heat.hpp"
#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/flow/scenario/values.hpp"
#include "coppice/flow/scenario/wall_models.hpp"
#include "coppice/flow/scenario/wrapping.hpp"
#include "coppice/geometry/complement.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/transform.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/geometry/periodic_shape.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

/// Along an axis on which the shape has no end, the middle of its tile.
Point middleOf(const BoundingBox& bounds, const BoundingBox& tile) {
  Point middle = bounds.center();
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(middle[axis])) middle[axis] = tile.center()[axis];
  }
  return middle;
}

Formula<Point> readSpin(const Setting& spin, int dimensions) {
  spin.allowOnly({"center", "axis", "rate"});
  const Point center = spin["center"].point(dimensions);
  const Setting axisKey = dimensions == 2 ? spin["axis"].orElse("z") : spin["axis"];
  Point axis;
  if (axisKey.isList()) {
    axis = readDirection(axisKey, 3);
  } else {
    axis[axisKey.axis(3)] = 1;
  }
  if (dimensions == 2 && (axis.x != 0 || axis.y != 0)) axisKey.refuse(R"(must be "z" in a 2-D run)");
  const Formula<double> rate = readFormulaOfTime(spin["rate"]);
  return {[=](const Point& position, double time) { return rate({}, time) * cross(axis, position - center); },
          {.space = true, .time = rate.variesInTime()}};
}

Formula<Point> readSurfaceVelocity(const Setting& entry, int dimensions) {
  const std::optional<Setting> key = entry.atMostOneOf({"velocity", "spin"});
  if (!key) return {};
  return key->key() == "spin" ? readSpin(*key, dimensions) : key->vectorFormula(dimensions);
}

/// A bounded number of them. For a staircase, the corners of the part of its bounding box that is in the domain.
std::vector<Point> pointsOn(const Shape& shape, const BoundingBox& tile, const detail::Domain& domain) {
  const BoundingBox clipped = detail::intersection(shape.bounds(), tile);
  const Point size = clipped.max - clipped.min;
  const double edge = std::max(domain.grid.spacing, std::max({size.x, size.y, size.z}) / 32);
  const std::vector<Point> vertices = shape.triangles(tile, edge).vertices;
  constexpr std::size_t most = 1024;
  std::vector<Point> points;
  for (std::size_t i = 0; i < vertices.size(); i += 1 + vertices.size() / most) points.push_back(vertices[i]);
  if (!points.empty()) return points;
  CellInterval{{}, {1, 1, 1}}.forEach([&](const Cell& corner) {
    Point& point = points.emplace_back();
    for (int axis = 0; axis < 3; ++axis) point[axis] = (corner[axis] == 0 ? clipped.min : clipped.max)[axis];
  });
  return points;
}

/// Sheets that each span the domain, one above another, bound a channel: the upper is no ground.
std::vector<BodyReference> unstackGrounds(std::vector<BodyReference> bodies, const Surroundings& around,
                                          const Log& log) {
  std::vector<BodyReference*> grounds;
  for (BodyReference& body : bodies) {
    const auto* const mesh = dynamic_cast<const MeshShape*>(body.outline.get());
    if (mesh != nullptr && mesh->isGround() && body.entry["open_mesh"].value().line == Value::computed)
      grounds.push_back(&body);
  }
  if (grounds.size() < 2) return bodies;
  for (BodyReference* const body : grounds) {
    body->entry["open_mesh"].replace("sheet");
    log.info("note: " + body->shapeKey.about("is a sheet after all, as another spans the domain too"));
    body->outline = readShape(body->entry, &around, log);
    body->bounds = body->outline->bounds();
  }
  return bodies;
}

lbm::Body solidOf(const BodyReference& reference, const detail::Domain& domain, const HeatSettings& heat) {
  const Setting& entry = reference.entry;
  const std::shared_ptr<const Shape> space = spaceOf(reference, domain);
  const Value middle = Value::vector(middleOf(reference.bounds, reference.tile), domain.dimensions);
  lbm::Body body{.shape = space,
                 .torqueCenter = entry["torque_center"].orElse(middle).point(domain.dimensions),
                 .velocity = readSurfaceVelocity(entry, domain.dimensions),
                 .wallModel = asksForWallModel(entry),
                 .heat = readHeatCondition(entry, heat),
                 .scalars = readScalarConditions(entry, heat.scalars),
                 .conductor = readConductor(entry, heat, domain.depth()),
                 .roughness = readRoughness(entry)};
  if (reference.periods == Point{}) return body;
  body.middle = reference.tile.center();
  if (entry["spin"].exists()) {
    const auto wrapped = std::make_shared<PeriodicShape>(reference.outline, reference.tile, reference.periods);
    body.velocity = {
        [wrapped, spin = body.velocity](const Point& at, double t) { return spin(wrapped->inTile(at), t); },
        dependenceOf(body.velocity)};
  }
  return body;
}

lbm::Body turned(lbm::Body body, const Placement& turn) {
  body.torqueCenter = turn.apply(body.torqueCenter);
  if (body.velocity.isZero()) return body;
  const detail::Transform back(turn.inverse());
  const detail::Transform rotation({.rotationDegrees = turn.rotationDegrees});
  body.velocity = {
      [=, own = body.velocity](const Point& at, double t) { return rotation.apply(own(back.apply(at), t)); },
      dependenceOf(body.velocity)};
  return body;
}

/// Gives a mesh's groups loads of their own.
void divideByGroups(BodyReference& reference, lbm::Body& solid, const Log& log) {
  const auto* const mesh = dynamic_cast<const MeshShape*>(reference.outline.get());
  const std::shared_ptr<const MeshParts> parts = mesh != nullptr ? mesh->groupParts() : nullptr;
  if (!parts || reference.periods != Point{} || reference.isHollow) return;
  constexpr std::size_t mostGroups = 256;
  if (parts->groups().size() > mostGroups) {
    log.info("note: " + reference.shapeKey.about(fmt::format(
                            "has more than {} groups, so they get no coefficients of their own", mostGroups)));
    return;
  }
  reference.groups = parts->groups();
  solid.parts = {parts->count(), std::bind_front(&MeshParts::nearest, parts)};
}

/// With the places at which its surface is sampled, and a vessel's ends.
BodyReference surveyed(BodyReference reference, const lbm::Body& solid, const detail::Domain& domain) {
  if (!solid.velocity.isZero() || solid.heat.temperature || solid.heat.flux || !solid.scalars.empty()) {
    reference.surfacePoints = pointsOn(*reference.outline, reference.tile, domain);
  }
  if (const auto* const mesh = dynamic_cast<const MeshShape*>(reference.outline.get())) {
    reference.ends = domain.dimensions == 2 ? endsOfSection(mesh->vesselEnds()) : mesh->vesselEnds();
  }
  return reference;
}

}  // namespace

bool hasVoxelBody(const Setting& list) {
  return std::ranges::any_of(list.items(), [](const Setting& entry) { return shapeKeyOf(entry).key() == "voxels"; });
}

std::vector<BodyReference> placeShapes(const Setting& list, const Frame& frame, const std::array<lbm::Face, 6>& faces,
                                       const Log& log) {
  const detail::Domain& domain = frame.domain;
  const Surroundings around{domain, faces, frame.turn};
  std::vector<BodyReference> placed;
  for (const Setting& entry : list.items()) {
    const std::string name = entry["name"].text();
    const std::shared_ptr<const Shape> shape =
        name == frame.body.name ? frame.body.shape : readShape(entry, &around, log);
    placed.push_back({.name = name,
                      .entry = entry,
                      .shapeKey = shapeKeyOf(entry),
                      .outline = shape,
                      .bounds = shape->bounds(),
                      .tile = domain.grid.bounds(),
                      .isHollow = isHollow(entry)});
  }
  return wrapBodies(unstackGrounds(std::move(placed), around, log), domain);
}

std::shared_ptr<const Shape> spaceOf(const BodyReference& placed, const detail::Domain& domain) {
  if (!detail::overlap(placed.bounds, placed.tile)) refusePlacement(placed, domain, "lies outside the domain");
  std::shared_ptr<const Shape> shape = placed.outline;
  if (placed.periods != Point{}) shape = std::make_shared<PeriodicShape>(shape, placed.tile, placed.periods);
  return placed.isHollow ? std::make_shared<Complement>(shape) : shape;
}

Bodies readBodies(const Setting& list, const Frame& frame, const std::array<lbm::Face, 6>& faces,
                  const HeatSettings& heat, const Log& log) {
  const detail::Domain& domain = frame.domain;
  Bodies bodies;
  for (BodyReference& reference : placeShapes(list, frame, faces, log)) {
    const lbm::Body solid = solidOf(reference, domain, heat);
    divideByGroups(reference, bodies.solids.emplace_back(frame.turn ? turned(solid, *frame.turn) : solid), log);
    bodies.references.push_back(surveyed(std::move(reference), bodies.solids.back(), domain));
  }
  return bodies;
}

void refusePlacement(const BodyReference& body, const detail::Domain& domain, const std::string& fault) {
  const bool isMesh = body.shapeKey.key() == "mesh";
  // A 2-D run cuts a mesh at z = 0, so its z matters there too.
  const std::string bounds = isMesh ? detail::toText(body.bounds) : domain.text(body.bounds);
  const Point extent = body.bounds.max - body.bounds.min;
  const bool isSmall = std::max(extent.x, extent.y) < 4 * domain.grid.spacing;
  const bool isOnMap = magnitude(body.bounds.center()) > 1000 * magnitude(extent);
  const char* const otherCause = isOnMap ? "a body in map coordinates needs a translate, or a domain at its place"
                                         : "a body given in millimetres needs scale = 0.001";
  body.shapeKey.refuse(fmt::format(
      "{}: its bounding box is {}, and the domain is {}{} with cells of {:.6g}. Lengths are in metres; {}", fault,
      bounds, domain.text(domain.grid.bounds()), isMesh && domain.dimensions == 2 ? " at z = 0" : "",
      domain.grid.spacing, isSmall ? "so small a body needs a finer spacing or a larger scale" : otherCause));
}

}  // namespace coppice::flow
