#include "coppice/app/scenario/domain.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "coppice/core/text.hpp"

namespace coppice::detail {
namespace {

/// Far beyond any memory, so the memory check refuses it; and far from overflow.
constexpr double mostCells = 1e18;

/// The lengths that a domain is given.
struct Extent {
  Point length;
  int dimensions;
  /// A length within this share of a whole number of cells is that number: 0.41 / 0.005 must give 82.
  double roundOff;

  Cell cellsCovering(double spacing) const {
    Cell cells{1, 1, 1};
    for (int axis = 0; axis < dimensions; ++axis) {
      const double exact = std::min(length[axis] / spacing, mostCells);
      cells[axis] = std::max<std::int64_t>(1, std::llround(std::ceil(exact * (1 - roundOff))));
    }
    return cells;
  }

  /// The share by which whole cells exceed the length.
  double growth(double spacing, int axis) const {
    const double share = static_cast<double>(cellsCovering(spacing)[axis]) * spacing / length[axis] - 1;
    return share > roundOff ? share : 0;
  }
};

/// Far from the origin, as on a map, the difference of two coordinates is less exact.
Extent extentOf(const Point& min, const Point& max, int dimensions) {
  Extent extent{max - min, dimensions, 1e-9};
  for (int axis = 0; axis < dimensions; ++axis) {
    const double error = 4 * std::numeric_limits<double>::epsilon() * std::abs(max[axis]) / extent.length[axis];
    extent.roundOff = std::max(extent.roundOff, std::min(error, 1e-3));
  }
  return extent;
}

/// The largest spacing up to the one asked for at which whole cells fit the lengths along some axes. If halving it
/// does not get there, the fit may be looser.
double spacingToFit(const Extent& extent, const std::vector<int>& axes, double asked) {
  // A flow rate goes with the cube of a gap, and so stays within a percent.
  constexpr double tolerance = 0.003;
  constexpr double widestTolerance = 0.01;
  constexpr double fewCells = 32768;
  // As when a third is typed as 0.33333.
  constexpr double typed = 1e-4;
  const auto whole = [&](double spacing, int axis) {
    return extent.length[axis] / static_cast<double>(extent.cellsCovering(spacing)[axis]);
  };
  std::pair best{std::numeric_limits<double>::infinity(), asked};
  for (double limit = asked * (1 + typed);;) {
    double spacing = 0;
    for (const int axis : axes) spacing = std::max(spacing, whole(limit, axis));
    const int worst = std::ranges::max(axes, {}, [&](int axis) { return extent.growth(spacing, axis); });
    best = std::min(best, std::pair(extent.growth(spacing, worst), spacing));
    limit = whole(spacing, worst);
    const bool isCostly = limit < asked / 2 && product(extent.cellsCovering(limit).as<double>()) > fewCells;
    if (best.first <= (isCostly ? widestTolerance : tolerance)) return best.second;
  }
}

/// The faces that may move out to a whole number of cells.
std::array<bool, 6> readGrowth(const Setting& key, const Words& movable, int dimensions) {
  const Words names(faceKeys.begin(), faceKeys.begin() + 2 * static_cast<std::ptrdiff_t>(dimensions));
  Value upper = Value::list();
  for (int axis = 0; axis < dimensions; ++axis) upper.items.emplace_back(names[2 * axis + 1]);
  std::array<bool, 6> grows{};
  for (const Setting& item : key.orElse(Value::list({movable.begin(), movable.end()}), upper).items()) {
    grows.at(std::ranges::find(names, item.choice(names)) - names.begin()) = true;
  }
  return grows;
}

Grid fitGrid(const Setting& table, const Point& min, const Extent& extent, double asked, const Words& movable,
             const Log& log) {
  const int dimensions = extent.dimensions;
  const auto misfits = [&](int axis) { return axis < dimensions && extent.growth(asked, axis) > 0; };
  std::array<bool, 6> grows{};
  if (misfits(0) || misfits(1) || misfits(2) || table["grow"].exists()) {
    grows = readGrowth(table["grow"], movable, dimensions);
  }
  std::vector<int> fixed;
  for (int axis = 0; axis < dimensions; ++axis) {
    // A slab that is thinner than a cell stands for a plane.
    const bool isSlab = extent.length[axis] < asked * (1 - extent.roundOff);
    if (!grows.at(2 * axis) && !grows.at(2 * axis + 1) && !isSlab) fixed.push_back(axis);
  }
  const bool refits = std::ranges::any_of(fixed, misfits) && product(extent.cellsCovering(asked).as<double>()) < 1e15;
  const double spacing = refits ? spacingToFit(extent, fixed, asked) : asked;
  if (spacing < asked) {
    log.info(fmt::format("note: the spacing is {:.6g} m, not {:.6g}, so that walls and periods stay where they are",
                         spacing, asked));
  }
  Grid grid{.cells = extent.cellsCovering(spacing), .spacing = spacing, .origin = min};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (extent.growth(spacing, axis) == 0) continue;
    const double length = static_cast<double>(grid.cells[axis]) * spacing;
    if (grows.at(2 * axis) && !grows.at(2 * axis + 1)) grid.origin[axis] -= length - extent.length[axis];
    log.info(fmt::format("note: the domain grows along {} from {:.6g} to {:.6g} m, a whole number of cells",
                         "xyz"[axis], extent.length[axis], length));
  }
  if (dimensions == 2) grid.origin.z = -spacing / 2;
  return grid;
}

double spacingOfCells(const Setting& key, const Extent& extent, const Domain& domain) {
  const Point& length = extent.length;
  const Cell cells = key.counts(domain.dimensions);
  double spacing = 0;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    spacing = std::max(spacing, length[axis] / static_cast<double>(cells[axis]));
  }
  const Cell cubes = extent.cellsCovering(spacing);
  // Axis counts too large for `roundOff` are the memory check's to refuse.
  if (cubes != cells && product(cells.as<double>()) < mostCells) {
    key.refuse(fmt::format("= {} does not make cubes in a domain of size {}; {} would", key.shown(),
                           domain.text(length), domain.sizeText(cubes)));
  }
  return spacing;
}

}  // namespace

