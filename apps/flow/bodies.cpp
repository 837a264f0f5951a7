#include "bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/core/text.hpp"
#include "coppice/geometry/complement.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/geometry/voxel_shape.hpp"
#include "flow_case.hpp"
#include "heat.hpp"
#include "prescribed.hpp"
#include "shapes.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

bool isHollow(const Setting& entry) { return entry["inside"].orElse("solid").choice({"solid", "fluid"}) == "fluid"; }

/// Along an axis on which the shape has no end, the middle of the domain.
Point middleOf(const BoundingBox& bounds, const detail::Domain& domain) {
  Point middle = bounds.center();
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(middle[axis])) middle[axis] = domain.grid.bounds().center()[axis];
  }
  return middle;
}

/// The lesser extent across x within the domain. That along a cylinder is the domain's, and says nothing of the body.
double widthOf(const BoundingBox& bounds, const Point& inside) {
  if (std::isfinite(bounds.max.y) == std::isfinite(bounds.max.z)) return std::min(inside.y, inside.z);
  return std::isfinite(bounds.max.y) ? inside.y : inside.z;
}

/// A default of 0 stays out of the scenario, which would refuse it.
double positiveOr(const Setting& key, double fallback) {
  return key.exists() || fallback > 0 ? key.orElse(fallback).positive() : 0;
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
std::vector<Point> pointsOn(const Shape& shape, const BoundingBox& clipped, const detail::Domain& domain) {
  const Point size = clipped.max - clipped.min;
  const double edge = std::max(domain.grid.spacing, std::max({size.x, size.y, size.z}) / 32);
  const std::vector<Point> vertices = shape.triangles(domain.grid.bounds(), edge).vertices;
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

void addBody(const Setting& entry, const std::shared_ptr<const Shape>& shape, FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  BodyReference reference{.name = entry["name"].text(),
                          .entry = entry,
                          .shapeKey = shapeKeyOf(entry),
                          .bounds = shape->bounds(),
                          .isHollow = isHollow(entry)};
  const BoundingBox box = domain.grid.bounds();
  const BoundingBox clipped{componentMax(reference.bounds.min, box.min), componentMin(reference.bounds.max, box.max)};
  const Point inside = clipped.max - clipped.min;
  if (std::min({inside.x, inside.y, inside.z}) < 0) refusePlacement(reference, domain, "lies outside the domain");

  const Value middle = Value::vector(middleOf(reference.bounds, domain), domain.dimensions);
  const lbm::Body body{.shape = reference.isHollow ? std::make_shared<Complement>(shape) : shape,
                       .torqueCenter = entry["torque_center"].orElse(middle).point(domain.dimensions),
                       .velocity = readSurfaceVelocity(entry, domain.dimensions),
                       .wallModel = entry["wall_model"].orElse("none").choice({"none", "log"}) == "log",
                       .heat = readHeatCondition(entry, flowCase)};
  if (!body.velocity.isZero() || body.heat.temperature || body.heat.flux) {
    reference.surfacePoints = pointsOn(*shape, clipped, domain);
  }
  if (const auto* const mesh = dynamic_cast<const MeshShape*>(shape.get())) {
    reference.ends = domain.dimensions == 2 ? endsOfSection(mesh->vesselEnds()) : mesh->vesselEnds();
  }
  const auto* const voxels = dynamic_cast<const VoxelShape*>(shape.get());
  const double frontalArea =
      voxels != nullptr ? voxels->frontalArea(box, Communicator::world()) : shape->frontalArea(box);
  reference.area = positiveOr(entry["reference_area"], frontalArea / domain.depth());
  reference.length = domain.dimensions == 2 ? reference.area : widthOf(reference.bounds, inside);
  reference.blockage = frontalArea / (domain.size().y * domain.size().z);
  flowCase.problem.bodies.push_back(body);
  flowCase.bodies.push_back(std::move(reference));
}

/// Fills in what [domain] leaves out.
void frameDomain(const Setting& table, const PlacedShape& placed) {
  if (placed.voxelEdge && !table["cells"].exists()) table["spacing"].orElse(*placed.voxelEdge);
  if (table["max"].exists()) return;
  const BoundingBox bounds = placed.shape->bounds();
  for (int axis = 0; axis < placed.dimensions; ++axis) {
    if (!std::isfinite(bounds.max[axis])) table["max"].refuse("is missing, and a cylinder has no ends to set it");
  }
  table["min"].orElse(Value::vector(bounds.min, placed.dimensions));
  table["max"].replace(Value::vector(bounds.max, placed.dimensions));
}

}  // namespace

FramingBody readFramedDomain(const Setting& scenario, const Log& log, FlowCase& flowCase) {
  const Setting table = scenario["domain"];
  detail::checkDomainKeys(table);
  const std::vector<Setting> entries =
      scenario["body"].namedEntries({"name", "sphere", "cylinder", "box", "mesh", "groups", "voxels", "scale", "rotate",
                                     "translate", "inside", "velocity", "spin", "wall_model", "temperature",
                                     "heat_flux", "torque_center", "reference_area", "reference_velocity"});
  if (std::ssize(entries) > lbm::FlowProblem::maxBodies) {
    scenario["body"].refuse(fmt::format("may have at most {} entries", lbm::FlowProblem::maxBodies));
  }
  const bool hasExtent = table["max"].exists();
  const bool hasSpacing = table["spacing"].exists() || table["cells"].exists();
  const auto frame = std::ranges::find_if(entries, [&](const Setting& entry) {
    return shapeKeyOf(entry).key() == "voxels" ? !hasExtent || !hasSpacing : !hasExtent && isHollow(entry);
  });
  FramingBody framing;
  if (frame != entries.end()) {
    const PlacedShape placed = readShape(*frame, nullptr, log);
    frameDomain(table, placed);
    if ((*frame)["mesh"].exists() || (*frame)["voxels"].exists()) framing = {(*frame)["name"].text(), placed.shape};
  }
  flowCase.domain = detail::readDomain(table, log);
  return framing;
}

bool hasVoxelBody(const Setting& list) {
  return std::ranges::any_of(list.items(), [](const Setting& entry) { return shapeKeyOf(entry).key() == "voxels"; });
}

void readBodies(const Setting& list, const FramingBody& framing, const Log& log, FlowCase& flowCase) {
  for (const Setting& entry : list.items()) {
    const bool isRead = entry["name"].text() == framing.name;
    addBody(entry, isRead ? framing.shape : readShape(entry, &flowCase.domain, log).shape, flowCase);
  }
}

void chooseBodyVelocities(FlowCase& flowCase) {
  for (BodyReference& body : flowCase.bodies) {
    body.velocity = positiveOr(body.entry["reference_velocity"], flowCase.units.referenceVelocity);
  }
}

void refusePlacement(const BodyReference& body, const detail::Domain& domain, const std::string& fault) {
  const bool isMesh = body.shapeKey.key() == "mesh";
  // A 2-D run cuts a mesh at z = 0, so its z matters there too.
  const std::string bounds = isMesh ? detail::toText(body.bounds) : domain.text(body.bounds);
  const Point extent = body.bounds.max - body.bounds.min;
  const bool isSmall = std::max(extent.x, extent.y) < 4 * domain.grid.spacing;
  body.shapeKey.refuse(
      fmt::format("{}: its bounding box is {}, and the domain is {}{} with cells of {:.6g}. Lengths are in metres; {}",
                  fault, bounds, domain.text(domain.grid.bounds()), isMesh && domain.dimensions == 2 ? " at z = 0" : "",
                  domain.grid.spacing,
                  isSmall ? "so small a body needs a finer spacing or a larger scale"
                          : "a body given in millimetres needs scale = 0.001"));
}

}  // namespace coppice::flow
