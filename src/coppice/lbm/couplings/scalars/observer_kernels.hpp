#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "coppice/lbm/couplings/scalars/step_kernels.hpp"

// The kernels that read a scalar on one level.
namespace coppice::lbm::detail {

/// Over the fluid's leaves: the heat, the mass, the cells, and the mass times (value − least) (most − value).
template <class T>
struct ContentTerms {
  static constexpr int count = 4;

  ForestView<const T> state;
  ForestView<const CellFlags> flags;
  double least, most;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    if ((flags(cell) & fluidLeafBit) == 0) return {};
    const double mass = 1 + static_cast<double>(state(cell, ScalarState::mass));
    const auto value = static_cast<double>(state(cell, ScalarState::value));
    return {mass * (value + static_cast<double>(state(cell, ScalarState::remainder))), mass, 1,
            mass * ((value - least) * (most - value))};
  }
};

/// For their largest: minus the value, and the value.
template <class T>
struct RangeTerms {
  static constexpr int count = 2;

  ForestView<const T> state;
  ForestView<const CellFlags> flags;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    constexpr double none = std::numeric_limits<double>::lowest();
    if ((flags(cell) & fluidLeafBit) == 0) return {none, none};
    const auto value = static_cast<double>(state(cell, ScalarState::value));
    return {-value, value};
  }
};

template <class T>
struct ConductionTerms {
  static constexpr int count = 1;

  ScalarView<T> view;
  const std::int64_t* linkIndices;
  const ScalarLink* links;
  LinkEnds ends;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const ScalarLink& link = links[linkIndices[item]];
    const ScalarStencil<T> stencil(view, link.cell);
    return {static_cast<double>(stencil.conduction(link, ends.givenAt(link, stencil)))};
  }
};

template <class T>
struct ScalarGradientScore {
  ScalarView<T> view;
  int axes;
  double threshold;

  COPPICE_KERNEL double operator()(const BlockCell& cell) const {
    const ScalarStencil<T> stencil(view, cell.slot, cell.x, cell.y, cell.z);
    if ((stencil.flags() & fluidLeafBit) == 0) return 0;
    const Point gradient = stencil.gradient(axes).template as<double>();
    return std::sqrt(dot(gradient, gradient)) / threshold;
  }
};

/// Writes or adds `base + factor × excess`, and zero for a cell that has no value.
template <class T, class Out>
struct ExportScalar {
  ForestView<const T> state;
  ForestView<const CellFlags> flags;
  double base, factor;
  bool adds;
  ForestView<Out> out;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const double value = base + factor * static_cast<double>(state(cell, ScalarState::value));
    out(cell) = (adds ? out(cell) : 0) + ((flags(cell) & materialBits) != 0 ? static_cast<Out>(value) : 0);
  }
};

}  // namespace coppice::lbm::detail
