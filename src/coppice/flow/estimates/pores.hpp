#pragma once

#include <functional>

#include <span>
#include "coppice/app/platform/invocation.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/forest/forest.hpp"

// The space that the bodies leave to the fluid. All ranks of the job share each pass over it, so all of this is
// collective.
namespace coppice::flow {

/// From a few planes of cells, so it is quick.
Pores estimatePores(const FlowSetup& setup);

/// The number of a grid's fluid cells, in or next to a box, for whose centre `test` holds.
std::int64_t countFluidCells(std::span<const lbm::Body> bodies, const Grid& grid, const BoundingBox& box,
                             const std::function<bool(const Point&)>& test);

/// Whether a body's surface passes between a fluid cell of a leaf and one beside it, as a plate thinner than a cell
/// does.
bool partsCells(const FlowSetup& setup, const Forest& forest, std::size_t body);

/// Refuses a voxel sample through which no path leads along any axis on which the flow is driven, and warns
/// of other bodies that do the same.
void requireConnectedPath(const detail::Invocation& invocation, const ScheduledFlow& flow, const Forest& forest);

}  // namespace coppice::flow
