#pragma once

#include <memory>

#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm::detail {

/// A flow on a forest that has several levels, or may come to have them. Collective.
template <class T>
std::unique_ptr<TypedEngine<T>> makeRefinedEngine(const FlowProblem& problem, const Forest& forest, Device device);

}  // namespace coppice::lbm::detail
