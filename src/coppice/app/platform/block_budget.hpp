#pragma once

#include <cstdint>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/refine_settings.hpp"

// The memory of a refined run. Those that take an invocation are collective, and throw the same InputError on all
// ranks, which says how much is needed.
namespace coppice::detail {

/// The scenario's block shape, or else `refinedBlockCells`. It shapes the fine region, so a restart keeps it.
Cell chooseRefinedBlockCells(const Invocation& invocation, Domain domain);

/// For regions that are not laid out yet. It counts a sample of their blocks, and so takes no time at any size.
void requireRegionsFit(const Invocation& invocation, const Domain& domain, const RefineSettings& settings,
                       const Cell& blockCells, double bytesPerCell);

/// For what this rank allocates on a refined forest.
void requireRefinedBytesFit(const Invocation& invocation, double bytes);

/// "domain.max_blocks", for all levels and ranks. For an adaptive run it defaults to what the free memory holds at
/// `bytesPerBlock`, which must cover a regrid. The run starts with `firstBlocks`.
std::int64_t chooseBlockBudget(const Invocation& invocation, const RefineSettings& settings, double bytesPerBlock,
                               std::int64_t firstBlocks);

/// For the first regrid that has to refuse a split.
void warnOfSpentBudget(const Invocation& invocation, std::int64_t step);

/// One level of a refined run, over all ranks.
struct LevelUse {
  std::int64_t blocks = 0;  ///< Split ones too.
  std::int64_t cells = 0;   ///< Of its leaves.
  double bytes = 0;
};

/// A line for each level, and one for an adaptive run's budget.
void describeLevels(const Invocation& invocation, const Domain& domain, const RefineSettings& settings,
                    const std::vector<LevelUse>& levels);

/// The summary's "levels".
Value summarizeLevels(const Domain& domain, const std::vector<LevelUse>& levels);

}  // namespace coppice::detail
