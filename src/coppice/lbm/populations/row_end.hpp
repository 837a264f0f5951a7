#pragma once

#include <cstring>
#include <utility>

#include "coppice/device/kernel.hpp"

namespace coppice::lbm::detail {

/// Moves a vector whose first or last lane, number `End`, lies apart in memory from the `others`. The place beside
/// those is another thread's, and is not touched.
///
/// The `copy` is joined and split in registers, since a load that spans several recent stores stalls a CPU.
template <class Stored, int Lanes, int End>
class RowEnd {
 public:
  COPPICE_KERNEL static void gather(const Stored* end, const Stored* others, Stored* copy) {
    Half low;
    Half high;
    std::memcpy(&low, others, sizeof(Half));
    std::memcpy(&high, others + half - 1, sizeof(Half));
    Whole whole = joined(low, high, std::make_integer_sequence<int, Lanes>());
    whole[End] = *end;
    std::memcpy(copy, &whole, sizeof(Whole));
  }

  COPPICE_KERNEL static void scatter(const Stored* copy, Stored* end, Stored* others) {
    Whole whole;
    std::memcpy(&whole, copy, sizeof(Whole));
    *end = whole[End];
    storeHalf<firstOther>(whole, others, std::make_integer_sequence<int, half>());
    storeHalf<firstOther + half - 1>(whole, others + half - 1, std::make_integer_sequence<int, half>());
  }

 private:
  /// The other lanes are taken as two halves that overlap.
  static constexpr int half = Lanes / 2;
  static constexpr int firstOther = End == 0 ? 1 : 0;
  using Whole [[gnu::vector_size(Lanes * sizeof(Stored))]] = Stored;
  using Half [[gnu::vector_size(half * sizeof(Stored))]] = Stored;

  template <int... Lane>
  COPPICE_KERNEL static Whole joined(Half low, Half high, std::integer_sequence<int, Lane...> /*all*/) {
    return __builtin_shufflevector(low, high, (Lane == End ? 0 : Lane - firstOther + (Lane < half ? 0 : 1))...);
  }

  template <int First, int... Lane>
  COPPICE_KERNEL static void storeHalf(Whole whole, Stored* to, std::integer_sequence<int, Lane...> /*all*/) {
    const Half part = __builtin_shufflevector(whole, whole, (First + Lane)...);
    std::memcpy(to, &part, sizeof(Half));
  }
};

}  // namespace coppice::lbm::detail
