#include "coppice/flow/scenario/refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/flow/scenario/flow_case.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/nearness.hpp"

namespace coppice::flow {
namespace {

using detail::RefineCriterion;
using Kind = lbm::Criterion::Kind;

/// Where a surface can wet fluid: off the domain's faces, and in 2-D on its plane.
BoundingBox interiorOf(const detail::Domain& domain) {
  const Point margin = Point{1, 1, 1} * (1e-4 * domain.grid.spacing);
  BoundingBox box{domain.grid.bounds().min + margin, domain.grid.bounds().max - margin};
  if (domain.dimensions == 2) box.min.z = box.max.z = 0;
  return box;
}

detail::RefineOffer offerOf(const FlowCase& flowCase) {
  detail::RefineOffer offer{.vorticity = true, .gradientFields = {"velocity", "pressure"}};
  for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
    const auto isNear = [shape = flowCase.problem.bodies[body].shape, clip = interiorOf(flowCase.domain)](
                            const BoundingBox& box, double distance) {
      return isNearSurface(*shape, box, distance, clip);
    };
    offer.bodies.push_back({flowCase.bodies[body].name, isNear});
  }
  return offer;
}

Kind kindOf(const RefineCriterion& criterion) {
  if (criterion.kind == RefineCriterion::Kind::vorticity) return Kind::vorticity;
  if (criterion.kind == RefineCriterion::Kind::where) return Kind::function;
  return criterion.field == "velocity" ? Kind::velocityGradient : Kind::pressureGradient;
}

/// A criterion on the flow refines whatever is steepest, which includes the layers on bodies.
int resolvingLevel(const FlowCase& flowCase) {
  int level = 0;
  for (const RefinedRegion& region : flowCase.refine.regions) {
    for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
      const BodyReference& reference = flowCase.bodies[body];
      const BoundingBox bounds = reference.isHollow ? reference.bounds : flowCase.problem.bodies[body].shape->bounds();
      const BoundingBox inside = detail::intersection(bounds, flowCase.domain.grid.bounds());
      if (region.overlaps(inside)) level = std::max(level, region.level);
    }
  }
  for (const RefineCriterion& criterion : flowCase.refine.criteria) {
    if (kindOf(criterion) != Kind::function) level = std::max(level, criterion.level);
  }
  return level;
}

/// The space in which a body's links are clear of the cells that couple a level to the one before it.
RefinedRegion regionAround(const FlowCase& flowCase, std::size_t body, int level) {
  const detail::Domain& domain = flowCase.domain;
  const double distance = 3 * gridOfLevel(domain.grid, level - 1).spacing;
  CellInterval images{{}, {}};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    images.max[axis] = domain.periodic.at(axis) ? 1 : 0;
    images.min[axis] = -images.max[axis];
  }
  const std::shared_ptr<const Shape> shape = flowCase.problem.bodies[body].shape;
  return {level,
          [=, size = domain.size(), bounds = shape->bounds(), clip = interiorOf(domain)](const BoundingBox& box) {
            const Point reach{distance, distance, distance};
            bool isNear = false;
            images.forEach([&](const Cell& image) {
              const Point count = image.as<double>();
              const Point shift{count.x * size.x, count.y * size.y, count.z * size.z};
              const BoundingBox moved{box.min + shift, box.max + shift};
              isNear = isNear || (detail::overlap({moved.min - reach, moved.max + reach}, bounds) &&
                                  isNearSurface(*shape, moved, distance, clip));
            });
            return isNear;
          }};
}

/// The finest level that a body reaches into, if it also reaches into a coarser one.
std::optional<int> levelCutting(const FlowCase& flowCase, std::size_t body, const detail::Octrees& trees,
                                const std::vector<std::vector<BlockId>>& blocks) {
  for (int level = trees.levels() - 1; level > 0; --level) {
    const RefinedRegion around = regionAround(flowCase, body, level);
    const auto meets = [&](int coarser, bool split) {
      return std::ranges::any_of(blocks[coarser], [&](const BlockId& block) {
        return trees.isSplit(block) == split &&
               around.overlaps(boundsOf(flowCase.domain.grid, coarser, trees.interval(block)));
      });
    };
    if (!meets(level - 1, true)) continue;
    for (int coarser = 0; coarser < level; ++coarser) {
      if (meets(coarser, false)) return level;
    }
    break;
  }
  return std::nullopt;
}

bool mayCrossLevels(const BodyReference& body) { return body.entry["across_levels"].orElse(false, true).flag(); }

void addRegionAround(std::size_t body, int level, FlowCase& flowCase) {
  flowCase.refine.regions.push_back(regionAround(flowCase, body, level));
  flowCase.problem.refinement.regions = flowCase.refine.regions;
}

}  // namespace

bool refineCutBodies(FlowCase& flowCase, const detail::Octrees& trees, const Log& log) {
  std::vector<std::vector<BlockId>> blocks(trees.levels());
  for (int level = 0; level < trees.levels(); ++level) blocks[level] = trees.blocksOf(level);
  std::vector<std::size_t> cut;
  for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
    if (mayCrossLevels(flowCase.bodies[body])) continue;
    const std::optional<int> level = levelCutting(flowCase, body, trees, blocks);
    if (!level) continue;
    addRegionAround(body, *level, flowCase);
    cut.push_back(body);
  }
  if (cut.empty()) return false;
  log.info(fmt::format(
      R"(note: the finer level is extended around {}{}, so that no border cuts a body without "across_levels")",
      detail::inQuotes(flowCase.bodies[cut[0]].name),
      cut.size() > 1 ? fmt::format(" and {} more", cut.size() - 1) : ""));
  return true;
}

void readRefinement(const detail::Setting& list, FlowCase& flowCase) {
  flowCase.refine = detail::readRefine(list, flowCase.domain, offerOf(flowCase));
  if (flowCase.refine.refines() && flowCase.problem.heat) {
    list.refuse("cannot be combined with [temperature]: heat runs on a uniform grid only");
  }
  lbm::Refinement& refinement = flowCase.problem.refinement;
  refinement.regions = flowCase.refine.regions;
  for (const RefineCriterion& criterion : flowCase.refine.criteria) {
    refinement.criteria.push_back({kindOf(criterion), criterion.threshold, criterion.level, criterion.function});
  }
  // A criterion may put a border anywhere, at any time.
  int adaptiveLevel = 0;
  for (const RefineCriterion& criterion : flowCase.refine.criteria)
    adaptiveLevel = std::max(adaptiveLevel, criterion.level);
  for (std::size_t body = 0; body < flowCase.bodies.size() && flowCase.refine.refines(); ++body) {
    if (!mayCrossLevels(flowCase.bodies[body]) && adaptiveLevel > 0) addRegionAround(body, adaptiveLevel, flowCase);
  }
  flowCase.resolvingLevel = resolvingLevel(flowCase);
}

}  // namespace coppice::flow
