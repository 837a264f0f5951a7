#pragma once

#include "coppice/field/field_view.hpp"

namespace coppice::lbm::detail {

/// The sums are doubles in any run: a float would stop growing after 2^24 samples, and drift long before.
template <class T>
struct AddSample {
  ForestView<const T> sample;
  ForestView<double> sums;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    COPPICE_UNROLL
    for (int k = 0; k < 4; ++k) sums(cell, k) += static_cast<double>(sample(cell, k));
  }
};

/// The zeros of solid cells have had a share in the sums of new cells. This takes it out. A cell that had next to no
/// fluid around it starts from its present state.
struct ReweighSums {
  ForestView<const double> fluidShare;
  ForestView<const double> isFluid;
  ForestView<const double> present;
  ForestView<double> sums;
  int components;
  double samples;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const bool isKnown = isFluid(cell) != 0 && fluidShare(cell) > 0.25;
    for (int k = 0; k < components; ++k) {
      sums(cell, k) = isKnown ? sums(cell, k) / fluidShare(cell) : samples * present(cell, k);
    }
  }
};

}  // namespace coppice::lbm::detail
