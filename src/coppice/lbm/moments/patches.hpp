#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "coppice/field/detail/tiling.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"

namespace coppice::lbm::detail {

/// Cuts a rank's blocks into patches of at most `largest` cells, slot by slot.
std::vector<Patch> patchesBySlot(const Tiling& tiling, Vector3<int> largest);

/// The same, with the depth at which a GPU that runs `atOnce` tiles marches through the fewest planes in so many
/// launches. They are sorted so that those which run at the same time lie side by side, and find each other's halo
/// cells in the cache. With `leavesRoom`, they leave a fifth of the GPU free if a few more planes each achieve that.
std::vector<Patch> quickestPatches(const Tiling& tiling, Vector3<int> largest, int atOnce, std::int64_t launches,
                                   bool leavesRoom);

/// Deals them out in order, as at most `most` shares of nearly equal cells. It cuts a patch along z where a share ends,
/// unless that would leave a part of a few planes.
std::vector<std::vector<Patch>> evenShares(std::span<const Patch> patches, int most);

/// Whether any of these cells of a slot's block belong to the border part of a step.
using TouchesBorder = std::function<bool(int slot, const CellInterval& cells)>;

/// Where only the lowest or highest planes of a deep patch touch the border, they become a patch of their own.
std::vector<Patch> withThinBorder(const std::vector<Patch>& patches, const TouchesBorder& touchesBorder);

/// Puts those that touch the border first, with no other change of order, and counts them.
std::int64_t moveBorderFirst(std::vector<Patch>& patches, const TouchesBorder& touchesBorder);

/// Sorts them by waves of so many slots, with no other change of order. Gives where each starts, and the end.
std::vector<std::int64_t> sortIntoWaves(std::vector<Patch>& patches, int slots);

}  // namespace coppice::lbm::detail
