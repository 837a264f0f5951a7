#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/run/own_physics.hpp"

namespace coppice::flow {

/// Runs a scenario, or if its tunnel has a list of angles, one for each in a folder of its own. Collective.
void runEachAngle(const detail::Invocation& invocation, const SetUp& setUp);

}  // namespace coppice::flow