int Domain::viewingAxis() const {
  if (dimensions == 2) return 2;
  // A slab is seen along its thin axis, and all else along y, which shows a vehicle from the side.
  const Cell& cells = grid.cells;
  for (const int axis : {2, 0}) {
    if (4 * cells[axis] <= std::min(cells[(axis + 1) % 3], cells[(axis + 2) % 3])) return axis;
  }
  return 1;
}

std::string Domain::text(const Point& point) const {
  return dimensions == 2 ? fmt::format("({:.6g}, {:.6g})", point.x, point.y) : toText(point);
}

std::string Domain::text(const BoundingBox& box) const { return text(box.min) + " to " + text(box.max); }

std::string Domain::sizeText(const Cell& cells) const {
  return dimensions == 2 ? fmt::format("{} x {}", cells.x, cells.y) : detail::sizeText(cells);
}

void checkDomainKeys(const Setting& table) {
  table.allowOnly({"min", "max", "spacing", "cells", "grow", "periodic", "block", "max_blocks"});
}

Cell readBlockCells(const Setting& key, int dimensions) {
  return key.counts(key.value().items.size() == 3 ? 3 : dimensions);
}

Domain readDomain(const Setting& table, const Log& log, const Words& movableFaces) {
  checkDomainKeys(table);
  Domain domain;
  const int dimensions = domain.dimensions = table["max"].value().items.size() == 2 ? 2 : 3;
  const Point max = table["max"].point(dimensions);
  const Point min = table["min"].orElse(Value::vector(Cell{}, dimensions)).point(dimensions);
  const Point length = max - min;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (length[axis] >= 1 / Setting::largestNumber) continue;
    table["max"].refuse(fmt::format("must exceed the domain's min, {}, along {}", domain.text(min), "xyz"[axis]));
  }

  const Setting resolution = table.oneOf({"spacing", "cells"});
  const Extent extent = extentOf(min, max, dimensions);
  const double spacing =
      resolution.key() == "spacing" ? resolution.positive() : spacingOfCells(resolution, extent, domain);
  domain.grid = fitGrid(table, min, extent, spacing, movableFaces, log);

  domain.periodic[2] = dimensions == 2;
  for (const Setting& axis : table["periodic"].orElse(Value::list()).items()) {
    domain.periodic.at(axis.axis(dimensions)) = true;
  }
  if (table["block"].exists()) domain.block = readBlockCells(table["block"], dimensions);
  table.defineSpace({domain.grid, dimensions, domain.periodic});
  return domain;
}

std::vector<std::pair<int, Setting>> facesOf(const Setting& boundary, const Domain& domain) {
  boundary.allowOnly({faceKeys.begin(), faceKeys.end()});
  std::vector<std::pair<int, Setting>> faces;
  for (int face = 0; face < 6; ++face) {
    const Setting table = boundary[faceKeys.at(face)];
    const int axis = face / 2;
    if (!domain.periodic.at(axis)) {
      faces.emplace_back(face, table);
    } else if (table.exists()) {
      table.refuse(axis == domain.dimensions ? "does not exist in a 2-D run"
                                             : R"(conflicts with "domain.periodic": a periodic axis has no faces)");
    }
  }
  return faces;
}

}  // namespace coppice::detail
