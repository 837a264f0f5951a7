#pragma once

#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/flow/case/references.hpp"

namespace coppice::flow {

/// With the `tile` and `periods` of each body that crosses a periodic face, from its `bounds`.
std::vector<BodyReference> wrapBodies(std::vector<BodyReference> bodies, const detail::Domain& domain);

}  // namespace coppice::flow
