#include "coppice/lbm/faces/face_list.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "coppice/core/arithmetic.hpp"
#include "coppice/device/detail/host_loop.hpp"
#include "coppice/device/detail/large_vector.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/physics/units.hpp"

namespace coppice::lbm::detail {
namespace {

bool setsVelocity(const Face& face) { return face.type == FaceType::wall || face.type == FaceType::velocity; }

/// Lower goes first.
int precedence(const Face& face) {
  return face.type == FaceType::wall && face.velocity.isZero() ? -1 : static_cast<int>(face.type);
}

bool changesInSpaceAndTime(const FlowProblem& problem, const FaceRule& rule) {
  return std::ranges::any_of(std::array{rule.movingFace(), rule.densityFace}, [&](std::int8_t face) {
    return face != FaceRule::none && dependenceOf(problem, face).space && dependenceOf(problem, face).time;
  });
}

}  // namespace

bool setsDensity(const Face& face) { return face.type == FaceType::pressure || face.type == FaceType::outflow; }

FaceRule ruleBeyond(const FlowProblem& problem, const Direction& outside) {
  FaceRule rule{.outside = outside.as<std::int8_t>()};
  for (int axis = 0; axis < 3; ++axis) {
    if (outside[axis] == 0) continue;
    const auto index = static_cast<std::int8_t>(2 * axis + (outside[axis] > 0 ? 1 : 0));
    const Face& face = problem.faces[index];
    if (!setsDensity(face)) rule.firmAxes |= 1U << axis;
    if (face.type == FaceType::slip || problem.modelsFace(index)) {
      if (face.type != FaceType::slip) rule.frictionFace = index;
      rule.slipAxes |= 1U << axis;
      continue;
    }
    std::int8_t& winner = setsVelocity(face) ? rule.velocityFace : rule.densityFace;
    if (winner == FaceRule::none || precedence(face) < precedence(problem.faces[winner])) winner = index;
  }
  return rule;
}

CellInterval layerBefore(const Grid& grid, int face) {
  CellInterval layer = grid.interval();
  layer.min[face / 2] = layer.max[face / 2] = face % 2 == 0 ? 0 : layer.max[face / 2];
  return layer;
}

FaceList listFaceCells(const FlowProblem& problem, const Forest& forest, const BorrowedGhosts& ghosts) {
  FaceList list;
  for (const auto& [block, outside, cells] : ghosts.faceRegions()) {
    const CellInterval own = forest.interval(forest.localId(block));
    const bool isAtEdge = dot(outside, outside) > 1 || !own.contains(own.min + cells.min - outside.as<std::int64_t>());
    list.regions.push_back({block, cells.shifted(own.min), ruleBeyond(problem, outside), isAtEdge});
  }
  const auto steady = std::ranges::stable_partition(
      list.regions, [&](const FaceList::Region& region) { return changesInSpaceAndTime(problem, region.rule); });
  list.changingRegions = list.regions.size() - steady.size();

  std::int64_t count = 0;
  for (FaceList::Region& region : list.regions) region.first = std::exchange(count, count + region.ghosts.cellCount());
  reserveLarge(list.cells, count);
  list.cells.resize(count);
  forEachTask(std::ssize(list.regions), [&](std::int64_t i) {
    const FaceList::Region& region = list.regions[i];
    const Cell origin = forest.interval(forest.localId(region.block)).min;
    const SolidLabels labels(problem, region.ghosts);
    FaceCell* next = &list.cells[region.first];
    region.ghosts.forEach([&](const Cell& ghost) {
      *next++ = {{slotOf(region.block), (ghost - origin).as<int>()}, region.rule, labels(ghost) != 0};
    });
  });
  return list;
}

Dependence dependenceOf(const FlowProblem& problem, int face) {
  const Face& given = problem.faces[face];
  if (setsVelocity(given)) return {given.velocity.variesInSpace(), given.velocity.variesInTime()};
  if (given.type != FaceType::pressure) return {.space = false, .time = false};
  const bool startVaries = problem.rampTime > 0 && problem.initialPressure.variesInSpace();
  return {given.pressure.variesInSpace() || startVaries, given.pressure.variesInTime()};
}

FaceValue<double> faceValueAt(const FlowProblem& problem, int face, const Cell& cell, double time) {
  const Face& given = problem.faces[face];
  const int axis = face / 2;
  const Units units = Units::of(problem);
  Point position = problem.grid.center(cellStoodFor(problem, cell));
  position[axis] = face % 2 == 0 ? problem.grid.bounds().min[axis] : problem.grid.bounds().max[axis];
  FaceValue<double> value;
  if (setsVelocity(given)) value.velocity = given.velocity(position, time) / units.velocity();
  if (given.type == FaceType::wall) value.velocity[axis] = 0;
  if (given.type == FaceType::pressure) {
    value.excessDensity = given.pressure(position, time) / units.pressure();
    if (time < problem.rampTime) value.initialExcessDensity = problem.initialPressure(position, 0) / units.pressure();
  }
  return value;
}

double rampAt(const FlowProblem& problem, double time) {
  return time >= problem.rampTime ? 1 : 0.5 - 0.5 * std::cos(std::numbers::pi * time / problem.rampTime);
}

double levelRiseAt(const FlowProblem& problem, double time) {
  return problem.openBoundaries->levelRiseAt(time) / Units::of(problem).pressure();
}

double outflowMeanRate(const FlowProblem& problem, int face) {
  // About a quarter of the rate at which sound crosses the domain damps its slowest mode critically.
  return 0.28 * std::numbers::inv_sqrt3 / static_cast<double>(problem.grid.cells[face / 2]);
}

std::string outflowMeanName(int face) {
  return std::string("outflow_mean_") + "xyz"[face / 2] + (face % 2 == 0 ? "_min" : "_max");
}

bool expectedOutflowVaries(const FlowProblem& problem) {
  bool hasOutflow = false;
  bool inflowVaries = problem.openBoundaries->inflowVaries();
  for (int face = 0; face < 6; ++face) {
    if (problem.periodic[face / 2]) continue;
    hasOutflow |= problem.faces[face].type == FaceType::outflow;
    inflowVaries |= problem.faces[face].type == FaceType::velocity && dependenceOf(problem, face).time;
  }
  return hasOutflow && inflowVaries;
}

double expectedOutflowSpeed(const FlowProblem& problem, double time) {
  // An estimate serves, so a large face is sampled, and coarsely if in each step. Every rank takes the same samples.
  const std::int64_t samplesAlongAxis = expectedOutflowVaries(problem) ? 16 : 64;
  double inflow =
      problem.openBoundaries->inflowAt(time) / (Units::of(problem).flow() * depthFactor(problem, levelOf(problem)));
  double openArea = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    if (problem.periodic[axis]) continue;
    Cell cells = problem.grid.cells;
    cells[axis] = 1;
    if (setsDensity(problem.faces[face])) openArea += product(cells.as<double>());
    if (problem.faces[face].type != FaceType::velocity) continue;
    const std::int64_t most = dependenceOf(problem, face).space ? samplesAlongAxis : 1;
    const Cell samples = componentMin(cells, {most, most, most});
    CellInterval::ofSize(samples).forEach([&](Cell cell) {
      for (int a = 0; a < 3; ++a) cell[a] = (2 * cell[a] + 1) * cells[a] / (2 * samples[a]);
      const double speed = faceValueAt(problem, face, cell, time).velocity[axis];
      if (!std::isfinite(speed)) return;
      inflow += (face % 2 == 0 ? speed : -speed) * product(cells.as<double>()) / product(samples.as<double>());
    });
  }
  return openArea > 0 ? inflow / openArea : 0;
}

