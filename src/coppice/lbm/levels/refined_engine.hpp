#pragma once

#include <memory>

#include "coppice/lbm/levels/level_stack.hpp"

namespace coppice::lbm::detail {

/// The levels of a refined stack as one flow. The stack must outlive it. Collective.
template <class T>
std::unique_ptr<Engine> makeRefinedEngine(LevelStack<T>& levels);

}  // namespace coppice::lbm::detail
