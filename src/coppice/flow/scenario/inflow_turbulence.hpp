#pragma once

#include <array>

#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// The faces, with eddies added to the velocity of each that has the key `turbulence`.
std::array<lbm::Face, 6> withInflowTurbulence(const ScheduledFlow& flow, const Log& log);

}  // namespace coppice::flow
