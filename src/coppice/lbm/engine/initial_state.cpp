#include "coppice/lbm/engine/initial_state.hpp"

#include <array>
#include <cmath>

#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"

namespace coppice::lbm::detail {
namespace {

/// `gradient[a]` is the velocity's derivative along axis a.
Moments<double> momentsOf(double excessDensity, const Point& u, const std::array<Point, 3>& gradient, double tau) {
  const double density = 1 + excessDensity;
  const double divergence = gradient[0].x + gradient[1].y + gradient[2].z;
  Moments<double> s{excessDensity, density * u.x, density * u.y, density * u.z};
  for (int a = 0; a < 3; ++a) {
    for (int b = a; b < 3; ++b) {
      const double shear = gradient[a][b] + gradient[b][a] - (a == b ? 2 * divergence / 3 : 0);
      s[secondMoment(a, b)] = density * (u[a] * u[b] - tau * shear / 3) + (a == b ? excessDensity / 3 : 0);
    }
  }
  return s;
}

}  // namespace

std::vector<Moments<double>> initialMoments(const FlowProblem& problem, const CellInterval& cells) {
  const LatticeParameters lattice(problem);
  const Units& units = lattice.units;
  const Grid& grid = problem.grid;

  const CellInterval around = cells.grown(1);
  std::vector<Point> velocities;
  velocities.reserve(around.cellCount());
  around.forEach([&](const Cell& cell) {
    const Cell inside = grid.interval().contains(cell) ? cell : cellStoodFor(problem, cell);
    velocities.push_back(problem.initialVelocity(grid.center(inside), 0) / units.velocity());
  });
  const Cell stride{1, around.size().x, around.size().x * around.size().y};

  // The stored velocity lacks the first half of a step's acceleration.
  const Point halfStep = lattice.acceleration / 2;
  const double tau = lattice.relaxationTime;
  std::vector<Moments<double>> moments;
  moments.reserve(cells.cellCount());
  cells.forEach([&](const Cell& cell) {
    const Point* const velocity = &velocities[around.indexOf(cell)];
    std::array<Point, 3> gradient;
    for (int axis = 0; axis < 3; ++axis) {
      // At a face, one of the two neighbours is the cell itself.
      const bool oneSided = !problem.periodic[axis] && (cell[axis] == 0 || cell[axis] == grid.cells[axis] - 1);
      gradient[axis] = (velocity[stride[axis]] - velocity[-stride[axis]]) * (oneSided ? 1 : 0.5);
      // A neighbour's NaN is reported there, or lies in a body and does no harm.
      if (!std::isfinite(dot(gradient[axis], gradient[axis]))) gradient[axis] = {};
    }
    const double excessDensity = problem.initialPressure(grid.center(cell), 0) / units.pressure();
    moments.push_back(momentsOf(excessDensity, *velocity - halfStep, gradient, tau));
  });
  return moments;
}

}  // namespace coppice::lbm::detail
