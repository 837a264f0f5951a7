#include "coppice/lbm/cells/zone_inputs.hpp"

#include <algorithm>

#include <optional>
#include <utility>
#include "coppice/field/field_shape.hpp"
#include "coppice/lbm/cells/shares.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {

namespace {

bool isIsotropic(const FlowProblem& problem, const Point& value) {
  return value.x == value.y && (value.x == value.z || problem.grid.cells.z == 1);
}

InputLayout::Resistance placeResistance(const FlowProblem& problem, Point Zone::* member, int& components) {
  const auto& zones = problem.zones;
  if (std::ranges::all_of(zones, [&](const Zone& zone) { return zone.*member == Point{}; })) return {};
  const bool isOne = std::ranges::all_of(zones, [&](const Zone& zone) { return isIsotropic(problem, zone.*member); });
  return {std::exchange(components, components + (isOne ? 1 : 3)), isOne ? 0 : 1};
}

/// Zero beyond a face that is not periodic. Empty if the zone is nowhere near.
std::vector<double> sharesOf(const FlowProblem& problem, const Zone& zone, const CellInterval& cells) {
  std::vector<double> all;
  for (int index = 0; index < directionCount; ++index) {
    const Direction direction = directionAt(index);
    const CellInterval part = regionBeyond(problem.grid.cells, direction, 1).intersection(cells);
    const auto wraps = [&](int axis) { return direction[axis] == 0 || problem.periodic[axis]; };
    if (part.empty() || !wraps(0) || !wraps(1) || !wraps(2)) continue;
    const std::vector<double> shares =
        sharesInside(zone.shape.get(), problem.grid, part.shifted(cellStoodFor(problem, part.min) - part.min));
    if (shares.empty()) continue;
    all.resize(cells.cellCount());
    part.forEach([&](const Cell& cell) { all[cells.indexOf(cell)] = shares[part.indexOf(cell)]; });
  }
  return all;
}

void addAlongAxes(double* cell, const InputLayout::Resistance& place, const Point& value) {
  if (place.first == InputLayout::absent) return;
  for (int axis = 0; axis < (place.step == 0 ? 1 : 3); ++axis) cell[place.first + axis] += value[axis];
}

}  // namespace

InputLayout inputLayoutOf(const FlowProblem& problem) {
  InputLayout layout;
  for (const Zone& zone : problem.zones) {
    int& first =
        layout.accelerations.at(zone.acceleration.variesInTime() ? InputLayout::changing : InputLayout::steady);
    if (!zone.acceleration.isZero() && first == InputLayout::absent)
      first = std::exchange(layout.components, layout.components + 3);
  }
  layout.drag = placeResistance(problem, &Zone::inversePermeability, layout.components);
  layout.inertialDrag = placeResistance(problem, &Zone::inertialResistance, layout.components);
  return layout;
}

ZoneInputs::ZoneInputs(const FlowProblem& problem, const InputLayout& layout, const CellInterval& cells)
    : reach{cells.max + Cell{1, 1, 1}, cells.min - Cell{1, 1, 1}}, changing(problem.zones.size()) {
  const Units units = Units::of(problem);
  std::optional<SolidLabels> solids;
  std::vector<double> all;
  for (std::size_t index = 0; index < problem.zones.size(); ++index) {
    const Zone& zone = problem.zones[index];
    const std::vector<double> shares = sharesOf(problem, zone, cells);
    if (shares.empty()) continue;
    if (!solids) solids.emplace(problem, cells);
    all.resize(cells.cellCount() * layout.components);
    cells.forEach([&](const Cell& cell) {
      const double share = shares[cells.indexOf(cell)];
      if (share == 0 || (*solids)(cell) != 0) return;
      reach = {componentMin(reach.min, cell), componentMax(reach.max, cell)};
      double* const own = all.data() + cells.indexOf(cell) * layout.components;
      addAlongAxes(own, layout.drag, zone.inversePermeability * (share * problem.viscosity * units.time));
      addAlongAxes(own, layout.inertialDrag, zone.inertialResistance * (share * units.length / 2));
      if (zone.acceleration.variesInTime()) {
        changing[index].push_back({cell, share});
      } else if (!zone.acceleration.isZero()) {
        const Point acceleration = zone.acceleration(problem.grid.center(cellStoodFor(problem, cell)), 0);
        addAlongAxes(own, {layout.accelerations[InputLayout::steady], 1},
                     acceleration * (share / units.acceleration()));
      }
    });
  }
  if (reach.empty()) return;
  values.reserve(reach.cellCount() * layout.components);
  reach.forEach([&](const Cell& cell) {
    std::copy_n(all.data() + cells.indexOf(cell) * layout.components, layout.components, std::back_inserter(values));
  });
}

}  // namespace coppice::lbm::detail
