#include "coppice/flow/results/body_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/core/text.hpp"
#include "coppice/geometry/mesh_shape.hpp"

namespace coppice::flow {
namespace {

/// A uniform inflow stands for open space, whose drag the domain's sides distort. A profile stands for a duct.
void describeBlockage(const FlowCase& flowCase, const Log& log) {
  constexpr double largestQuietBlockage = 0.15;
  const int axis = chiefAxis(flowCase.wind.direction);
  const lbm::Face& inlet = flowCase.problem.faces.at(2 * axis + (flowCase.wind.direction[axis] < 0 ? 1 : 0));
  if (inlet.type != lbm::FaceType::velocity) return;
  const BodyReference* widest = nullptr;
  for (const BodyReference& body : flowCase.bodies) {
    if (body.isHollow || body.isVoxels()) return;
    if (widest == nullptr || body.blockage > widest->blockage) widest = &body;
  }
  if (widest == nullptr) return;
  log.info(fmt::format("blockage ratio: {:.3g}% ({})", 100 * widest->blockage, detail::inQuotes(widest->name)));
  if (widest->blockage <= largestQuietBlockage || inlet.velocity.variesInSpace()) return;
  log.warning(widest->entry.about(fmt::format(
      "has a blockage ratio of {:.3g}%, so its drag is well above that in open space; a wider domain would bring that "
      "below the usual 5%",
      100 * widest->blockage)));
}

/// A mesh's file does not say in which unit it is, and a wrong one often still gives a run.
void describeMeshes(const FlowCase& flowCase, const Log& log) {
  constexpr double fewestCells = 3;
  constexpr double mostDomains = 5;
  for (const BodyReference& body : flowCase.bodies) {
    if (body.shapeKey.key() != "mesh") continue;
    const Point size = body.bounds.max - body.bounds.min;
    const double length = std::max({size.x, size.y, flowCase.domain.dimensions == 3 ? size.z : 0});
    const double cells = std::ldexp(length / flowCase.domain.grid.spacing, flowCase.refine.finestLevel);
    log.info(fmt::format("mesh {}: {} m, {:.0f} cells long", detail::inQuotes(body.name), detail::toText(body.bounds),
                         cells));
    if (cells < fewestCells) {
      log.warning(body.shapeKey.about(fmt::format(
          R"(is only {:.2g} cells long, too few to show its shape; check its "scale", or take a finer grid)", cells)));
    } else if (const double domains = length / flowCase.domain.longestSide(); domains > mostDomains) {
      log.warning(body.shapeKey.about(fmt::format(
          "is {:.3g} times as long as the domain, which cuts it off; a body given in millimetres needs scale = 0.001",
          domains)));
    }
  }
}

bool isObstacle(const BodyReference& body) {
  const auto* const mesh = dynamic_cast<const MeshShape*>(body.outline.get());
  return body.velocity > 0 && (mesh == nullptr || !mesh->isGround());
}

/// A body that spans the domain is meant to, and one in a wall or a plane of symmetry may be.
void describeOverhang(const FlowCase& flowCase, const BodyReference& body, const Log& log) {
  const BoundingBox box = flowCase.domain.grid.bounds();
  const double cell = flowCase.resolvingSpacing();
  for (int face = 0; face < 2 * flowCase.domain.dimensions; ++face) {
    const int axis = face / 2;
    const std::array overhangs{box.min[axis] - body.bounds.min[axis], body.bounds.max[axis] - box.max[axis]};
    if (flowCase.domain.periodic.at(axis) || overhangs.at(face % 2) < cell || overhangs.at(1 - face % 2) > -cell)
      continue;
    const std::string fault =
        fmt::format("sticks out of the domain by {:.3g} m at {}, and only the part inside feels the flow",
                    overhangs.at(face % 2), detail::faceKeys.at(face));
    const lbm::FaceType type = flowCase.problem.faces.at(face).type;
    if (type == lbm::FaceType::wall || type == lbm::FaceType::slip) {
      log.info("note: " + body.entry.about(fault));
    } else {
      log.warning(body.entry.about(fault));
    }
  }
}

/// Between two walls, it is in a duct.
void describeHeight(const FlowCase& flowCase, const Log& log) {
  const Point up = flowCase.wind.liftDirection(flowCase.domain.dimensions);
  const int axis = chiefAxis(up);
  const int ground = 2 * axis + (up[axis] < 0 ? 1 : 0);
  const auto isWall = [&](int face) { return flowCase.problem.faces.at(face).type == lbm::FaceType::wall; };
  if (flowCase.domain.periodic.at(axis) || !isWall(ground) || isWall(ground ^ 1) || flowCase.bodies.empty() ||
      !std::ranges::all_of(flowCase.bodies, isObstacle))
    return;
  const BoundingBox box = flowCase.domain.grid.bounds();
  const auto gapOf = [&](const BodyReference& body) {
    return ground % 2 == 0 ? body.bounds.min[axis] - box.min[axis] : box.max[axis] - body.bounds.max[axis];
  };
  const BodyReference& lowest = *std::ranges::min_element(flowCase.bodies, {}, gapOf);
  if (gapOf(lowest) <= lowest.bounds.max[axis] - lowest.bounds.min[axis]) return;
  log.warning(lowest.entry.about(fmt::format(
      R"(floats {:.3g} m above the ground at {}, which is more than its height; check its "translate" and its "scale")",
      gapOf(lowest), detail::faceKeys.at(ground))));
}

}  // namespace

void describeBodies(const FlowCase& flowCase, const Log& log) {
  describeMeshes(flowCase, log);
  describeBlockage(flowCase, log);
  for (const BodyReference& body : flowCase.bodies) {
    if (isObstacle(body)) describeOverhang(flowCase, body, log);
  }
  describeHeight(flowCase, log);
}

}  // namespace coppice::flow
