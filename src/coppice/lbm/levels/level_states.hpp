#pragma once

#include <vector>

#include "coppice/field/state_registry.hpp"

// What the engines of the levels hold, as that of the whole forest.
namespace coppice::lbm::detail {

/// From one for each level.
CellData joinedLevels(const Forest& whole, std::vector<CellData> levels);

/// Cell data keeps its name. All else gets that of its level at the end.
void registerLevels(StateRegistry& whole, const std::vector<StateRegistry>& levels);

}  // namespace coppice::lbm::detail
