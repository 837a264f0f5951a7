#include "coppice/lbm/faces/reduced_pressure.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "coppice/forest/refinement.hpp"
#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/faces/face_list.hpp"

namespace coppice::lbm::detail {
namespace {

BoundingBox boundsOfFace(const Grid& grid, int face) {
  BoundingBox box = grid.bounds();
  box.min[face / 2] = box.max[face / 2] = (face % 2 == 0 ? box.min : box.max)[face / 2];
  return box;
}

/// Whether a pressure was given with the fluid's weight in it: its change across a box is nearer to that than to none.
bool holdsWeight(const Formula<double>& pressure, const BoundingBox& box, const Point& gradient) {
  Point reach;
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = gradient[axis] == 0 ? 0 : std::copysign((box.max[axis] - box.min[axis]) / 4, gradient[axis]);
  return pressure(box.center() + reach, 0) - pressure(box.center() - reach, 0) > dot(gradient, reach);
}

Formula<double> less(const Formula<double>& pressure, const Datum& datum) {
  if (datum.level == 0 && datum.gradient == Point{}) return pressure;
  return {
      [pressure, datum](const Point& position, double time) { return pressure(position, time) - datum.at(position); },
      {.space = pressure.variesInSpace(), .time = pressure.variesInTime()}};
}

/// An outflow finds its flow from what the inlets prescribe. With no inlet, pressures drive the flow, and it is one.
void makeOutflowsHoldPressure(FlowProblem& problem) {
  std::size_t holders = problem.openings.size();
  bool isFed =
      std::ranges::any_of(problem.openings, [](const Opening& o) { return o.kind != Opening::Kind::pressure; });
  for (int face = 0; face < 6; ++face) {
    if (problem.periodic[face / 2]) continue;
    isFed |= problem.faces[face].type == FaceType::velocity;
    holders += setsDensity(problem.faces[face]) ? 1 : 0;
  }
  for (Face& face : problem.faces) {
    if (face.type == FaceType::outflow && !isFed && holders > 1)
      face = {.type = FaceType::pressure, .heat = face.heat, .scalars = face.scalars};
  }
}

std::optional<int> firstOutflow(const FlowProblem& problem) {
  for (int face = 0; face < 6; ++face) {
    if (!problem.periodic[face / 2] && problem.faces[face].type == FaceType::outflow) return face;
  }
  return std::nullopt;
}

/// A face's pressure holds at its middle, unless it was given with the weight.
void takeFromBoundaries(FlowProblem& problem, const Datum& datum) {
  for (int face = 0; face < 6; ++face) {
    Formula<double>& pressure = problem.faces[face].pressure;
    const BoundingBox box = boundsOfFace(problem.grid, face);
    if (problem.faces[face].type != FaceType::pressure) continue;
    pressure = less(pressure, holdsWeight(pressure, box, datum.gradient) ? datum : Datum{datum.at(box.center())});
  }
  for (Opening& opening : problem.openings) {
    if (opening.kind != Opening::Kind::pressure) continue;
    opening.value = less(opening.value, {datum.at(opening.center)});
    if (opening.windkessel) opening.windkessel->initialPressure -= datum.at(opening.center);
  }
}

}  // namespace

std::vector<PressureHolder> pressureHoldersOf(const FlowProblem& problem) {
  std::vector<PressureHolder> holders;
  const Point size = problem.grid.bounds().max - problem.grid.bounds().min;
  for (int face = 0; face < 6; ++face) {
    if (problem.periodic[face / 2] || problem.faces[face].type != FaceType::pressure) continue;
    holders.push_back(
        {problem.faces[face].pressure, boundsOfFace(problem.grid, face).center(), product(size) / size[face / 2]});
  }
  for (const Opening& opening : problem.openings) {
    if (opening.kind != Opening::Kind::pressure || opening.windkessel) continue;
    holders.push_back({opening.value, opening.center, Disk(problem, opening).area()});
  }
  return holders;
}

double meanPressure(const std::vector<PressureHolder>& holders, double time) {
  double mean = 0;
  double area = 0;
  for (const PressureHolder& holder : holders) {
    area += holder.area;
    mean += (holder.pressure(holder.center, time) - mean) * holder.area / area;
  }
  return std::isfinite(mean) ? mean : 0;
}

ReducedProblem::ReducedProblem(FlowProblem given) : problem(std::move(given)) {
  if (!problem.reducedPressure) return;
  makeOutflowsHoldPressure(problem);
  const std::optional<int> outflow = firstOutflow(problem);
  datum.origin = (outflow ? boundsOfFace(problem.grid, *outflow) : problem.grid.bounds()).center();
  for (int axis = 0; axis < 3; ++axis) {
    if (!problem.periodic[axis]) datum.gradient[axis] = problem.density * std::exchange(problem.acceleration[axis], 0);
  }
  takeFromBoundaries(problem, datum);
  Formula<double>& initial = problem.initialPressure;
  const bool startsWithWeight = holdsWeight(initial, problem.grid.bounds(), datum.gradient);
  if (startsWithWeight) initial = less(initial, datum);
  if (outflow) return;

  std::vector<PressureHolder> holders = pressureHoldersOf(problem);
  for (const Opening& opening : problem.openings) {
    if (opening.windkessel && holders.empty())
      holders.push_back({opening.windkessel->initialPressure, opening.center, 1});
  }
  floats = !holders.empty();
  if (!floats) {
    if (startsWithWeight || !initial.variesInSpace()) datum.level = initial(datum.origin, 0);
    initial = less(initial, {datum.level});
    return;
  }
  datum.level = meanPressure(holders, 0);
  takeFromBoundaries(problem, {datum.level});
  // The boundaries set the level from the start, whatever that of the initial state.
  for (PressureHolder& holder : holders) holder.pressure = initial;
  initial = less(initial, {meanPressure(holders, 0)});
}

CellData withDatum(CellData pressure, CellData solid, const Forest& forest, const Grid& grid,
                   std::function<Datum()> datum) {
  pressure.read = [read = std::move(pressure.read), type = pressure.type, solid = std::move(solid), forest, grid,
                   datum = std::move(datum)](int block, const CellInterval& cells, std::span<std::byte> bytes) {
    read(block, cells, bytes);
    std::vector<std::uint8_t> isSolid(cells.cellCount());
    solid.read(block, cells, std::as_writable_bytes(std::span(isSolid)));
    const Grid own = gridOfLevel(grid, forest.localId(block).level);
    const Datum present = datum();
    visitElementType(type, [&]<class Number>(Number) {
      auto* const values = reinterpret_cast<Number*>(bytes.data());
      std::int64_t i = 0;
      cells.forEach([&](const Cell& cell) {
        if (isSolid[i] == 0) values[i] = static_cast<Number>(values[i] + present.at(own.center(cell)));
        ++i;
      });
    });
  };
  return pressure;
}

}  // namespace coppice::lbm::detail
