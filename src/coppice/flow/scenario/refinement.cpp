#include "coppice/flow/scenario/refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/flow/case/flow_case.hpp"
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

detail::RefineOffer offerOf(const detail::Domain& domain, const Bodies& bodies, const std::vector<BodyReference>& zones,
                            const std::vector<lbm::Scalar>& carried) {
  detail::RefineOffer offer{.vorticity = true, .gradientFields = {"velocity", "pressure"}};
  for (const lbm::Scalar& scalar : carried) offer.gradientFields.push_back(scalar.name);
  const auto add = [&](const std::string& name, const std::shared_ptr<const Shape>& shape) {
    offer.bodies.push_back({name, [shape, clip = interiorOf(domain)](const BoundingBox& box, double distance) {
                              return isNearSurface(*shape, box, distance, clip);
                            }});
  };
  for (std::size_t body = 0; body < bodies.solids.size(); ++body)
    add(bodies.references[body].name, bodies.solids[body].shape);
  for (const BodyReference& zone : zones) add(zone.name, spaceOf(zone, domain));
  return offer;
}

Kind kindOf(const RefineCriterion& criterion) {
  if (criterion.kind == RefineCriterion::Kind::vorticity) return Kind::vorticity;
  if (criterion.kind == RefineCriterion::Kind::where) return Kind::function;
  if (criterion.field == "velocity") return Kind::velocityGradient;
  return criterion.field == "pressure" ? Kind::pressureGradient : Kind::scalarGradient;
}

/// A criterion on the flow refines whatever is steepest, which includes the layers on bodies.
int resolvingLevel(const detail::RefineSettings& refine, const detail::Domain& domain, const Bodies& bodies) {
  int level = 0;
  for (const RefinedRegion& region : refine.regions) {
    for (std::size_t body = 0; body < bodies.solids.size(); ++body) {
      const BodyReference& reference = bodies.references[body];
      const BoundingBox bounds = reference.isHollow ? reference.bounds : bodies.solids[body].shape->bounds();
      if (region.overlaps(detail::intersection(bounds, domain.grid.bounds()))) level = std::max(level, region.level);
    }
  }
  for (const RefineCriterion& criterion : refine.criteria) {
    if (kindOf(criterion) != Kind::function) level = std::max(level, criterion.level);
  }
  return level;
}

/// The space in which a surface is clear of the cells that couple a level to the one before it.
RefinedRegion regionAround(const std::shared_ptr<const Shape>& shape, const detail::Domain& domain, int level) {
  const double distance = 3 * gridOfLevel(domain.grid, level - 1).spacing;
  CellInterval images{{}, {}};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    images.max[axis] = domain.periodic.at(axis) ? 1 : 0;
    images.min[axis] = -images.max[axis];
  }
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

/// The finest level that a surface reaches into, if it also reaches into a coarser one.
std::optional<int> levelCutting(const FlowSetup& setup, const std::shared_ptr<const Shape>& shape,
                                const detail::Octrees& trees, const std::vector<std::vector<BlockId>>& blocks) {
  for (int level = trees.levels() - 1; level > 0; --level) {
    const RefinedRegion around = regionAround(shape, setup.domain, level);
    const auto meets = [&](int coarser, bool split) {
      return std::ranges::any_of(blocks[coarser], [&](const BlockId& block) {
        return trees.isSplit(block) == split &&
               around.overlaps(boundsOf(setup.domain.grid, coarser, trees.interval(block)));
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

bool keepsToOneLevel(const BodyReference& placed) { return !placed.entry["across_levels"].orElse(false, true).flag(); }

}  // namespace

bool zoneKeepsToOneLevel(const BodyReference& zone) {
  return (zone.entry["permeability"].exists() || zone.entry["inertial_resistance"].exists()) && keepsToOneLevel(zone);
}

bool refineCutBodies(FlowSetup& setup, const detail::Octrees& trees, const Log& log) {
  std::vector<std::vector<BlockId>> blocks(trees.levels());
  for (int level = 0; level < trees.levels(); ++level) blocks[level] = trees.blocksOf(level);
  detail::Words cut;
  const auto keepWhole = [&](const std::string& name, const std::shared_ptr<const Shape>& shape) {
    const std::optional<int> level = levelCutting(setup, shape, trees, blocks);
    if (!level) return;
    setup.refine.regions.push_back(regionAround(shape, setup.domain, *level));
    cut.push_back(name);
  };
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) {
    if (keepsToOneLevel(setup.bodies[body])) keepWhole(setup.bodies[body].name, setup.problem.bodies[body].shape);
  }
  for (std::size_t zone = 0; zone < setup.zones.size(); ++zone) {
    if (setup.zones[zone].keepsToOneLevel) keepWhole(setup.zones[zone].name, setup.problem.zones[zone].shape);
  }
  if (cut.empty()) return false;
  setup.problem.refinement.regions = setup.refine.regions;
  log.info(fmt::format(
      R"(note: the finer level is extended around {}{}, so that no border cuts a surface without "across_levels")",
      detail::inQuotes(cut[0]), cut.size() > 1 ? fmt::format(" and {} more", cut.size() - 1) : ""));
  return true;
}

Levels readLevels(const detail::Setting& list, const detail::Domain& domain, const Bodies& bodies,
                  const std::vector<BodyReference>& zones, const std::vector<lbm::Scalar>& carried) {
  detail::RefineSettings refine = detail::readRefine(list, domain, offerOf(domain, bodies, zones, carried));
  lbm::Refinement refinement;
  // A criterion may put a border anywhere, at any time.
  int adaptiveLevel = 0;
  for (const RefineCriterion& criterion : refine.criteria) {
    refinement.criteria.push_back(
        {kindOf(criterion), criterion.threshold, criterion.level, criterion.function, criterion.field});
    adaptiveLevel = std::max(adaptiveLevel, criterion.level);
  }
  for (std::size_t body = 0; body < bodies.solids.size() && refine.refines(); ++body) {
    if (keepsToOneLevel(bodies.references[body]) && adaptiveLevel > 0)
      refine.regions.push_back(regionAround(bodies.solids[body].shape, domain, adaptiveLevel));
  }
  for (const BodyReference& zone : zones) {
    if (adaptiveLevel > 0 && zoneKeepsToOneLevel(zone))
      refine.regions.push_back(regionAround(spaceOf(zone, domain), domain, adaptiveLevel));
  }
  refinement.regions = refine.regions;
  return {refine, refinement, resolvingLevel(refine, domain, bodies)};
}

}  // namespace coppice::flow
