#pragma once

#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// That which the drive of a fluid with a rheology brings about on walls or in pores. It is 0 if nothing drives the
/// fluid beyond its yield stress.
double typicalShearRate(const FlowSetup& setup, double duration);
double typicalViscosity(const lbm::Rheology& rheology, double shearRate);

}  // namespace coppice::flow
