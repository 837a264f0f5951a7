#pragma once

#include "coppice/lbm/coupling.hpp"
#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm::detail {

/// T is the type that the flow computes in.
template <class T>
LevelEngine<T>& engineOf(const FlowLevel& level) {
  return dynamic_cast<LevelEngine<T>&>(*level.engine);
}

}  // namespace coppice::lbm::detail
