#pragma once

#include "coppice/lbm/populations/population_vectors.hpp"

namespace coppice::lbm::detail {

template <class VelocitySet, class Codec, StepFrom From, int Bytes>
[[gnu::flatten]] void relaxOnVectors(
    const PopulationKernel<VelocitySet, Codec, Relaxation<VelocitySet, typename Codec::Number>, From>& kernel,
    CellIndex first, CellIndex end) {
  using T = typename Codec::Number;
  OnVectors<VelocitySet, T, Simd<T, Bytes>>::run(kernel, first, end);
}

}  // namespace coppice::lbm::detail

#define COPPICE_INSTANTIATE_WIDE_STEP(Set, Codec, From)            \
  template void relaxOnVectors<Set, Codec, From, wideVectorBytes>( \
      const PopulationKernel<Set, Codec, Relaxation<Set, Codec::Number>, From>&, CellIndex, CellIndex)

#define COPPICE_INSTANTIATE_WIDE_STEPS(Set, Codec)           \
  COPPICE_INSTANTIATE_WIDE_STEP(Set, Codec, StepFrom::home); \
  COPPICE_INSTANTIATE_WIDE_STEP(Set, Codec, StepFrom::swappedAllCells)
