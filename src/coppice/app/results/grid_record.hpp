#pragma once

#include <vector>

#include "coppice/app/scenario/value.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/field/state_registry.hpp"

// Where and when a run's cells are, for those who read its results: the scenario may say so only in expressions.
namespace coppice::detail {

/// The summary's "grid".
inline Value gridSummary(const Grid& grid, double timeStep) {
  return Value::table({{"cells", Value::vector(grid.cells)},
                       {"origin", Value::vector(grid.origin)},
                       {"spacing", grid.spacing},
                       {"time_step", timeStep}});
}

/// For writing a checkpoint. A restart does not read the entry.
inline StateRegistry withGridRecord(StateRegistry state, const Grid& grid, double timeStep) {
  state.add("run.grid",
            [=] { return std::vector{grid.origin.x, grid.origin.y, grid.origin.z, grid.spacing, timeStep}; });
  return state;
}

}  // namespace coppice::detail
