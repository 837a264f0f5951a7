#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/scenario/schedule.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// What a run asks for when its defaults have proved wrong.
struct Retry {
  double timeStep = 0;
  std::string cause;  ///< As a clause.
  double speed = 0;   ///< That the flow is heading for, if that is known.
  bool needsSturdierMethod = false;
};

/// Watches the speed and the density on the lattice, whose errors grow with the square of the time step.
class StepWatch {
 public:
  StepWatch(lbm::Flow& flow, const FlowCase& flowCase);

  /// They depend on the step alone, so that every decomposition and restart comes to the same verdict.
  static bool looksAt(std::int64_t step);
  /// Cover those steps.
  static std::vector<detail::Schedule> schedules();

  /// Takes in the present state, and tells if the flow needs a step that is shorter by more than the factor
  /// `allowance`. Collective.
  std::optional<Retry> look(double allowance);
  /// For a flow that has diverged: nothing unless it was heading for too high a speed when last seen.
  std::optional<Retry> afterDivergence() const;
  void registerState(StateRegistry& state);

 private:
  /// In lattice units. The densities are shares of the fluid's.
  struct Sight {
    double step = 0;
    double speed = 0;
    double localDensity = 0;  ///< Between the extremes.
    double bulkDensity = 0;   ///< What the flow's loss of head, and its level of pressure, do to most of it.
  };

  Sight measure();
  Sight lasting() const;
  double growthAhead() const;
  double stepFor(const Sight& sight) const;

  lbm::Flow* flow_;
  const FlowCase* case_;
  double inflow_;
  bool holdsPressure_;
  std::vector<Sight> sights_;  ///< Over the later half of the run so far, at least.
};

}  // namespace coppice::flow
