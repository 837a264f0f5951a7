#pragma once

#include <optional>
#include <vector>

#include "coppice/halo/detail/level_transfers.hpp"

namespace coppice::detail {

/// Does what `restrictLevels` does, for a field that needs it at every step: it keeps its plans while the forest stays,
/// and does not wait for the device.
class LevelRestriction {
 public:
  /// Collective.
  void run(Pool& pool, ElementType type) {
    const Forest& forest = pool.forest();
    if (planned_ != forest) plan(pool, type);
    for (Restriction& restriction : fromFinest_) restriction.run(pool);
  }

 private:
  void plan(const Pool& pool, ElementType type) {
    const Forest& forest = planned_.emplace(pool.forest());
    fromFinest_.clear();
    for (int level = forest.levels() - 2; level >= 0; --level) {
      std::vector<BlockChunk> targets;
      for (int local = forest.firstLocalOf(level); local < forest.firstLocalOf(level + 1); ++local) {
        if (const BlockId block = forest.localId(local); !forest.isLeaf(block))
          targets.push_back({local, forest.interval(block)});
      }
      fromFinest_.emplace_back(pool, type, targets);
    }
  }

  std::optional<Forest> planned_;
  std::vector<Restriction> fromFinest_;
};

}  // namespace coppice::detail