Point pressureDriveAt(const FlowProblem& problem, double time) {
  const Cell& cells = problem.grid.cells;
  const auto densityAt = [&](int face) {
    return rampedDensity(faceValueAt(problem, face, {cells.x / 2, cells.y / 2, cells.z / 2}, time),
                         rampAt(problem, time));
  };
  Point drive;
  for (int axis = 0; axis < 3; ++axis) {
    const int low = 2 * axis;
    if (problem.periodic[axis] || !setsDensity(problem.faces[low]) || !setsDensity(problem.faces[low + 1])) continue;
    drive[axis] = (densityAt(low) - densityAt(low + 1)) / (3 * static_cast<double>(cells[axis]));
  }
  return drive;
}

Sponge spongeOf(const FlowProblem& problem) {
  const auto isOutflow = [&](int face) {
    return !problem.periodic[face / 2] && problem.faces[face].type == FaceType::outflow;
  };
  // A tenth of the domain, but no more than a vortex of some cells needs to die in.
  const int level = levelOf(problem);
  std::int64_t width = 48;
  for (int face = 0; face < 6; ++face) {
    if (isOutflow(face)) width = std::min(width, divideRoundingUp(problem.grid.cells[face / 2] >> level, 10));
  }
  Sponge sponge{.width = static_cast<int>(width << level)};
  for (int axis = 0; axis < 3; ++axis) {
    const auto cells = static_cast<int>(problem.grid.cells[axis]);
    sponge.clearFrom[axis] = isOutflow(2 * axis) ? sponge.width : -1;
    sponge.clearTo[axis] = isOutflow(2 * axis + 1) ? cells - 1 - sponge.width : cells;
  }
  return sponge;
}

}  // namespace coppice::lbm::detail
