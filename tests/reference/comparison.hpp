#pragma once

#include <vector>

#include "coppice/lbm/flow.hpp"

namespace coppice::reference {

/// The whole domain's values on every rank, as `CellData::read` orders them. Collective, and for small domains.
std::vector<double> gatherAll(const Forest& forest, const CellData& data);

/// The largest differences between the library and the plain loop, in lattice units. NaN if either has one.
struct Difference {
  double moments = 0;
  double loads = 0;
};

/// Runs both from the library's initial state. Collective.
Difference compareWithPlainLoop(lbm::FlowProblem problem, const Communicator& ranks, const Cell& blockCells,
                                Device device, int steps);

/// A maximum that keeps a NaN.
inline double worse(double a, double b) { return a < b || b != b ? b : a; }

}  // namespace coppice::reference
