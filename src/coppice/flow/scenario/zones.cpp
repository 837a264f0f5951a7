#include "coppice/flow/scenario/zones.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include "coppice/field/detail/chunks.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/refinement.hpp"
#include "coppice/flow/scenario/scalars.hpp"
#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/flow/scenario/values.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/slab.hpp"
#include "coppice/geometry/detail/transform.hpp"
#include "coppice/geometry/projection.hpp"
#include "coppice/lbm/cells/shares.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

struct ZoneVolume {
  double whole = 0;
  double fluid = 0;
};

/// As the solver counts it: on the finest level, if a pass over that is cheap.
ZoneVolume volumeOf(const Shape& shape, const ZoneSite& site) {
  const auto cellsOn = [&](int level) {
    return lbm::detail::cellsTouching(gridOfLevel(site.domain.grid, level), shape.bounds());
  };
  constexpr double mostCells = 1 << 24;
  int level = site.finestLevel;
  while (level > 0 && product(cellsOn(level).size().as<double>()) > mostCells) --level;
  const Grid grid = gridOfLevel(site.domain.grid, level);
  const CellInterval cells = cellsOn(level);
  const Communicator ranks = Communicator::world();
  // Whole numbers add up to the same sum in any order.
  constexpr double parts = 1 << 24;
  std::int64_t whole = 0;
  std::int64_t fluid = 0;
  for (const CellInterval& chunk : detail::chunksOf(detail::slabOf(cells, detail::slabAxis(cells), ranks))) {
    const std::vector<double> shares = lbm::detail::sharesInside(&shape, grid, chunk);
    std::vector<std::uint16_t> solid(chunk.cellCount());
    for (const lbm::Body& body : site.bodies.solids) body.shape->voxelize(grid, chunk, 1, solid);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const std::int64_t share = std::llround(shares[i] * parts);
      whole += share;
      fluid += solid[i] == 0 ? share : 0;
    }
  }
  const double part = std::pow(grid.spacing, site.domain.dimensions) * site.domain.depth() / parts;
  return {part * static_cast<double>(ranks.allReduce(whole, std::plus{})),
          part * static_cast<double>(ranks.allReduce(fluid, std::plus{}))};
}

std::vector<Point> pointsInZone(const Shape* shape, const BoundingBox& bounds, const detail::Domain& domain) {
  const std::vector<Point> all = pointsIn(bounds, domain);
  // It shares no factor with the number of points in a row.
  constexpr std::size_t stride = 11;
  std::vector<Point> points;
  for (std::size_t i = 0; i < all.size(); i += stride) {
    if (shape == nullptr || lbm::detail::isInside(*shape, all[i], domain.grid.spacing)) points.push_back(all[i]);
  }
  return points.empty() ? std::vector{bounds.center()} : points;
}

/// The box around the fluid, which a vessel narrows.
BoundingBox boundsOfFluid(const ZoneSite& site) {
  BoundingBox box = site.domain.grid.bounds();
  for (const BodyReference& body : site.bodies.references) {
    if (body.isHollow && body.periods == Point{}) box = detail::intersection(box, body.bounds);
  }
  return box;
}

ZoneReference referenceOf(const BodyReference& placed, const Shape& shape, const ZoneVolume& volume,
                          const ZoneSite& site) {
  const BoundingBox bounds = placed.isHollow ? placed.tile : detail::intersection(placed.bounds, placed.tile);
  ZoneReference zone{.name = placed.name,
                     .bounds = bounds,
                     .volume = volume.fluid,
                     .points = pointsInZone(&shape, bounds, site.domain),
                     .keepsToOneLevel = site.finestLevel > 0 && zoneKeepsToOneLevel(placed)};
  const Point size = bounds.max - bounds.min;
  const BoundingBox fluid = boundsOfFluid(site);
  const Point room = fluid.max - fluid.min;
  // A disk fills π/4 of its box.
  const double fill = std::min(1.0, volume.whole / product(size) / 0.75);
  for (int axis = 0; axis < 3; ++axis) {
    const auto spans = [&](int other) { return size[other % 3] > room[other % 3] - site.domain.grid.spacing / 2; };
    zone.thickness[axis] = fill * size[axis];
    zone.fillsSection.at(axis) = spans(axis + 1) && spans(axis + 2) && !placed.isHollow;
  }
  return zone;
}

/// One number for all axes, or a list with one for each.
Point readByAxis(const Setting& key, int dimensions, const std::function<double(const Setting&)>& read) {
  if (!key.exists()) return {};
  if (!key.isList()) return Point{1, 1, 1} * read(key);
  key.point(dimensions);
  const std::vector<Setting> items = key.items();
  return {read(items[0]), read(items[1]), dimensions == 3 ? read(items[2]) : 0};
}

