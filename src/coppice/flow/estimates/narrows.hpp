#pragma once

#include <array>
#include <optional>
#include <vector>

// How much of the domain's section the bodies leave to the flow.
namespace coppice::flow {

struct FlowCase;

/// The fluid's share of the domain's section, on the way from an inlet to the open face opposite.
struct Narrows {
  double atInlet = 1;
  double least = 1;
};

/// For each face, from a few planes of cells. Collective.
std::array<Narrows, 6> findNarrows(const FlowCase& flowCase);

/// The share of the section across an axis that the box around each obstacle covers. A body that runs the domain's
/// whole length is no obstacle: it is a wall, or has pores.
std::vector<double> obstacleShares(const FlowCase& flowCase, int axis);

/// The width of the duct that the fluid flows through, if it does.
std::optional<double> ductWidth(const FlowCase& flowCase);

}  // namespace coppice::flow
