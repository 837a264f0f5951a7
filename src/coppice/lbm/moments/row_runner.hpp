#pragma once

#include <cstddef>

#include "coppice/device/detail/simd.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"

namespace coppice::lbm::detail {

/// Neither changes a bit of the result.
struct RowChoices {
  bool pastCaches;  ///< How to write. Rows must then start on cache lines.
  bool flat;        ///< The domain is one periodic plane, so what leaves a cell along z comes back to it.
};

/// A `RowKernel` for one width of vector. It is plain data, so that a source with wider flags shares no code with
/// others.
template <class T>
struct RowRunner {
  /// The largest patch. What waits between its planes, 18 numbers a cell, takes 590 kB.
  static constexpr int maxWidth = 1024 / sizeof(T);
  static constexpr int maxRows = 32;

  int lanes;
  std::size_t scratchBytes;
  /// A patch starts at a multiple of the lanes.
  void (*run)(std::byte* scratch, const BulkStep<T>& step, const Patch& patch, RowChoices choices);
};

/// The library holds it for `vectorBytes`, and for `wideVectorBytes`, which may be called only if `usesAvx512()`.
template <class Codec, int Bytes>
RowRunner<typename Codec::Number> rowRunner();

// Or a unity build, in which the caller sees the definition, would link emulated vectors in place of AVX-512.
extern template RowRunner<float> rowRunner<FixedCodec, wideVectorBytes>();
extern template RowRunner<float> rowRunner<PlainCodec<float>, wideVectorBytes>();
extern template RowRunner<double> rowRunner<PlainCodec<double>, wideVectorBytes>();

}  // namespace coppice::lbm::detail
