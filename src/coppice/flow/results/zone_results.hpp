#pragma once

#include "coppice/app/scenario/value.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// By name: the fluid's volume in each zone, its mean velocity, and the zone's force on it. Collective.
detail::Value summarizeZones(const FlowCase& flowCase, const Forest& forest, const lbm::Flow& flow);

}  // namespace coppice::flow
