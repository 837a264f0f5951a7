#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/forest/detail/octrees.hpp"

namespace coppice::flow {

struct FlowCase;

/// From the [[refine]] entries, once the bodies are read.
void readRefinement(const detail::Setting& list, FlowCase& flowCase);

/// Adds a region around each body that a border between the levels of `trees` cuts, and says whether there was any.
bool refineCutBodies(FlowCase& flowCase, const detail::Octrees& trees, const Log& log);

}  // namespace coppice::flow
