#pragma once

#include "coppice/lbm/cells/input_fields.hpp"
#include "coppice/lbm/walls/link_list.hpp"

namespace coppice::lbm::detail {

/// Gives the cells near bodies and faces with a wall model their mixing length. Collective.
template <class T>
void writeMixingLengths(const FlowProblem& problem, const LinkList& list, InputFields<T>& inputs);

}  // namespace coppice::lbm::detail
