#pragma once

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::lbm::detail {

/// What one lattice unit of each quantity is in the problem's units, on one level.
struct Units {
  double length, time, density;

  /// Each level halves the cell and the step, and so keeps the unit of velocity.
  static Units of(const FlowProblem& problem, int level = 0) {
    return {problem.grid.spacing / (1 << level), problem.timeStep / (1 << level), problem.density};
  }

  double velocity() const { return length / time; }
  double acceleration() const { return velocity() / time; }
  double viscosity() const { return velocity() * length; }
  double flow() const { return viscosity() * length; }
  double mass() const { return density * length * length * length; }
  double force() const { return mass() * acceleration(); }
  double energy() const { return force() * length; }
  /// From a force and then a torque.
  BodyLoad loadOf(const std::array<double, 6>& v) const {
    return {Point{v[0], v[1], v[2]} * force(), Point{v[3], v[4], v[5]} * energy()};
  }
  /// The pressure of a unit of excess density. The speed of sound squared is 1/3.
  double pressure() const { return density * velocity() * velocity() / 3; }
};

}  // namespace coppice::lbm::detail
