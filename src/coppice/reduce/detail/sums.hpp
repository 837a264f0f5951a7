#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "coppice/reduce/detail/fold.hpp"
#include "coppice/reduce/detail/partials.hpp"

// Several reproducible sums, or maxima, in one pass. `Terms` is a kernel with
//   static constexpr int count;
//   COPPICE_KERNEL std::array<double, count> operator()(item) const;   for a BlockCell, or for an index
namespace coppice::detail {

template <int Count>
struct SumEach : Summing<Count> {
  COPPICE_KERNEL static std::array<double, Count> op(const std::array<double, Count>& terms) { return terms; }
};

/// The largest of each term. A NaN counts as the largest of all.
template <int Count>
struct Largest {
  struct Keys {
    std::array<std::int64_t, Count> key;

    /// Collective.
    std::array<double, Count> valuesOver(const Communicator& ranks) const {
      std::array<double, Count> values{};
      std::ranges::transform(ranks.allReduce(*this, [](const Keys& a, const Keys& b) { return merge(a, b); }).key,
                             values.begin(), OrderKey::valueOf);
      return values;
    }
  };

  COPPICE_KERNEL static Keys initial() {
    Keys keys{};
    for (int i = 0; i < Count; ++i) keys.key[i] = Maximising::initial();
    return keys;
  }
  COPPICE_KERNEL static Keys op(const std::array<double, Count>& terms) {
    Keys keys{};
    for (int i = 0; i < Count; ++i) keys.key[i] = OrderKey::of(terms[i]);
    return keys;
  }
  COPPICE_KERNEL static void update(Keys& largest, const Keys& next) { largest = merge(largest, next); }
  COPPICE_KERNEL static Keys merge(Keys a, const Keys& b) {
    for (int i = 0; i < Count; ++i) Maximising::update(a.key[i], b.key[i]);
    return a;
  }
};

template <class Terms>
struct TermSource {
  using Element = std::array<double, Terms::count>;
  static constexpr int loadsInFlight = Terms::count <= 2 ? 4 : 1;
  static constexpr bool needsFewRegisters = false;

  template <class Item, class Step>
  struct Run {
    Terms terms;
    Item first;
    Step step;

    COPPICE_KERNEL Element load(int k) const { return terms(advanced(first, step, k)); }
    COPPICE_KERNEL void skip() { first = advanced(first, step, 1); }
    COPPICE_KERNEL static ElementIndex index(int /*k*/) { return {}; }
    COPPICE_KERNEL static bool isMasked() { return false; }
    COPPICE_KERNEL static bool includes(int /*k*/) { return true; }
  };

  Terms terms;

  template <class Item, class Step, class Visit>
  COPPICE_KERNEL void forEachRun(const Item& first, const Step& step, const Visit& visit) const {
    visit(Run<Item, Step>{terms, first, step});
  }
};

/// What a `.cu` file names: `Items` is CellTiles for `overCells`, and ItemTiles for `overItems`.
template <class Items, class Terms, template <int> class Each = SumEach>
using SumKernel = FoldKernel<Each<Terms::count>, std::conditional_t<std::is_same_v<Items, CellTiles>, CellRuns, Items>,
                             TermSource<Terms>>;

/// Runs sums on a device, and keeps the memory for their partial results between calls.
class Summation {
 public:
  explicit Summation(Device device) : device_(device) {}

  /// Over the interior of this rank's blocks.
  template <template <int> class Each = SumEach, class Terms>
  auto overCells(const BlockTable& table, const Terms& terms) {
    return over<Each>(CellRuns(table), terms);
  }

  /// Over the indices [first, first + count) of this rank.
  template <template <int> class Each = SumEach, class Terms>
  auto overItems(std::int64_t first, std::int64_t count, const Terms& terms) {
    // Terms may be costly, so a thread takes several only when there are enough to fill a GPU.
    const auto itemsPerThread = static_cast<int>(std::clamp<std::int64_t>(count >> 18, 1, runLength));
    return over<Each>(ItemTiles{first, count, itemsPerThread}, terms);
  }

 private:
  template <template <int> class Each, class Domain, class Terms>
  auto over(const Domain& domain, const Terms& terms) {
    return fold(device_, workspace_, Each<Terms::count>(), domain, TermSource<Terms>{terms}).front().partial;
  }

  Device device_;
  Workspace workspace_;
};

}  // namespace coppice::detail
