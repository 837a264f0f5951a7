#pragma once

#include <array>
#include <optional>
#include <vector>
#include "coppice/flow/case/flow_case.hpp"

// How much of the domain's section the bodies leave to the flow.
namespace coppice::flow {

/// For each face, from a few planes of cells. Collective.
std::array<Narrows, 6> findNarrows(const FlowSetup& setup);

/// The share of the section across an axis that the box around each obstacle covers. A body that runs the domain's
/// whole length is no obstacle: it is a wall, or has pores.
std::vector<double> obstacleShares(const FlowSetup& setup, int axis);

/// The width of the duct that the fluid flows through, if it does.
std::optional<double> ductWidth(const FlowSetup& setup);

}  // namespace coppice::flow
