#pragma once

#include "coppice/lbm/engine/observer_kernels.hpp"

// The moment engine's side of `sample` and `accelerate`.
namespace coppice::lbm::detail {

template <class T>
struct SampleCells {
  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  ForestView<T> state;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const bool isSolid = solid(cell) != 0;
    const Moments<T> s = moments.load(addressOf(cell));
    const Vector3<T> u = collision.velocityOf(fluidOf(s));
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) state(cell, axis) = isSolid ? 0 : u[axis];
    state(cell, 3) = isSolid ? 0 : s[0];
  }
};

template <class T>
struct AccelerateCells {
  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  ForestView<const T> amounts;
  Vector3<T> perUnit;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    if (solid(cell) != 0) return;
    const Vector3<T> gain = perUnit * amounts(cell);
    Moments<T> s = moments.load(addressOf(cell));
    const Vector3<T> before{s[1], s[2], s[3]};
    const Vector3<T> after = before + gain * (1 + s[0]);
    COPPICE_UNROLL
    for (int a = 0; a < 3; ++a) {
      s[1 + a] = after[a];
      COPPICE_UNROLL
      for (int b = 0; b < 3; ++b) {
        if (b >= a) s[secondMoment(a, b)] += before[a] * gain[b] + gain[a] * after[b];
      }
    }
    moments.store(addressOf(cell), s);
  }
};

}  // namespace coppice::lbm::detail
