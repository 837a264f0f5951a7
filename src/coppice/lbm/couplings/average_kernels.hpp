#pragma once

#include <array>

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

/// Sums of the four components, and then of the products that `factorsOf` names.
template <class T>
struct AddProducts {
  static constexpr int products = 7;

  /// Six for the Reynolds stress, and then the density's square.
  static constexpr std::array<int, 2> factorsOf(int product) {
    if (product == 6) return {3, 3};
    return product < 3 ? std::array{product, product} : std::array{product - 3, (product - 2) % 3};
  }

  ForestView<const T> sample;
  ForestView<double> sums;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    AddSample<T>{sample, sums}(cell);
    COPPICE_UNROLL
    for (int k = 0; k < products; ++k) {
      const std::array<int, 2> factors = factorsOf(k);
      sums(cell, 4 + k) +=
          static_cast<double>(sample(cell, factors[0])) * static_cast<double>(sample(cell, factors[1]));
    }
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
