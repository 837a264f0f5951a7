#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "coppice/lbm/physics/fixed_point.hpp"
#include "coppice/lbm/physics/moments.hpp"

// A cell is stored as five *words* of two moments each. Beside ten arrays of one moment, that halves the loads and
// stores, and the memory sectors that a GPU fetches for a halo cell along x.
namespace coppice::lbm::detail {

inline constexpr int wordCount = momentCount / 2;

/// The factors that `encode` applies, if none are given.
struct Unscaled {
  constexpr float operator()(int /*k*/) const { return 1; }
};

template <class T>
struct PlainCodec {
  using Number = T;
  struct alignas(2 * sizeof(T)) Word {
    T first, second;
  };
  using Words = std::array<Word, wordCount>;
  static constexpr bool rounds = false;

  COPPICE_KERNEL static Moments<T> decode(const Words& words) {
    Moments<T> s;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      s[2 * w] = words[w].first;
      s[2 * w + 1] = words[w].second;
    }
    return s;
  }

  template <class Factor = Unscaled>
  COPPICE_KERNEL static Words encode(const Moments<T>& s, float /*dither*/, Factor factor = {}) {
    Words words;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      words[w].first = s[2 * w] * T(factor(2 * w));
      words[w].second = s[2 * w + 1] * T(factor(2 * w + 1));
    }
    return words;
  }
};

/// In lattice units, the momentum has the range ±1/2, and the other moments ±1/4. Zero bits are fluid at rest.
struct FixedCodec {
  using Number = float;
  using Word = std::uint32_t;
  using Words = std::array<Word, wordCount>;
  static constexpr bool rounds = true;

  static constexpr float quantum(int k) { return k >= 1 && k <= 3 ? 0x1p-16F : 0x1p-17F; }

  COPPICE_KERNEL static Moments<float> decode(const Words& words) {
    Moments<float> s;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      // The first is `valueOfCount` too, but of a count plus 2^15, which one instruction gives.
      const float shifted = std::bit_cast<float>(lowHalfXor(words[w], roundingBaseBits | 0x8000U));
      s[2 * w] = std::fma(shifted, quantum(2 * w), -(roundingBase + 0x1p15F) * quantum(2 * w));
      s[2 * w + 1] = valueOfCount(static_cast<std::int32_t>(words[w]) >> 16, quantum(2 * w + 1));
    }
    s[0] = s[0] == saturatedCount * quantum(0) ? std::numeric_limits<float>::quiet_NaN() : s[0];
    return s;
  }

  /// If any moment does not fit, the density is marked as saturated.
  template <class Factor = Unscaled>
  COPPICE_KERNEL static Words encode(const Moments<float>& s, float dither, Factor factor = {}) {
    Words words;
    std::uint32_t excess = 0;
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      const std::uint32_t low = roundedCount(s[2 * w], factor(2 * w) / quantum(2 * w), dither);
      const std::uint32_t high = roundedCount(s[2 * w + 1], factor(2 * w + 1) / quantum(2 * w + 1), dither);
      excess |= excessOf(low) | excessOf(high);
      words[w] = joinLowHalves(low, high) ^ 0x80008000U;
    }
    words[0] = excess >> 16 == 0 ? words[0] : static_cast<std::uint16_t>(saturatedCount);
    return words;
  }
};

/// Only the bulk step is built for each codec. All other kernels choose as they run.
template <class T, class Visit>
COPPICE_KERNEL auto withCodec([[maybe_unused]] bool isFixed, const Visit& visit) {
  if constexpr (std::is_same_v<T, float>) {
    if (isFixed) return visit(FixedCodec());
  }
  return visit(PlainCodec<T>());
}

template <class Codec>
COPPICE_KERNEL Moments<typename Codec::Number> loadMoments(const typename Codec::Word* first, std::int64_t fStride) {
  typename Codec::Words words;
  COPPICE_UNROLL
  for (int w = 0; w < wordCount; ++w) words[w] = first[w * fStride];
  return Codec::decode(words);
}

template <class Word>
COPPICE_KERNEL void storeWords(const std::array<Word, wordCount>& words, Word* first, std::int64_t fStride) {
  COPPICE_UNROLL
  for (int w = 0; w < wordCount; ++w) first[w * fStride] = words[w];
}

}  // namespace coppice::lbm::detail
