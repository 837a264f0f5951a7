#include "coppice/lbm/physics/lattice_parameters.hpp"

#include <algorithm>

namespace coppice::lbm::detail {
namespace {

bool hasSponge(const FlowProblem& problem) {
  bool hasOutflow = false;
  for (int face = 0; face < 6; ++face)
    hasOutflow |= !problem.periodic[face / 2] && problem.faces[face].type == FaceType::outflow;
  return hasOutflow && !problem.ownCollision;
}

}  // namespace

LatticeParameters::LatticeParameters(const FlowProblem& problem)
    : units(Units::of(problem)),
      viscosity(problem.viscosity / units.viscosity()),
      relaxationTime(problem.relaxationTime()),
      outflowRise(
          hasSponge(problem) ? 3 * std::max(problem.outflowViscosity - problem.viscosity, 0.0) / units.viscosity() : 0),
      smagorinskyConstant(problem.smagorinskyConstant),
      acceleration(problem.acceleration / units.acceleration()) {}

TabulatedRheology::TabulatedRheology(const Rheology& rheology, const Units& units)
    : yieldStress(rheology.yieldStress / (units.velocity() * units.velocity())) {
  using Table = RateTable<double>;
  const Rheology yielded{.viscousStress = rheology.viscousStress};
  for (std::uint32_t entry = Table::first; entry <= Table::last; ++entry) {
    const double excess = Table::pointOf(entry);
    const double shearRate =
        yielded.shearRateAt(excess * units.velocity() * units.velocity(), units.viscosity() / 6) * units.time;
    const bool isUnyielded = yieldStress > 0 && entry == Table::first;
    const double rate = std::max(isUnyielded ? 0 : shearRate / (3 * (yieldStress + excess)), Table::leastRate);
    if (!entries.empty()) entries.back().slope = (rate - entries.back().rate) / (excess - Table::pointOf(entry - 1));
    entries.push_back({rate, 0});
  }
}

}  // namespace coppice::lbm::detail
