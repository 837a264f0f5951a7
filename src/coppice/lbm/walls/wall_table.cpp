#include "coppice/lbm/walls/wall_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include "coppice/core/magnitude.hpp"
#include "coppice/device/detail/large_vector.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"
#include "coppice/lbm/walls/link_tracer.hpp"

namespace coppice::lbm::detail {
namespace {

std::span<const Link> linksOf(const LinkList& list, const LinkedCell& cell) {
  return std::span(list.links).subspan(cell.firstLink, std::popcount(cell.directions));
}

/// A flat wall cuts at most 13 of a cell's links. One that slid all around a cell would only pump it.
bool isEnclosed(std::span<const Link> links) {
  return std::ssize(links) - std::ranges::count(links, LinkKind::openingFront, &Link::kind) >= 18;
}

bool isPlain(const FlowProblem& problem, const std::vector<bool>& rests, std::span<const Link> links) {
  return std::ranges::all_of(links, [&](const Link& link) {
    return link.kind == LinkKind::body && link.wallFraction == 0.5F &&
           (problem.usesPopulations() || (!link.endsInFluid && !problem.rheology)) && link.body == links[0].body &&
           rests[link.body] && !problem.bodies[link.body].wallModel && !problem.bodies[link.body].ownBoundary;
  });
}

Point normalOf(const LinkList& list, const LinkedCell& cell, int link) {
  return cell.firstNormal < 0 ? Point{} : list.normals[cell.firstNormal + link].as<double>();
}

/// Between two thin walls, momentum would change its sign in each step for ever, and show in the loads. The rules for a
/// whole link send back a mean of the two populations, which ends that.
void calmPocket(DirectionSet directions, std::span<Link> links) {
  if (std::ranges::none_of(links, &Link::endsInFluid)) return;
  auto link = links.begin();
  for (DirectionSet rest = directions; rest != 0; rest &= rest - 1, ++link) {
    if (holds(directions, oppositeDirection(firstOf(rest)))) link->wallFraction = 1;
  }
}

void groupBySurface(const FlowProblem& problem, const LinkList& list, WallTable& table) {
  std::vector<std::vector<int>> cellsOf(problem.bodies.size());
  table.surfaceStarts = {0};
  if (cellsOf.size() == 1) {
    table.surfaceStarts.push_back(std::ssize(list.cells));
    return;
  }
  for (int i = 0; i < std::ssize(list.cells); ++i) {
    for (const Link& link : linksOf(list, list.cells[i])) {
      if (link.kind != LinkKind::body) continue;
      std::vector<int>& cells = cellsOf[link.body];
      if (cells.empty() || cells.back() != i) cells.push_back(i);
    }
  }
  for (const std::vector<int>& cells : cellsOf) {
    table.cellsBySurface.insert(table.cellsBySurface.end(), cells.begin(), cells.end());
    table.surfaceStarts.push_back(std::ssize(table.cellsBySurface));
  }
}

}  // namespace

WallCell nearestWall(const FlowProblem& problem, const LinkList& list, const LinkedCell& cell) {
  WallCell wall;
  double nearest = std::numeric_limits<double>::infinity();
  int index = 0;
  for (DirectionSet rest = cell.directions; rest != 0; rest &= rest - 1, ++index) {
    const Link& link = list.links[cell.firstLink + index];
    const Point toWall = withinPlane(problem, directionAt(firstOf(rest)).as<double>()) * link.wallFraction;
    if (link.kind != LinkKind::body || dot(toWall, toWall) >= nearest) continue;
    nearest = dot(toWall, toWall);
    const Point normal = normalOf(list, cell, index);
    wall.body = link.body;
    wall.normal = normal == Point{} ? staircaseNormal(cell.directions) : normal.as<float>();
    wall.distance = normal == Point{} ? 0.5F : static_cast<float>(std::abs(dot(toWall, normal)));
  }
  return wall;
}

WallTable::WallTable(const FlowProblem& problem, const LinkList& list, const Forest& forest) {
  const TraceRange range("wall table");
  std::vector<bool> rests;
  for (const Body& body : problem.bodies) rests.push_back(body.velocity.isZero());
  const bool moves = !problem.openings.empty() || std::ranges::count(rests, false) > 0;
  std::vector<Cell> origins(forest.localBlockCount());
  for (const int block : forest.localBlocks()) origins[slotOf(block)] = forest.interval(forest.localId(block)).min;

  // The places come first, so that threads can fill them.
  std::vector<int> firstLinks{0};
  entries.reserve(list.cells.size());
  for (const LinkedCell& cell : list.cells) {
    const bool plain = cell.firstNormal < 0 && isPlain(problem, rests, linksOf(list, cell));
    entries.push_back(plain ? -1 - list.links[cell.firstLink].body : static_cast<int>(firstLinks.size()) - 1);
    if (!plain) firstLinks.push_back(firstLinks.back() + std::popcount(cell.directions));
  }
  reserveLarge(cells, firstLinks.size() - 1);
  cells.resize(firstLinks.size() - 1);
  reserveLarge(links, firstLinks.back());
  links.resize(firstLinks.back());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i] < 0) continue;
    const std::span<const Link> own = linksOf(list, list.cells[i]);
    WallCell& wall = cells[entries[i]] = nearestWall(problem, list, list.cells[i]);
    wall.firstLink = firstLinks[entries[i]];
    wall.shutIn = isEnclosed(own) || std::ranges::any_of(own, [&](const Link& link) {
                    return link.kind == LinkKind::body && link.body != wall.body;
                  });
    const std::span<Link> kept = std::span(links).subspan(wall.firstLink, own.size());
    std::ranges::copy(own, kept.begin());
    if (isEnclosed(own) && list.cells[i].firstNormal >= 0) calmPocket(list.cells[i].directions, kept);
  }

  velocities.resize(moves ? links.size() : 0);
  for (std::size_t i = 0; moves && i < entries.size(); ++i) {
    if (entries[i] < 0) continue;
    const LinkedCell& cell = list.cells[i];
    const int first = firstLinks[entries[i]];
    int index = first;
    for (DirectionSet rest = cell.directions; rest != 0; rest &= rest - 1, ++index) {
      const Link& link = links[index];
      if (link.kind != LinkKind::body || rests[link.body] || isEnclosed(linksOf(list, cell))) continue;
      const LinkPath path(problem, origins[cell.address.slot] + cell.address.cell.as<std::int64_t>(), firstOf(rest));
      const MovingLink moving{index, link.body, path.pointAt(link.wallFraction), normalOf(list, cell, index - first)};
      velocities[index] = slidingVelocity(problem, moving, 0);
      if (problem.bodies[link.body].velocity.variesInTime()) changing.push_back(moving);
    }
  }
  groupBySurface(problem, list, *this);
}

