#pragma once

#include "coppice/core/grid.hpp"
#include "coppice/field/field_view.hpp"

namespace coppice::lbm::detail {

/// From an engine's sample, in lattice units.
template <class T>
struct ScaleVelocity {
  ForestView<const T> sample;
  ForestView<float> velocity;
  T unit;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) velocity(cell, axis) = static_cast<float>(sample(cell, axis) * unit);
  }
};

/// Likewise, with the datum that the lattice's pressure lacks.
template <class T>
struct ScalePressure {
  ForestView<const T> sample;
  ForestView<const float> fluid;
  ForestView<float> pressure;
  double unit;
  double atCorner;  ///< The datum at the domain's lowest corner,
  Point rise;       ///< and its rise over a cell of level 0.

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const Point position = cell.global().as<double>() + Point{0.5, 0.5, 0.5};
    const double datum = atCorner + dot(rise, position) / static_cast<double>(1 << cell.level);
    pressure(cell) = fluid(cell) * static_cast<float>(static_cast<double>(sample(cell, 3)) * unit + datum);
  }
};

struct NarrowMarks {
  ForestView<const double> marks;
  ForestView<float> fluid;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const { fluid(cell) = static_cast<float>(marks(cell)); }
};

}  // namespace coppice::lbm::detail
