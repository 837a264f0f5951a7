#pragma once

#include <optional>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/prescribed.hpp"

// The values that a temperature or another scalar may take.
namespace coppice::flow {

/// Those that the boundaries hold, up to `duration`.
std::optional<Range> fixedValues(const FlowSetup& setup, const lbm::Scalar& scalar, double duration);

/// The spread that the fluid may meet up to a time, with the buoyancy's reference.
double estimateSpread(const FlowSetup& setup, const lbm::Scalar& scalar, double duration);

/// Whether no source of a scalar changes by more than a share of its size between two times.
bool sourcesStay(const FlowSetup& setup, double from, double until, double tolerance);

}  // namespace coppice::flow
