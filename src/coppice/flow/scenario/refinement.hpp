#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/forest/detail/octrees.hpp"

namespace coppice::flow {

struct Levels {
  detail::RefineSettings settings;
  lbm::Refinement refinement;  ///< The same, for the solver.
  int resolving = 0;           ///< The finest that bodies lie in.
};

/// From the [[refine]] entries, which may name the bodies and the placed zones.
Levels readLevels(const detail::Setting& list, const detail::Domain& domain, const Bodies& bodies,
                  const std::vector<BodyReference>& zones, const std::vector<lbm::Scalar>& carried);

/// Whether a level interface must not cut a placed zone's surface. The velocity jumps at that of a porous one.
bool zoneKeepsToOneLevel(const BodyReference& zone);

/// Adds a region around each body or porous zone that a border between the levels of `trees` cuts, and says whether
/// there was any.
bool refineCutBodies(FlowSetup& setup, const detail::Octrees& trees, const Log& log);

}  // namespace coppice::flow
