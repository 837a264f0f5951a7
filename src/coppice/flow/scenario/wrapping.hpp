#pragma once

#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/flow/scenario/bodies.hpp"

namespace coppice::flow {

/// Sets the `tile` and `periods` of each body that crosses a periodic face, from its `bounds`.
void wrapBodies(std::vector<BodyReference>& bodies, const detail::Domain& domain);

}  // namespace coppice::flow
