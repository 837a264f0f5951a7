#pragma once

#include <functional>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_problem.hpp"

// A pressure that is uniform, or hydrostatic, moves no incompressible fluid, but on the lattice it would compress it.
// So the lattice carries the pressure less a datum, which all that is read off it gets back.
namespace coppice::lbm::detail {

/// A pressure that is linear in space.
struct Datum {
  double level = 0;  ///< At `origin`.
  Point origin;
  Point gradient;

  constexpr double at(const Point& position) const { return level + dot(gradient, position - origin); }
};

/// A face or an opening with a given pressure.
struct PressureHolder {
  Formula<double> pressure;
  Point center;
  double area = 0;
};

/// Windkessel outlets are left out.
std::vector<PressureHolder> pressureHoldersOf(const FlowProblem& problem);

/// Their mean, by area. It is 0 if there are none.
double meanPressure(const std::vector<PressureHolder>& holders, double time);

/// The same flow with the datum taken out of all its pressures and of its body force.
struct ReducedProblem {
  explicit ReducedProblem(FlowProblem given);

  FlowProblem problem;
  Datum datum;
  bool floats = false;  ///< Whether the datum's level may follow the faces and openings. An outflow pins it.
};

/// Adds what `datum` gives at the time of reading to each cell that `solid` does not mark.
CellData withDatum(CellData pressure, CellData solid, const Forest& forest, const Grid& grid,
                   std::function<Datum()> datum);

}  // namespace coppice::lbm::detail
