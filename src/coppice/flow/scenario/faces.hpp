#pragma once

#include <array>
#include <optional>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/heat.hpp"

namespace coppice::flow {

struct Faces {
  std::array<lbm::Face, 6> conditions;  ///< Those of a periodic axis are resting walls, which the solver ignores.
  std::array<std::optional<detail::Setting>, 6> entries;
};

/// From [boundary]. An app with keys of its own may have some on the faces too.
Faces readFaces(const detail::Setting& boundary, const detail::Domain& domain, const HeatSettings& heat,
                bool hasOwnKeys);

/// What can be told only from the faces' values over the run. Refuses a wall that moves across itself, and warns of
/// inlets with no way out. A velocity face that no fluid crosses becomes a wall, as only walls conserve mass exactly.
std::array<lbm::Face, 6> settleFaces(const detail::Setting& boundary, const FlowSetup& setup, double duration,
                                     const Log& log);

}  // namespace coppice::flow
