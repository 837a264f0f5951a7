#include "coppice/lbm/moments/bulk_sweep.hpp"

#include <omp.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "coppice/core/arithmetic.hpp"
#include "coppice/device/detail/gpu_runtime.hpp"
#include "coppice/device/detail/launch.hpp"
#include "coppice/lbm/moments/marching_kernel.hpp"
#include "coppice/lbm/moments/row_sweep.hpp"

namespace coppice::lbm::detail {
namespace {

/// One launch for each part of a step, or for each wave of a pool that slides.
template <class Codec>
class BulkSweepOf final : public BulkSweep<typename Codec::Number> {
 public:
  using T = typename Codec::Number;

  BulkSweepOf(const Pool& pool, const TouchesBorder& touchesBorder, bool sharesGpu) : pool_(pool) {
    const std::int64_t waves = pool.slack() == 0 ? 1 : divideRoundingUp(pool.forest().localBlockCount(), pool.slack());
    if (!runsTiles(pool.device())) rows_.emplace(pool);
    std::vector<Patch> patches =
        rows_ ? rows_->patchesOf(pool.tiling()) : patchesForTiles(waves, sharesGpu && pool.slack() == 0);
    if (pool.slack() > 0) {
      starts_ = sortIntoWaves(patches, pool.slack());
    } else {
      // Thin border patches repeat more halo planes, but leave the messages nearly the whole step.
      if (!rows_ || omp_get_max_threads() > 1) patches = withThinBorder(patches, touchesBorder);
      starts_ = {0, moveBorderFirst(patches, touchesBorder), std::ssize(patches)};
    }
    patches_ = Buffer(pool.device(), patches);
  }

  void run(const BulkStep<T>& step, StepPart part, const Progress& progress) override {
    if (pool_.slack() == 0) return launch(step, part == StepPart::border ? 0 : 1, progress);
    const std::size_t waves = part == StepPart::border ? starts_.size() - 1 : 0;
    for (std::size_t turn = 0; turn < waves; ++turn)
      launch(step, pool_.slidesDown() ? turn : waves - 1 - turn, progress);
  }

  std::size_t bytes() const override { return patches_.bytes(); }

 private:
  using Large = LargeMarchingKernel<Codec>;
  using Small = SmallMarchingKernel<Codec>;
  /// Deeper patches repeat fewer halo planes, but their tiles drift apart and miss each other's cells in the cache.
  /// That matters less for 16 bits.
  static constexpr int depthOnTiles = Codec::rounds ? 64 : 32;

  std::vector<Patch> patchesForTiles(std::int64_t waves, bool leavesRoom) {
    gpu::Properties card{.multiprocessors = 1, .sharedBytesPerTile = sizeof(typename Large::Shared)};
    if (pool_.device().isGpu()) card = gpu::properties(pool_.device().gpuIndex());
    large_ =
        pool_.tiling().blockCells().y > Large::rows / 2 && sizeof(typename Large::Shared) <= card.sharedBytesPerTile;
    const int atOnce = card.multiprocessors * (large_ ? Large::tilesPerMultiprocessor : Small::tilesPerMultiprocessor);
    return quickestPatches(pool_.tiling(), {warpLanes, large_ ? Large::rows : Small::rows, depthOnTiles}, atOnce, waves,
                           leavesRoom);
  }

  void launch(const BulkStep<T>& step, std::size_t group, const Progress& progress) {
    const std::span<const Patch> patches(patches_.data() + starts_[group], patches_.data() + starts_[group + 1]);
    if (rows_) {
      rows_->run(step, patches, progress);
    } else if (step.flow.collision.hasRheologyOrInputs()) {
      march<true>(step, patches);
    } else {
      march<false>(step, patches);
    }
  }

  template <bool Varies>
  void march(const BulkStep<T>& step, std::span<const Patch> patches) const {
    if (large_) {
      launchTiles(patches_.device(), std::ssize(patches), LargeMarchingKernel<Codec, Varies>{step, patches.data()});
    } else {
      launchTiles(patches_.device(), std::ssize(patches), SmallMarchingKernel<Codec, Varies>{step, patches.data()});
    }
  }

  const Pool& pool_;
  Buffer<Patch> patches_;
  std::vector<std::int64_t> starts_;  ///< Of each launch's patches, and their end.
  bool large_ = false;
  std::optional<RowSweep<Codec>> rows_;  ///< On the CPU.
};

}  // namespace

template <class Codec>
std::unique_ptr<BulkSweep<typename Codec::Number>> makeBulkSweep(const Pool& pool, const TouchesBorder& touchesBorder,
                                                                 bool sharesGpu) {
  return std::make_unique<BulkSweepOf<Codec>>(pool, touchesBorder, sharesGpu);
}

template std::unique_ptr<BulkSweep<float>> makeBulkSweep<FixedCodec>(const Pool&, const TouchesBorder&, bool);
template std::unique_ptr<BulkSweep<float>> makeBulkSweep<PlainCodec<float>>(const Pool&, const TouchesBorder&, bool);
template std::unique_ptr<BulkSweep<double>> makeBulkSweep<PlainCodec<double>>(const Pool&, const TouchesBorder&, bool);

}  // namespace coppice::lbm::detail
