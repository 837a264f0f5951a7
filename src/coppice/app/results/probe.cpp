#include "coppice/app/results/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "coppice/app/results/interpolation.hpp"
#include "coppice/app/results/sight.hpp"
#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/core/arithmetic.hpp"
#include "coppice/forest/detail/leaf_at.hpp"
#include "coppice/forest/refinement.hpp"

namespace coppice::detail {
namespace {

constexpr std::int64_t maxProbePoints = 100'000;

Point readPointInside(const Setting& key, const Domain& domain) {
  const Point point = key.point(domain.dimensions);
  const BoundingBox box = domain.grid.bounds();
  const double roundOff = 1e-6 * domain.grid.spacing;
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] >= box.min[axis] - roundOff && point[axis] <= box.max[axis] + roundOff) continue;
    key.refuse(fmt::format("= {} lies outside the domain, {}", domain.text(point), domain.text(box)));
  }
  return point;
}

std::vector<Point> readPoints(const Setting& entry, const Domain& domain) {
  std::vector<Point> points;
  for (const char* lineKey : {"to", "count"}) entry.atMostOneOf({"points", lineKey});
  const Setting given = entry.oneOf({"points", "from"});
  if (given.key() == "points") {
    for (const Setting& item : given.items()) points.push_back(readPointInside(item, domain));
    if (points.empty() || std::ssize(points) > maxProbePoints) {
      given.refuse(fmt::format("must hold 1 to {} points", maxProbePoints));
    }
    return points;
  }
  const Point from = readPointInside(given, domain);
  const Point to = readPointInside(entry["to"], domain);
  const std::int64_t gaps = entry["count"].integer(2, maxProbePoints) - 1;
  for (std::int64_t i = 0; i < gaps; ++i) {
    points.push_back(from + (to - from) * static_cast<double>(i) / static_cast<double>(gaps));
  }
  points.push_back(to);
  return points;
}

Cell wrapped(const Forest& forest, int level, Cell cell) {
  for (int axis = 0; axis < 3; ++axis) {
    if (forest.isPeriodic(axis)) cell[axis] = wrap(cell[axis], forest.cells(level)[axis]);
  }
  return cell;
}

/// For each point in turn, the value of `solid` in each cell of its reach. Those that its level lacks mean nothing.
std::vector<double> solidNear(const Forest& forest, const Grid& grid, const std::vector<Point>& points,
                              const std::optional<CellData>& solid) {
  std::vector<CellOfLevel> cells;
  for (const Point& point : points) {
    const int level = leafAt(forest.trees(), grid, point).level;
    const Grid own = gridOfLevel(grid, level);
    interpolationReach(own, point).forEach([&](const Cell& cell) {
      cells.push_back({componentMin(componentMax(wrapped(forest, level, cell), {}), own.interval().max), level});
    });
  }
  return solid ? CellGather(forest, std::move(cells))(*solid) : std::vector<double>(cells.size());
}

}  // namespace

std::vector<ProbeSettings> readProbes(const Setting& list, const Domain& domain, double timeStep, Words furtherKeys) {
  std::vector<ProbeSettings> probes;
  furtherKeys.insert(furtherKeys.begin(), {"name", "points", "from", "to", "count", "every", "every_steps"});
  for (const Setting& entry : list.namedEntries(furtherKeys)) {
    const std::string name = fileNamePart(entry["name"]);
    probes.push_back({"probe_" + name + ".csv", readPoints(entry, domain), readSchedule(entry, timeStep), entry});
  }
  return probes;
}

Probe::Probe(const Forest& forest, const Grid& grid, std::vector<Point> points, const std::optional<CellData>& solid,
             Walls walls)
    : grid_(grid), points_(std::move(points)), walls_(std::move(walls)), gather_(forest, {}) {
  follow(forest, solid);
}

void Probe::follow(const Forest& forest, const std::optional<CellData>& solid) {
  const std::vector<double> isSolid = solidNear(forest, grid_, points_, solid);
  const Octrees& trees = forest.trees();
  std::vector<CellOfLevel> cells;
  std::int64_t first = 0;
  weights_.clear();
  for (const Point& point : points_) {
    const int level = leafAt(trees, grid_, point).level;
    const Grid grid = gridOfLevel(grid_, level);
    const CellInterval reach = interpolationReach(grid, point);
    // Split blocks have values as near to a leaf as this. Towards a coarser leaf, the fit extrapolates.
    const auto isUsable = [&](const Cell& cell) {
      const Cell inside = wrapped(forest, level, cell);
      return grid.interval().contains(inside) && trees.holds(trees.blockAt(level, inside)) &&
             isSolid[first + reach.indexOf(cell)] == 0;
    };
    std::vector<double>& weights = weights_.emplace_back();
    for (const WeightedCell& term : weightsInSight(grid, point, isUsable, walls_)) {
      cells.push_back({wrapped(forest, level, term.cell), level});
      weights.push_back(term.weight);
    }
    first += reach.cellCount();
  }
  gather_ = CellGather(forest, std::move(cells));
}

std::vector<CsvFile::Row> Probe::sample(double time, const std::vector<CellData>& fields) const {
  std::vector<CsvFile::Row> rows;
  rows.reserve(points_.size());
  for (const Point& point : points_) rows.push_back({time, point.x, point.y, point.z});
  for (const CellData& field : fields) {
    const std::vector<double> values = gather_(field);
    auto value = values.begin();
    for (std::size_t point = 0; point < points_.size(); ++point) {
      CsvFile::Row& row = rows[point];
      const std::size_t first = row.size();
      row.resize(first + field.components, weights_[point].empty() ? std::numeric_limits<double>::quiet_NaN() : 0);
      for (const double weight : weights_[point]) {
        for (std::size_t column = first; column < row.size(); ++column) row[column] += weight * *value++;
      }
    }
  }
  return rows;
}

}  // namespace coppice::detail
