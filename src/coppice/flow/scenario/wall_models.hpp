#pragma once

#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"

// The keys `wall_model`, `roughness` and `sustain`, of bodies and of faces.
namespace coppice::flow {

/// By its own keys, whatever the flow.
bool asksForWallModel(const detail::Setting& wall);
double readRoughness(const detail::Setting& wall);

/// The problem with a model on each further wall whose turbulent boundary layer the grid does not resolve.
lbm::FlowProblem withWallModels(const ScheduledFlow& flow, const Log& log);

}  // namespace coppice::flow
