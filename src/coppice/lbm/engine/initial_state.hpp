#pragma once

#include <vector>

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/moments/flow_view.hpp"

namespace coppice::lbm::detail {

/// The moments with which the cells of a box start. The stress follows from the velocity's gradient.
std::vector<Moments<double>> initialMoments(const FlowProblem& problem, const CellInterval& cells);

template <class T>
Moments<T> rounded(const Moments<double>& s) {
  Moments<T> result;
  for (int k = 0; k < momentCount; ++k) result[k] = static_cast<T>(s[k]);
  return result;
}

/// Puts the solid cells at rest, and with `fillsFluid` gives all others one state.
template <class T>
struct StartCells {
  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  bool fillsFluid;
  Moments<T> state;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const bool isSolid = solid(cell) != 0;
    if (isSolid || fillsFluid) moments.store(addressOf(cell), isSolid ? Moments<T>{} : state);
  }
};

}  // namespace coppice::lbm::detail
