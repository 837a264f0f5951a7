#pragma once

#include <array>

#include "coppice/field/field_view.hpp"
#include "coppice/reduce/detail/volume_terms.hpp"

namespace coppice::detail {

/// One component's value and its square, each times the cell's share of a cell of level 0, for `Summation`.
template <class T>
struct MomentTerms {
  static constexpr int count = 2;

  ForestView<const T> field;
  int component;
  int dimensions;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    const double value = field(cell, component);
    const double weighted = value * volumeShare(cell.level, dimensions);
    return {weighted, weighted * value};
  }
};

}  // namespace coppice::detail
