#pragma once

#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// From the inlet with the largest flow up to `duration`, or else the initial flow, or else the drive.
Wind findWind(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