Point slidingVelocity(const FlowProblem& problem, const WallTable::MovingLink& link, double time) {
  return alongSurface(problem.bodies[link.body].velocity(link.position, time), link.normal) /
         Units::of(problem).velocity();
}

std::vector<WallRule> wallRulesOf(const FlowProblem& problem) {
  std::vector<WallRule> rules;
  rules.reserve(problem.bodies.size());
  for (const Body& body : problem.bodies) {
    const Point end = body.shape->bounds().max;
    const bool isHollow = std::isinf(end.x) && std::isinf(end.y) && std::isinf(end.z);
    const bool isDuct = isHollow && problem.collision != CollisionModel::trt && problem.smagorinskyConstant == 0 &&
                        problem.walls == WallScheme::interpolated;
    rules.push_back(isDuct ? WallRule::duct : WallRule::noSlip);
    if (body.wallModel) rules.back() = WallRule::modelled;
    if (body.ownBoundary) rules.back() = WallRule::own;
  }
  return rules;
}

bool passesMass(const FlowProblem& problem) {
  // Cells that keep their mass stir the flow, the more so the lower the viscosity. The leak falls with it.
  constexpr double largestRelaxationTime = 0.6;
  return LatticeParameters(problem).relaxationTime < largestRelaxationTime && problem.openBoundaries->holdsPressure() &&
         std::ranges::count(wallRulesOf(problem), WallRule::duct) > 0;
}

LoadFrame loadFrameOf(const FlowProblem& problem, int body) {
  const Grid& grid = problem.grid;
  const Body& given = problem.bodies[body];
  const Datum datum = problem.openBoundaries->datum();
  const double unit = Units::of(problem).pressure();
  LoadFrame frame{.torqueCenter = (given.torqueCenter - grid.center({})) / grid.spacing,
                  .middle = (given.middle.value_or(grid.bounds().center()) - grid.center({})) / grid.spacing,
                  .datumDensity = given.openEnds.empty() ? datum.at(given.torqueCenter) / unit : 0,
                  .datumGradient = datum.gradient * (grid.spacing / unit)};
  for (int axis = 0; axis < 3; ++axis)
    frame.periods[axis] = problem.periodic[axis] ? static_cast<double>(grid.cells[axis]) : 0;
  return frame;
}

std::vector<SurfaceSample> surfaceOf(const FlowProblem& problem, std::span<const CellSample> all,
                                     std::span<const SurfaceSums> sums) {
  const Units units = Units::of(problem);
  const Datum datum = problem.openBoundaries->datum();
  const double stressUnit = 3 * units.pressure();
  std::vector<SurfaceSample> surface;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto& [cell, wall, excessDensity, stress] = all[i];
    if (wall.body < 0) continue;
    const Point normal = wall.normal.as<double>();
    const Point position = problem.grid.center(cell) - normal * (wall.distance * units.length);
    const double pressure = excessDensity * units.pressure() + datum.at(position);
    surface.push_back({position, normal, pressure, stress * stressUnit, wall.body, units.length});
    SurfaceSample::Means& means = surface.back().means;
    if (sums.empty() || sums[i].values[SurfaceSums::samples] == 0) {
      means = {pressure, stress * stressUnit, magnitude(stress) * stressUnit};
      continue;
    }
    const Point force = sums[i].meanVector(SurfaceSums::force);
    means = {sums[i].mean(SurfaceSums::excessDensity) * units.pressure() + datum.at(position) - datum.level,
             sums[i].meanVector(SurfaceSums::shearStress) * stressUnit,
             sums[i].mean(SurfaceSums::shearMagnitude) * stressUnit,
             units.loadOf({force.x, force.y, force.z, 0, 0, 0}).force * depthFactor(problem, levelOf(problem))};
  }
  return surface;
}

}  // namespace coppice::lbm::detail
