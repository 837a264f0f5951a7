#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

namespace coppice::flow {

/// From [boundary]. The faces of a periodic axis are resting walls, which the solver ignores.
void readFaces(const detail::Setting& boundary, FlowCase& flowCase);

/// What can be told only from the faces' values over the run. Refuses a wall that moves across itself, and warns of
/// inlets with no way out. A velocity face that no fluid crosses becomes a wall, as only walls conserve mass exactly.
void settleFaces(const detail::Setting& boundary, const Log& log, FlowCase& flowCase);

/// Whether the face sets the pressure.
constexpr bool isOpen(lbm::FaceType type) { return type == lbm::FaceType::pressure || type == lbm::FaceType::outflow; }

}  // namespace coppice::flow
