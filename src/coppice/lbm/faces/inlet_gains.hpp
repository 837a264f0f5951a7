#pragma once

#include <array>
#include <optional>

#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {

/// For populations. Beside a wall at rest, some of a cell's links through a face end on the wall, and bring no fluid.
/// At a uniform velocity face the others make up for them, so that the flow is the velocity times the area.
class InletGains {
 public:
  /// `cells` touch the face. The problem must outlive this.
  InletGains(const FlowProblem& problem, int face, const CellInterval& cells);

  /// The factor on a cell's normal velocity. The weights are by direction.
  double operator()(const Cell& cell, const std::array<double, directionCount>& weights) const;

 private:
  bool holdsStill(const Cell& cell) const;

  const FlowProblem* problem_;
  int axis_;
  std::optional<SolidLabels> labels_;  ///< None if the face needs no gains.
};

}  // namespace coppice::lbm::detail
