#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/sweep/neighbourhood.hpp"
#include "coppice/sweep/sweep_options.hpp"

namespace coppice::detail {

/// The cells of one pass.
struct Selection {
  ForestView<const std::uint8_t> mask;
  std::uint8_t maskBits = 0;
  bool masked = false;
  int colour = -1;  ///< Or the parity of the cells that change.

  constexpr bool isEverything() const { return !masked && colour < 0; }

  COPPICE_KERNEL bool holds(const SweptCell& cell) const {
    const auto blockParity = static_cast<int>((cell.origin.x + cell.origin.y + cell.origin.z) & 1);
    const int parity = (blockParity ^ cell.x.index() ^ cell.y.index() ^ cell.z.index()) & 1;
    return parity != 1 - colour && (!masked || (readOnly(cell.addressIn(mask)) & maskBits) != 0);
  }
};

template <class T>
struct SweepOutput {
  ForestView<T> target;
  ForestView<const T> old;
  bool isBuffered;  ///< The target is the field's spare buffer, and needs the old values of unselected cells.
  int components;
};

/// All of a sweep's work that does not depend on its kernel or element types.
class SweepPlan {
 public:
  using Pools = std::vector<std::shared_ptr<Pool>>;
  using Elements = std::vector<LevelElement>;

  /// Throws for fields that one kernel cannot visit together.
  SweepPlan(Pools inputs, Elements elements, Pools outputs, SweepOptions options, int returnedComponents,
            bool perLevel);

  /// Calls `pass` for each colour, on blocks whose ghosts are fresh, and puts what it has written in place. Inner
  /// blocks get a call of their own, while the messages for the others travel. So does each level if `perLevel`,
  /// and `level` is 0 otherwise.
  using Pass = std::function<void(const Selection&, const BlockTable&, int level)>;
  void run(const Pass& pass);
  /// For a pass on the CPU to call now and then, from any thread.
  void progress() const;

  /// During the first run, where a pass notes a `StrayRead`, on the device. Null from then on.
  std::uint64_t* strayRead() { return strayRead_.data(); }

  bool hasUnitStride() const { return unitStride_; }
  /// The most ghost layers that an input has on a side of x.
  int reachAlongX() const { return reachAlongX_; }

  /// Valid during one pass.
  template <class T>
  SweepInput<T> input(std::size_t index) const {
    SweepInput<T> input = sweepInputOf<T>(*inputs_[index]);
    input.number = static_cast<int>(index);
    return input;
  }
  template <class T>
  SweepOutput<T> output(std::size_t index) const {
    Pool& pool = *outputs_[index];
    return SweepOutput<T>{viewOf<T>(pool, isRead(pool) ? pool.spare() : pool.data()),
                          viewOf<const T>(pool, pool.data()), isRead(pool), pool.options().components};
  }

 private:
  template <class T>
  static ForestView<T> viewOf(const Pool& pool, std::byte* data) {
    return ForestView<T>(reinterpret_cast<T*>(data), pool.slotShape());
  }
  bool isRead(const Pool& pool) const;
  void plan();
  void splitBlocks();
  void requireNoStrayRead();
  void refreshAndSweep(const Pass& pass, const Selection& selection);

  struct Split {
    BlockTable inner;
    BlockTable border;
  };

  Pools inputs_;
  Elements elements_;
  Pools outputs_;
  Pools all_;  ///< The mask too.
  SweepOptions options_;
  bool perLevel_;
  std::optional<Forest> planned_;
  std::vector<BlockTable> blocks_;  ///< One table, or one for each level.
  std::optional<Split> split_;      ///< If there is something to overlap.
  std::vector<Halo*> refreshing_;
  /// For a sweep over some of the blocks: the copy of those from each output's spare buffer.
  std::vector<CopyBatch> copiesBack_;
  Buffer<std::uint64_t> strayRead_;
  bool unitStride_ = true;
  int reachAlongX_ = 0;
};

}  // namespace coppice::detail
