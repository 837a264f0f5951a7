#pragma once

#include <optional>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/monitors/force_record.hpp"
#include "coppice/flow/monitors/step_watch.hpp"
#include "coppice/flow/run/own_physics.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {

/// The files that only this app writes.
detail::Words ownResults();

struct Outcome {
  std::optional<Retry> retry;
  bool isInterrupted = false;
  std::optional<ForceRecord::Summary> total;  ///< Of a tunnel.
};

/// Runs the flow and writes all its results, or gives up a default time step that proves too long. A flow that diverges
/// otherwise leaves a summary and throws DivergenceError. Collective.
Outcome simulate(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan,
                 const SetUp& setUp, const OwnNeeds& needs);

}  // namespace coppice::flow
