#pragma once

#include <span>
#include <vector>

#include "coppice/field/detail/pool.hpp"
#include "coppice/lbm/cells/step_parts.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"
#include "coppice/lbm/moments/row_runner.hpp"

namespace coppice::lbm::detail {

/// Runs the bulk step on the CPU's threads, with the widest vectors that suit the processor and the blocks.
template <class Codec>
class RowSweep {
 public:
  using T = typename Codec::Number;

  explicit RowSweep(const Pool& pool);

  /// In the order in which they lie in memory.
  std::vector<Patch> patchesOf(const Tiling& tiling) const;
  void run(const BulkStep<T>& step, std::span<const Patch> patches, const Progress& progress);

 private:
  RowRunner<T> runner_;
  RowChoices choices_;
  std::vector<Buffer<std::byte>> scratch_;  ///< By thread.
};

}  // namespace coppice::lbm::detail
