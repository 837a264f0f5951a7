#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "coppice/lbm/populations/population_bulk.hpp"
#include "coppice/lbm/populations/population_view.hpp"

namespace coppice::lbm::detail {

/// A codec of population_codec.hpp for consecutive cells, with one in each lane of the CPU's vector N.
/// `store` takes the cells from number `i` on, and writes each q to `slotOf(q)`.
template <class VelocitySet, class Codec, class N>
class VectorCodec {
 public:
  using T = typename Codec::Number;

  VectorCodec(const PopulationView<T>& /*view*/, CellIndex /*first*/, int /*cells*/) {}

  COPPICE_KERNEL static N load(const T* slot, int /*q*/) { return N::load(slot); }

  template <class SlotOf>
  COPPICE_KERNEL void store(const Populations<VelocitySet, N>& f, int /*i*/, const SlotOf& slotOf) const {
    COPPICE_UNROLL
    for (int q = 0; q < VelocitySet::count; ++q) f[q].store(slotOf(q));
  }
};

template <class Integer, int Bytes>
struct IntegerVector {
  using Type [[gnu::vector_size(Bytes)]] = Integer;
};

template <class VelocitySet, class N>
class VectorCodec<VelocitySet, FixedPopulations, N> {
 public:
  VectorCodec(const PopulationView<float>& view, CellIndex first, int cells) {
    const PopulationMap& map = view.map;
    const int stored = std::min<std::int64_t>(cells, map.count - first);
    for (int i = 0; i < stored;) {
      const CellAddress a = map.addressOf(first + i);
      const std::uint32_t key = view.ditherKeyAt(a);
      // A block's padding ends with a run, and not with a row.
      const int most = std::min(PopulationMap::toRunEnd(first + i), stored - i);
      const int inRow = map.storesAll() ? std::min(static_cast<int>(map.blockCells.x) - a.cell.x, most) : 1;
      for (int x = 0; x < inRow; ++x) dithers_[i + x] = Dither::of(key + x * Dither::alongX);
      i += inRow;
    }
    for (int i = stored; i % N::lanes != 0; ++i) dithers_[i] = 0;
  }

  COPPICE_KERNEL static N load(const FixedPopulations::Stored* slot, int q) {
    const Words counts = widened(slot, std::make_integer_sequence<int, 2 * N::lanes>());
    Words shifted = counts ^ (roundingBaseBits | 0x8000U);
    if (q == rest) shifted |= counts == FixedPopulations::saturated;  // All bits set are a NaN.
    return fma(std::bit_cast<N>(shifted), quantum(q), -(roundingBase + 0x1p15F) * quantum(q));
  }

  template <class SlotOf>
  COPPICE_KERNEL void store(const Populations<VelocitySet, N>& f, int i, const SlotOf& slotOf) const {
    const N dither = N::load(&dithers_[i]);
    Words excess{};
    COPPICE_UNROLL
    for (int q = 0; q < rest; ++q) {
      const int opposite = VelocitySet::count - 1 - q;
      storeBoth(shiftedCount(f[q], q, dither, excess), shiftedCount(f[opposite], opposite, dither, excess), slotOf(q),
                slotOf(opposite), std::make_integer_sequence<int, 2 * N::lanes>());
    }
    Words atRest = shiftedCount(f[rest], rest, dither, excess);
    atRest &= excess >> 16 == 0;
    storeBoth(atRest, atRest, slotOf(rest), slotOf(rest), std::make_integer_sequence<int, 2 * N::lanes>());
  }

 private:
  using Words = typename IntegerVector<std::uint32_t, N::bytes>::Type;
  using Counts = typename IntegerVector<std::uint16_t, N::bytes / 2>::Type;
  using Halves = typename IntegerVector<std::uint16_t, N::bytes>::Type;
  static constexpr int rest = VelocitySet::count / 2;

  static constexpr float quantum(int q) { return FixedPopulations::quantum(VelocitySet::weight(q)); }

  /// `roundedCount`, less the bits of its base.
  COPPICE_KERNEL static Words shiftedCount(N value, int q, N dither, Words& excess) {
    const N noise = FixedPopulations::negatesDither(VelocitySet::direction(q)) ? -dither : dither;
    const N rounded = fma(value, 1 / quantum(q), noise) + (roundingBase + 0x1p15F);
    const Words shifted = std::bit_cast<Words>(rounded) ^ roundingBaseBits;
    excess |= shifted;
    return shifted;
  }

  // GCC takes several times the instructions for a conversion between vectors that it takes for these shuffles.
  template <int... Half>
  COPPICE_KERNEL static Words widened(const std::uint16_t* slot, std::integer_sequence<int, Half...> /*all*/) {
    Counts counts;
    std::memcpy(&counts, slot, sizeof(counts));
    return std::bit_cast<Words>(__builtin_shufflevector(counts, Counts{}, (Half / 2 + Half % 2 * N::lanes)...));
  }
  template <int... Half>
  COPPICE_KERNEL static void storeBoth(const Words& a, const Words& b, std::uint16_t* first, std::uint16_t* second,
                                       std::integer_sequence<int, Half...> /*all*/) {
    const Halves both =
        __builtin_shufflevector(std::bit_cast<Halves>(a), std::bit_cast<Halves>(b), (2 * Half)...) ^ 0x8000;
    std::memcpy(first, &both, sizeof(Counts));
    std::memcpy(second, reinterpret_cast<const std::byte*>(&both) + sizeof(Counts), sizeof(Counts));
  }

  std::array<float, mostCellsAtOnce> dithers_;
};

}  // namespace coppice::lbm::detail
