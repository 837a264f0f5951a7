#pragma once

#include <array>

#include "coppice/device/detail/simd.hpp"
#include "coppice/lbm/moments/moment_codec.hpp"
#include "coppice/lbm/physics/framework.hpp"
#include "coppice/lbm/physics/streaming.hpp"

namespace coppice::lbm::detail {

/// A codec for cells that lie side by side along x, with one in each lane of the CPU's vector N.
/// `store` takes the result of `mergeAlongZ`, and the dither's key of the first cell.
template <class Codec, class N>
struct MomentVectors {
  using Word = typename Codec::Word;
  /// A vector's words fill whole cache lines, which is what streaming stores need.
  static constexpr bool canStream = N::lanes * sizeof(Word) % cacheLineBytes == 0;

  COPPICE_KERNEL static Moments<N> load(const Word* first, std::int64_t fStride) {
    Moments<N> s;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      const std::array<N, 2> pair = N::loadPairs(&first[w * fStride].first);
      s[2 * w] = pair[0];
      s[2 * w + 1] = pair[1];
    }
    return s;
  }

  template <bool PastCaches>
  COPPICE_KERNEL static void store(const Moments<N>& s, std::uint32_t /*key*/, Word* first, std::int64_t fStride) {
    constexpr StreamedShare share;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      const std::array<N, 2> halves = N::paired(s[2 * w] * N(share(2 * w)), s[2 * w + 1] * N(share(2 * w + 1)));
      COPPICE_UNROLL
      for (int half = 0; half < 2; ++half) {
        auto* const to = &first[w * fStride].first + half * N::lanes;
        PastCaches ? halves[half].stream(to) : halves[half].store(to);
      }
    }
  }
};

/// The compiler turns each loop over the lanes into one pass of vector instructions. It would not if it unrolled first.
template <class N>
struct MomentVectors<FixedCodec, N> {
  using Word = FixedCodec::Word;
  using Values = std::array<std::array<float, N::lanes>, momentCount>;
  static constexpr bool canStream = false;

  COPPICE_KERNEL static Moments<N> load(const Word* first, std::int64_t fStride) {
    alignas(N) Values values;
#pragma GCC unroll 1
    for (int lane = 0; lane < N::lanes; ++lane) {
      const Moments<float> cell = loadMoments<FixedCodec>(first + lane, fStride);
      COPPICE_UNROLL
      for (int k = 0; k < momentCount; ++k) values[k][lane] = cell[k];
    }
    Moments<N> s;
    COPPICE_UNROLL
    for (int k = 0; k < momentCount; ++k) s[k] = N::load(values[k].data());
    return s;
  }

  template <bool PastCaches>
  COPPICE_KERNEL static void store(const Moments<N>& s, std::uint32_t key, Word* first, std::int64_t fStride) {
    alignas(N) Values values;
    COPPICE_UNROLL
    for (int k = 0; k < momentCount; ++k) s[k].store(values[k].data());
    alignas(N) std::array<Word, std::size_t{wordCount} * N::lanes> words;
#pragma GCC unroll 1
    for (int lane = 0; lane < N::lanes; ++lane) {
      Moments<float> cell;
      COPPICE_UNROLL
      for (int k = 0; k < momentCount; ++k) cell[k] = values[k][lane];
      const float dither = Dither::of(key + lane * Dither::alongX);
      storeWords(FixedCodec::encode(cell, dither, StreamedShare()), &words[lane], N::lanes);
    }
    // As vectors: GCC's memcpy would move half of one at a time.
    using Words = Simd<Word, N::bytes>;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) Words::load(&words[w * N::lanes]).store(first + w * fStride);
  }
};

}  // namespace coppice::lbm::detail
