#include "coppice/flow/results/zone_results.hpp"

#include <array>
#include <cmath>
#include <functional>
#include "coppice/core/magnitude.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/shares.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/reduce/detail/reproducible_sum.hpp"

namespace coppice::flow {
namespace {

/// The volume, and the integrals of the velocity and of the acceleration.
using ZoneSums = std::array<detail::ReproducibleSum, 7>;

Point accelerationIn(const lbm::Zone& zone, double viscosity, const Point& position, double time,
                     const Point& velocity) {
  Point sum = zone.acceleration(position, time);
  for (int axis = 0; axis < 3; ++axis) {
    sum[axis] -=
        (viscosity * zone.inversePermeability[axis] + zone.inertialResistance[axis] * magnitude(velocity) / 2) *
        velocity[axis];
  }
  return sum;
}

ZoneSums sumOverZone(const lbm::Zone& zone, const FlowCase& flowCase, const Forest& forest, const lbm::Flow& flow) {
  const CellData velocities = flow.cellData(lbm::Quantity::velocity);
  const CellData solids = flow.cellData(lbm::Quantity::solid);
  const double time = flowCase.timeAt(flow.stepCount());
  ZoneSums sums;
  for (const int block : forest.localBlocks({.leavesOnly = true})) {
    const BlockId id = forest.localId(block);
    const Grid grid = gridOfLevel(flowCase.domain.grid, id.level);
    const CellInterval near = forest.interval(id).intersection(lbm::detail::cellsTouching(grid, zone.shape->bounds()));
    for (const CellInterval& cells : detail::chunksOf(near)) {
      const std::vector<double> shares = lbm::detail::sharesInside(zone.shape.get(), grid, cells);
      const std::vector<double> u = velocities.readAsDouble(block, cells);
      const std::vector<double> solid = solids.readAsDouble(block, cells);
      ZoneSums part;
      for (std::size_t i = 0; i < shares.size(); ++i) {
        if (shares[i] == 0 || solid[i] != 0) continue;
        const Point v{u[3 * i], u[3 * i + 1], u[3 * i + 2]};
        const Point a = accelerationIn(zone, flowCase.problem.viscosity,
                                       grid.center(cells.cellAt(static_cast<std::int64_t>(i))), time, v);
        const double volume = shares[i] * std::pow(grid.spacing, flowCase.domain.dimensions);
        const std::array terms{1.0, v.x, v.y, v.z, a.x, a.y, a.z};
        for (std::size_t term = 0; term < terms.size(); ++term) part.at(term).add(volume * terms.at(term));
      }
      for (std::size_t term = 0; term < sums.size(); ++term) sums.at(term) = sums.at(term) + part.at(term);
    }
  }
  forest.communicator().allReduce(std::span<detail::ReproducibleSum>(sums), std::plus{});
  return sums;
}

}  // namespace

detail::Value summarizeZones(const FlowCase& flowCase, const Forest& forest, const lbm::Flow& flow) {
  using detail::Value;
  Value zones = Value::table();
  for (std::size_t index = 0; index < flowCase.zones.size(); ++index) {
    const lbm::Zone& zone = flowCase.problem.zones[index];
    if (!zone.shape) continue;
    const ZoneSums sums = sumOverZone(zone, flowCase, forest, flow);
    const auto vectorAt = [&](int first) {
      return Point{sums.at(first).value(), sums.at(first + 1).value(), sums.at(first + 2).value()};
    };
    zones.set(flowCase.zones[index].name,
              Value::table({{"volume", sums[0].value()},
                            {"mean_velocity", Value::vector(vectorAt(1) / sums[0].value())},
                            {"force", Value::vector(flowCase.problem.density * vectorAt(4))}}));
  }
  return zones;
}

}  // namespace coppice::flow
