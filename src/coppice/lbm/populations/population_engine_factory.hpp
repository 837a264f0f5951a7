#pragma once

#include <memory>

#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm::detail {

/// Each T has a translation unit of its own.
template <class T>
std::unique_ptr<LevelEngine<T>> makePopulationEngine(const FlowProblem& problem, const Forest& forest, Device device);

}  // namespace coppice::lbm::detail
