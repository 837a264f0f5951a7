#pragma once

#include <cstdint>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// Keeps a diverged state out of the results. Both members are collective, and throw the same DivergenceError, with
/// the step, the place and a remedy, on all ranks.
class DivergenceWatch {
 public:
  DivergenceWatch(lbm::Flow& flow, const FlowCase& flowCase) : flow_(&flow), flowCase_(&flowCase) {}

  /// Checks all states before the present one, at next to no cost.
  void checkPast();
  /// Checks the present state too, which takes its totals: once a state, however often it is called.
  const lbm::FlowTotals& checkPresent();
  bool hasThrown() const { return hasThrown_; }

 private:
  lbm::Flow* flow_;
  const FlowCase* flowCase_;
  std::int64_t totalsStep_ = -1;
  lbm::FlowTotals totals_;
  bool hasThrown_ = false;
};

}  // namespace coppice::flow
