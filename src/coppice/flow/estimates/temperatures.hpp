#pragma once

#include <optional>
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/prescribed.hpp"

namespace coppice::flow {

/// Those that the boundaries hold, up to `duration`.
std::optional<Range> fixedTemperatures(const FlowSetup& setup, double duration);

/// The spread of temperature that the fluid may meet up to a time, with the buoyancy's reference.
double estimateTemperatureSpread(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
