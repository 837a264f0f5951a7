#pragma once

#include <algorithm>
#include <array>

#include "coppice/device/detail/prefetch.hpp"
#include "coppice/device/detail/tile.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"

namespace coppice::lbm::detail {

/// How much of the collision a patch needs. Each has its own code, as registers are scarce. The bits are the same.
enum class Closure : std::uint8_t { plain, rheology, any };

/// One thread's column of cells in a patch, from the halo plane below it to the one above. The thread copies its next
/// two cells into shared memory asynchronously.
template <class Codec, int Threads, Closure Needs>
class MarchingColumn {
 public:
  using T = typename Codec::Number;
  using Word = typename Codec::Word;
  static constexpr int stages = 2;
  using Staged = std::array<std::array<std::array<Word, Threads>, wordCount>, stages>;

  /// `x` and `y` count from the patch's first cell. In a patch that is not full, the first thread past its end holds
  /// the halo cell, and the others repeat it.
  COPPICE_KERNEL MarchingColumn(const Tile& tile, Staged& staged, const FlowView<T>& flow, const Patch& patch, int x,
                                int y)
      : tile_(tile), staged_(staged), collision_(flow.collision), planes_(patch.end.z - patch.first.z + 2) {
    x = std::min(patch.first.x + x, patch.end.x);
    y = std::min(patch.first.y + y, patch.end.y);
    next_ = flow.template words<Codec>(patch.slot, x, y, patch.first.z);
    top_ = flow.template words<Codec>(patch.slot, x, y, patch.end.z);
    startCopy(flow.template words<Codec>(patch.slot, x, y, patch.first.z - 1), 0);
    tile.commitCopies();
    fetch(1, 1);

    const Vector3<int> origin = flow.moments.blocks[patch.slot].entry.origin.template as<int>();
    const Sponge& sponge = collision_.viscosity.sponge;
    tau_ =
        collision_.viscosity.relaxationTimeAt(std::max(sponge.depth(0, origin.x + x), sponge.depth(1, origin.y + y)));
    shareKept_ = shareKept(tau_);
    lowestZ_ = origin.z + patch.first.z - 1;
    // The shuffle tells the compiler that the lanes agree.
    meetsSponge_ = tile.shuffle(sponge.depth(2, lowestZ_) + sponge.depth(2, lowestZ_ + planes_ - 1), 0) > 0;
    if (Needs == Closure::any && collision_.inputs.origin != nullptr)
      inputs_ = collision_.inputs.cellAt({patch.slot, {x, y, patch.first.z - 1}});
  }

  COPPICE_KERNEL int planes() const { return planes_; }
  /// Whether a density that it has seen was implausible.
  COPPICE_KERNEL bool isSuspect() const { return isSuspect_; }

  /// The planes must be taken in order. Those past the last repeat earlier ones, which saves the caller a branch.
  COPPICE_KERNEL Gaussian<T> relaxed(int plane) {
    const unsigned stage = static_cast<unsigned>(plane) % stages;
    const CellInputs<T> inputs = Needs == Closure::any ? inputsAt(plane) : CellInputs<T>();
    tile_.awaitCopies<stages - 1>();
    typename Codec::Words words;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) words[w] = staged_[stage][w][tile_.thread()];
    fetch(plane + stages, stage);

    const Moments<T> s = Codec::decode(words);
    isSuspect_ |= !isPlausible(s[0]);
    const Fluid<T> fluid = fluidOf(s);
    const ViscosityModel<T>& viscosity = collision_.viscosity;
    if constexpr (Needs != Closure::plain) return relax(s, fluid, collision_.with(inputs, timeAt(plane), fluid));
    T share = shareKept_;
    if (meetsSponge_ || viscosity.smagorinsky != 0) share = shareKept(viscosity.withTurbulence(timeAt(plane), fluid));
    return relax(s, fluid, collision_.acceleration, share);
  }

 private:
  COPPICE_KERNEL T timeAt(int plane) const {
    const ViscosityModel<T>& viscosity = collision_.viscosity;
    return meetsSponge_ ? std::max(tau_, viscosity.relaxationTimeAt(viscosity.sponge.depth(2, lowestZ_ + plane)))
                        : tau_;
  }

  COPPICE_KERNEL CellInputs<T> inputsAt(int plane) const {
    const InputView<T>& inputs = collision_.inputs;
    if (inputs.origin == nullptr) return {};
    const T* const ahead = inputs_ + std::min(plane + stages, planes_ - 1) * inputs.stride.z;
    COPPICE_NO_UNROLL_ON_GPU
    for (int k = 0; k < inputs.layout.components; ++k) prefetchOnGpu(ahead + k * inputs.fStride);
    return inputs.of(inputs_ + std::min(plane, planes_ - 1) * inputs.stride.z);
  }

  COPPICE_KERNEL void startCopy(const BorrowedCell<Word>& cell, unsigned stage) {
    const Word* word = cell.first;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w, word += cell.fStride) tile_.copyAsync(word, &staged_[stage][w][tile_.thread()]);
  }

  COPPICE_KERNEL void fetch(int plane, unsigned stage) {
    if (plane == planes_ - 1) {
      next_.first = top_.first;
      next_.fStride = top_.fStride;
    }
    if (plane < planes_) startCopy(next_, stage);
    next_.first += next_.zStride;
    tile_.commitCopies();
  }

  const Tile& tile_;
  Staged& staged_;
  const Collision<T>& collision_;
  int planes_;
  BorrowedCell<Word> next_, top_;
  T tau_, shareKept_;  ///< With neither the turbulence model nor a sponge along z.
  int lowestZ_;
  bool meetsSponge_;
  bool isSuspect_ = false;
  const T* inputs_ = nullptr;  ///< Of the lowest plane.
};

}  // namespace coppice::lbm::detail
