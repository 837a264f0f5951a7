#include "coppice/flow/scenario/tunnel_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/flow/scenario/framing.hpp"
#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/geometry/clearance.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/transform.hpp"
#include "coppice/geometry/projection.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// A mesh's file does not say in which unit it is, and a tunnel fits itself to any.
void questionUnit(const Setting& entry, const BoundingBox& bounds, const Log& log) {
  constexpr double longestUnquestioned = 20;
  const Point size = bounds.max - bounds.min;
  const double length = std::max({size.x, size.y, size.z});
  if (length <= longestUnquestioned || entry["scale"].value().line != detail::Value::computed) return;
  const bool isNamed = entry["name"].value().line != detail::Value::computed;
  log.warning(entry["mesh"].about(fmt::format(
      "is {:.4g} m long. If the file is in millimetres, it needs {}; a scale of 1 says that it is in metres", length,
      isNamed ? fmt::format("--set body.{}.scale=0.001", entry["name"].text()) : "scale = 0.001")));
}

TriangleMesh trianglesOf(const Setting& entry, const std::optional<BoundingBox>& domain, const Log& log) {
  const Setting key = shapeKeyOf(entry);
  if (key.key() == "voxels") key.refuse("cannot stand in a [tunnel], which takes meshes and shapes");
  if (isHollow(entry)) entry["inside"].refuse(R"(must be "solid" in a [tunnel])");
  if (dimensionsOf(entry) == 2) key.refuse("is 2-D, and a [tunnel] is 3-D");
  if (entry["name"].text() == "total")
    entry["name"].refuse(R"(cannot be "total", which in a [tunnel] names all bodies)");
  if (key.key() == "mesh") {
    TriangleMesh mesh = readChosenTriangles(entry, readPlacement(entry, true, 3));
    questionUnit(entry, mesh.bounds(), log);
    return mesh;
  }
  const std::shared_ptr<const Shape> shape = readShape(entry, nullptr, log);
  const BoundingBox bounds = domain ? detail::intersection(shape->bounds(), *domain) : shape->bounds();
  const Point size = bounds.max - bounds.min;
  if (!detail::isFinite(size)) key.refuse(R"(has no ends, so the [tunnel] needs a "domain.min" and a "domain.max")");
  if (detail::isEmpty(bounds)) key.refuse("lies outside the domain");
  const double edge = key.key() == "box" ? detail::infinity : std::min({size.x, size.y, size.z}) / 80;
  return shape->triangles(domain.value_or(BoundingBox{bounds.min - size, bounds.max + size}), edge);
}

}  // namespace

TunnelModel::TunnelModel(const Setting& scenario, const Log& log) {
  if (scenario["domain"]["max"].exists()) domain_ = givenBounds(scenario["domain"], 3);
  for (const Setting& entry : bodyEntries(scenario["body"], scenario["scalar"])) {
    const TriangleMesh own = trianglesOf(entry, domain_, log);
    const auto first = static_cast<std::int32_t>(mesh_.vertices.size());
    mesh_.vertices.insert(mesh_.vertices.end(), own.vertices.begin(), own.vertices.end());
    for (const auto& [a, b, c] : own.triangles) mesh_.triangles.push_back({first + a, first + b, first + c});
    ends_.push_back(mesh_.triangles.size());
  }
  if (ends_.empty()) scenario["tunnel"].refuse("needs a [[body]]");
  bounds_ = domain_ ? detail::intersection(mesh_.bounds(), *domain_) : mesh_.bounds();
  if (detail::isEmpty(bounds_)) scenario["domain"].refuse("holds none of the bodies");
}

double TunnelModel::frontalArea(const Point& direction) const {
  TriangleMesh within = mesh_;
  for (Point& vertex : within.vertices) vertex = componentMin(componentMax(vertex, bounds_.min), bounds_.max);
  return project(within, direction).area;
}

double TunnelModel::finestDetail(double share, double widest) const {
  const std::vector<double> clearances = clearancesOf(mesh_, 2000, widest / 100, widest);
  return clearances.empty() ? widest
                            : clearances[static_cast<std::size_t>(share * static_cast<double>(clearances.size()))];
}

std::vector<BoundingBox> TunnelModel::boundsAfter(const Placement& turn) const {
  const detail::Transform transform(turn);
  std::vector<BoundingBox> all;
  std::size_t triangle = 0;
  for (const std::size_t end : ends_) {
    BoundingBox box = detail::emptyBox;
    for (; triangle < end; ++triangle) {
      for (const std::int32_t vertex : mesh_.triangles[triangle])
        box = detail::joined(box, transform.apply(mesh_.vertices[vertex]));
    }
    all.push_back(domain_ ? detail::intersection(box, *domain_) : box);
  }
  return all;
}

}  // namespace coppice::flow
