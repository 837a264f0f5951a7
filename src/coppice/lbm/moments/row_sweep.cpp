#include "coppice/lbm/moments/row_sweep.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>

#include "coppice/core/arithmetic.hpp"
#include "coppice/device/detail/cpu_choices.hpp"
#include "coppice/device/detail/simd.hpp"
#include "coppice/lbm/moments/patches.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr int deepest = 64;

template <class Codec>
RowRunner<typename Codec::Number> runnerFor(const Cell& block) {
  const bool fillsWideVector = block.x * static_cast<int>(sizeof(typename Codec::Number)) >= wideVectorBytes;
  return usesAvx512() && fillsWideVector ? rowRunner<Codec, wideVectorBytes>() : rowRunner<Codec, vectorBytes>();
}

}  // namespace

template <class Codec>
RowSweep<Codec>::RowSweep(const Pool& pool)
    : runner_(runnerFor<Codec>(pool.tiling().blockCells())),
      choices_{writesPastCaches(pool.bytes()), pool.forest().cells().z == 1 && pool.forest().isPeriodic(2)} {}

template <class Codec>
std::vector<Patch> RowSweep<Codec>::patchesOf(const Tiling& tiling) const {
  // Even parts of a block, so that no patch is left with a few rows and their two halo rows.
  const auto evenPart = [](std::int64_t cells, int most) {
    return static_cast<int>(divideRoundingUp(cells, divideRoundingUp(cells, most)));
  };
  const Cell block = tiling.blockCells();
  // Every patch's rows start on a cache line.
  const int granule = std::max<int>(runner_.lanes, cacheLineBytes / sizeof(typename Codec::Word));
  const auto width = static_cast<int>(roundUp(evenPart(block.x, RowRunner<T>::maxWidth), granule));
  return patchesBySlot(tiling, {width, evenPart(block.y, RowRunner<T>::maxRows), deepest});
}

template <class Codec>
void RowSweep<Codec>::run(const BulkStep<T>& step, std::span<const Patch> patches, const Progress& progress) {
  if (patches.empty()) return;
  // Even shares in the order of memory are the parts of the pool that each thread touched first.
  const std::vector<std::vector<Patch>> shares = evenShares(patches, omp_get_max_threads());
  const auto count = static_cast<int>(shares.size());
  while (std::ssize(scratch_) < count) scratch_.emplace_back(Device::cpu(), runner_.scratchBytes);
  std::vector<std::atomic<std::size_t>> taken(count);
#pragma omp parallel if (count > 1)
  {
    const int thread = omp_get_thread_num();
    // A thread that has done its own share helps with the others.
    for (int turn = 0; thread < count && turn < count; ++turn) {
      const int share = (thread + turn) % count;
      for (std::size_t i = taken[share]++; i < shares[share].size(); i = taken[share]++) {
        progress();
        runner_.run(scratch_[thread].data(), step, shares[share][i], choices_);
      }
    }
  }
}

template class RowSweep<FixedCodec>;
template class RowSweep<PlainCodec<float>>;
template class RowSweep<PlainCodec<double>>;

}  // namespace coppice::lbm::detail
