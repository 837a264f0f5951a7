#pragma once

#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// That of a fluid with a rheology, at the shear rate which its drive brings about on walls or in pores.
double typicalViscosity(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
