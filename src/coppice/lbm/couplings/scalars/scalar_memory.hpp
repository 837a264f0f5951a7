#pragma once

#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// For each cell and ghost cell: the flow that carries them, and for each scalar two copies of its state, its flags and
/// its sources.
inline double scalarBytesPerCell(const FlowProblem& problem) {
  const double number = problem.precision == Precision::fp64 ? sizeof(double) : sizeof(float);
  const auto bytesOf = [&](const Scalar& scalar) {
    const bool hasSource = !scalar.source.isZero() || std::ranges::any_of(problem.zones, [&](const Zone& zone) {
      return zone.sources.contains(scalar.name);
    });
    return (2 * ScalarState::count + (hasSource ? 1 : 0)) * number + sizeof(CellFlags);
  };
  double bytes = problem.heat ? bytesOf(*problem.heat) : 0;
  for (const Scalar& scalar : problem.scalars) bytes += bytesOf(scalar);
  return bytes == 0 ? 0 : bytes + ScalarState::count * number;
}

/// What a cell of a body that conducts takes besides: its node, with six neighbours and a source.
inline constexpr double conductorBytesPerCell = 184;

}  // namespace coppice::lbm::detail
