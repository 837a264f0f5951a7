#pragma once

#include <vector>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/input_view.hpp"
#include "coppice/lbm/physics/units.hpp"

namespace coppice::lbm::detail {

/// The components that a problem's zones need.
InputLayout inputLayoutOf(const FlowProblem& problem);

/// A cell's share of a zone whose acceleration changes in time.
struct ZoneCell {
  Cell cell;
  double share = 0;
};

/// What the zones give to a box of cells, in lattice units. The box may reach one cell past the domain. Each thread
/// needs its own copy of `problem`.
struct ZoneInputs {
  ZoneInputs(const FlowProblem& problem, const InputLayout& layout, const CellInterval& cells);

  CellInterval reach;          ///< The smallest box that holds each cell with a share of a zone.
  std::vector<double> values;  ///< Of those cells, with the components fastest. Those that change are left at 0.
  std::vector<std::vector<ZoneCell>> changing;  ///< By zone.
};

}  // namespace coppice::lbm::detail
