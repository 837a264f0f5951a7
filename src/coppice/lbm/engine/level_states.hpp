#pragma once

#include <optional>
#include <vector>

#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/flow_results.hpp"

// What the engines of the levels hold, as that of the whole forest.
namespace coppice::lbm::detail {

/// From one for each level.
CellData joinedLevels(const Forest& whole, std::vector<CellData> levels);

/// The earliest, in the steps and cells of level 0.
std::optional<Divergence> firstOfLevels(const std::vector<std::optional<Divergence>>& levels);

/// Cell data keeps its name. All else gets that of its level at the end.
void registerLevels(StateRegistry& whole, const std::vector<StateRegistry>& levels);

}  // namespace coppice::lbm::detail
