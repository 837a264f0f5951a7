#pragma once

#include <memory>

#include "coppice/lbm/couplings/scalars.hpp"
#include "coppice/lbm/levels/level_stack.hpp"

namespace coppice::lbm::detail {

/// The levels of a refined stack as one flow. The stack must outlive it. `scalars` is null if it
/// carries none. Collective.
template <class T>
std::unique_ptr<Engine> makeRefinedEngine(LevelStack<T>& levels, std::shared_ptr<Scalars> scalars);

}  // namespace coppice::lbm::detail
