#pragma once

#include <optional>
#include <set>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/monitors/convergence.hpp"
#include "coppice/flow/monitors/force_record.hpp"
#include "coppice/flow/monitors/step_watch.hpp"
#include "coppice/flow/run/own_physics.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {

/// All of a run that a checkpoint holds. It starts from the scenario.
class FlowState {
 public:
  /// Collective.
  FlowState(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& wholePlan);
  FlowState(const FlowState&) = delete;
  FlowState& operator=(const FlowState&) = delete;

  /// Takes the state of a restart's checkpoint, once the app has added its own. Collective.
  void restore();
  /// The registry serves until the state next changes.
  void registerState(StateRegistry& state);
  /// Without the averages, whose samples depend on how long a run was first meant to be. Collective.
  std::string digest();

  // Both are collective.
  void adapt();
  void step();

  lbm::FlowPlan plan;  ///< Of the present forest.
  lbm::Flow flow;
  OwnPhysics own;
  SteadyWatch steady;
  StepWatch stepWatch;
  ForceRecord forces;
  std::optional<MeanVelocityRecord> meanVelocities;  ///< For a driven run with no steady test.
  double initialMass = 0;
  double cellUpdates = 0;

 private:
  StateRegistry registry();
  void warnOfBodiesAcrossLevels();

  const detail::Invocation* invocation_;
  const FlowCase* case_;
  std::set<int> bodiesWarnedOf_;
  std::int64_t regridSteps_;  ///< 0 if the forest is fixed.
  bool hasSpentBudget_ = false;
  std::int64_t averageFromStep_;
  std::optional<lbm::FlowPlan> afterCoarseStart_;
};

}  // namespace coppice::flow