/// By default a disk's normal, or else the axis along which the zone is thinnest.
Point readFanDirection(const BodyReference& placed, const BoundingBox& bounds, int dimensions) {
  const Point size = bounds.max - bounds.min;
  Point direction;
  direction[std::ranges::min({0, 1, dimensions - 1}, {}, [&](int axis) { return size[axis]; })] = 1;
  if (placed.shapeKey.key() == "disk") {
    const Point normal = readDirection(placed.shapeKey["normal"], dimensions);
    const std::array<Point, 3> axes = detail::Transform(readPlacement(placed.entry, false, dimensions)).axes();
    direction = normal.x * axes[0] + normal.y * axes[1] + normal.z * axes[2];
  }
  return readDirection(placed.entry["direction"].orElse(detail::Value::vector(direction, dimensions)), dimensions);
}

/// The mean length of the way through it.
double thicknessAlong(const Point& direction, const BodyReference& placed, const ZoneVolume& volume, int dimensions) {
  if (placed.shapeKey.key() == "disk")
    return placed.shapeKey["thickness"].positive() * placed.entry["scale"].positive();
  // A box that is aligned with the direction needs no projection, which is good to only a thousandth.
  const BoundingBox bounds = detail::intersection(placed.bounds, placed.tile);
  const Point size = bounds.max - bounds.min;
  if (detail::sumOfMagnitudes(direction) == 1 && volume.whole > 0.999 * product(size))
    return std::abs(dot(size, direction));
  const double edge = std::max({size.x, size.y, dimensions == 3 ? size.z : 0}) / 64;
  const double area = project(placed.outline->triangles(placed.tile, edge), direction).area;
  if (!(area > 0) || placed.isHollow)
    placed.entry["pressure_rise"].refuse(
        R"(needs a shape that has a front along "direction"; give a "force" or an "acceleration")");
  return volume.whole / area;
}

Formula<Point> readDrive(const BodyReference& placed, const ZoneReference& zone, const ZoneVolume& volume,
                         const ZoneSite& site) {
  const int dimensions = site.domain.dimensions;
  const std::optional<Setting> key = placed.entry.atMostOneOf({"acceleration", "force", "thrust", "pressure_rise"});
  const bool isVector = !key || key->key() == "acceleration" || key->key() == "force";
  if (isVector && placed.entry["direction"].exists())
    placed.entry["direction"].refuse(R"(has no effect without "thrust" or "pressure_rise")");
  if (!key) return {};
  if (key->key() == "acceleration") return key->vectorFormula(dimensions);
  const double perMass = site.domain.depth() / (site.density * volume.fluid);
  if (key->key() == "force") {
    const Formula<Point> force = key->vectorFormula(dimensions);
    if (force.variesInSpace()) key->refuse("is a total, so it may depend on t, but not on x, y or z");
    return {[=](const Point& at, double t) { return perMass * force(at, t); }, dependenceOf(force)};
  }
  const Point direction = readFanDirection(placed, zone.bounds, dimensions);
  const bool isThrust = key->key() == "thrust";
  const Formula<double> given = isThrust ? readFormulaOfTime(*key) : key->formula();
  const Point scale =
      direction * (isThrust ? perMass : 1 / (site.density * thicknessAlong(direction, placed, volume, dimensions)));
  return {[=](const Point& at, double t) { return given(at, t) * scale; }, dependenceOf(given)};
}

}  // namespace

std::vector<BodyReference> placeZones(const Setting& list, const detail::Domain& domain,
                                      const std::array<lbm::Face, 6>& faces, const Log& log) {
  shapeEntries(list, {"disk", "permeability", "inertial_resistance", "acceleration", "force", "thrust", "pressure_rise",
                      "direction", "source", "across_levels"});
  return placeShapes(list, {domain, {}}, faces, log);
}

Zones readZones(const std::vector<BodyReference>& placed, const Formula<Point>& everywhere, const ZoneSite& site) {
  const detail::Domain& domain = site.domain;
  Zones zones;
  for (const BodyReference& place : placed) {
    const Setting& entry = place.entry;
    if (entry["across_levels"].exists()) entry["across_levels"].flag();
    const std::shared_ptr<const Shape> shape = spaceOf(place, domain);
    const ZoneVolume volume = volumeOf(*shape, site);
    if (volume.fluid == 0)
      refusePlacement(place, domain, volume.whole > 0 ? "lies wholly in a body" : "takes up no share of any cell");
    zones.references.push_back(referenceOf(place, *shape, volume, site));
    zones.effects.push_back(
        {.shape = shape,
         .inversePermeability = readByAxis(entry["permeability"], domain.dimensions,
                                           [](const Setting& key) { return 1 / key.positive(); }),
         .inertialResistance = readByAxis(entry["inertial_resistance"], domain.dimensions, &Setting::nonNegative),
         .acceleration = readDrive(place, zones.references.back(), volume, site),
         .sources = readSources(entry["source"], site.carried)});
  }
  if (everywhere.isZero()) return zones;
  const BoundingBox all = domain.grid.bounds();
  zones.references.push_back({.bounds = all,
                              .volume = product(domain.size()),
                              .thickness = domain.size(),
                              .fillsSection = {true, true, true},
                              .points = pointsInZone(nullptr, all, domain)});
  zones.effects.push_back({.acceleration = everywhere});
  return zones;
}

}  // namespace coppice::flow
