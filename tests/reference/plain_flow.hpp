#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/flow_results.hpp"
#include "reference/plain_collision.hpp"

namespace coppice::reference {

/// Density, momentum, and the second moments xx, yy, zz, xy, xz and yz, less those of fluid at rest.
using State = std::array<double, 10>;

/// The flow solver as one plain loop over 27 populations in one array, on one thread: what the tuned kernels must
/// agree with. Its problem is in lattice units, with the origin at 0.
class PlainFlow {
 public:
  PlainFlow(lbm::FlowProblem problem, const std::function<State(const Cell&)>& start);

  void step();
  /// Zero in solids.
  State state(const Cell& cell) const;
  /// What the last step passed to each body.
  const std::vector<lbm::BodyLoad>& loads() const { return loads_; }

 private:
  std::int64_t indexOf(const Cell& cell) const { return padded_.indexOf(cell); }
  /// The cell of the domain that a ghost wraps to or mirrors.
  Cell sourceOf(Cell cell) const;
  /// The faces that a cell lies beyond, in their order of precedence.
  std::vector<int> facesBeyond(const Cell& cell) const;
  bool touchesOpenFace(const Cell& cell) const;
  Point pointOnFace(const Cell& cell, int face) const;
  double ramp() const;
  double relaxationTimeAt(const Cell& cell) const;
  double expectedOutflowSpeed() const;
  Macroscopic ghostState(const Cell& ghost);
  void stream(const Cell& cell);
  void restoreMass(const Cell& ghost);
  void addMass(const Cell& cell, double mass);

  lbm::FlowProblem problem_;
  CellInterval padded_;
  std::vector<std::uint16_t> body_;
  std::vector<Populations> arrived_;
  std::vector<Populations> sent_;
  std::vector<double> outflowMean_;
  std::vector<lbm::BodyLoad> loads_;
  double expectedOutflowSpeed_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace coppice::reference
