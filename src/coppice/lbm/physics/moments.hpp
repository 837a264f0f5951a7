#pragma once

#include <array>
#include <cmath>

#include <algorithm>
#include "coppice/core/vector3.hpp"
#include "coppice/device/detail/instructions.hpp"
#include "coppice/lbm/physics/framework.hpp"

// The physics is written over a number type N: float, double, or a SIMD vector of either. All is in lattice units.
//
// Every moment and population is carried as its deviation from fluid at rest. A density near 1 would lose the digits
// in which a slow flow lives, and in fp32 mass would drift.
namespace coppice::lbm::detail {

using std::fma;
using std::sqrt;

template <class N>
COPPICE_KERNEL N largerOf(N a, N b) {
  using std::max;
  return max(a, b);
}

/// The same vector in each lane of N.
template <class N, class T>
COPPICE_KERNEL Vector3<N> inEachLane(const Vector3<T>& v) {
  return {N(v.x), N(v.y), N(v.z)};
}

inline constexpr int momentCount = 10;

/// A cell's stored state: its raw moments up to second order before the collision. They are the density, the momentum
/// along x, y and z, and the second moments xx, yy, zz, xy, xz and yz.
template <class N>
using Moments = std::array<N, momentCount>;

/// The index in `Moments` of the second moment along two axes.
constexpr int secondMoment(int a, int b) { return a == b ? 4 + a : 6 + a + b; }

/// All 27 raw moments, by their order in x, y and z.
template <class N>
using RawMoments = std::array<std::array<std::array<N, 3>, 3>, 3>;

template <class N>
struct SymmetricTensor {
  N xx, yy, zz, xy, xz, yz;

  COPPICE_KERNEL Vector3<N> times(const Vector3<N>& v) const {
    return {xx * v.x + xy * v.y + xz * v.z, xy * v.x + yy * v.y + yz * v.z, xz * v.x + yz * v.y + zz * v.z};
  }

  COPPICE_KERNEL N determinant() const {
    return fma(xx, fma(yy, zz, -(yz * yz)), fma(xy, fma(yz + yz, xz, -(xy * zz)), -(xz * xz * yy)));
  }

  /// T:T, added to `start`.
  COPPICE_KERNEL N contracted(N start) const {
    const N offDiagonal = fma(xy, xy, fma(xz, xz, yz * yz));
    return fma(N(2), offDiagonal, fma(xx, xx, fma(yy, yy, fma(zz, zz, start))));
  }
};

template <class N>
COPPICE_KERNEL SymmetricTensor<N> scaledSum(N factor, const SymmetricTensor<N>& a, const SymmetricTensor<N>& b) {
  return {fma(factor, a.xx, b.xx), fma(factor, a.yy, b.yy), fma(factor, a.zz, b.zz),
          fma(factor, a.xy, b.xy), fma(factor, a.xz, b.xz), fma(factor, a.yz, b.yz)};
}

/// What the stored moments say of a cell.
template <class N>
struct Fluid {
  N density;
  N inverseDensity;
  Vector3<N> velocity;        ///< Before the collision: a body force's first half step is still to come.
  SymmetricTensor<N> stress;  ///< The central second moments, less their trace.
};

template <class N>
COPPICE_KERNEL Fluid<N> fluidOf(const Moments<N>& s) {
  const N density = s[0] + N(1);
  const N inverse = reciprocalOfNormal(density);
  const Vector3<N> u{s[1] * inverse, s[2] * inverse, s[3] * inverse};
  const N xx = fma(-s[1], u.x, s[4]);
  const N yy = fma(-s[2], u.y, s[5]);
  const N zz = fma(-s[3], u.z, s[6]);
  const N mean = (xx + yy + zz) * N(1.0 / 3);
  return {density,
          inverse,
          u,
          {xx - mean, yy - mean, zz - mean, fma(-s[1], u.y, s[7]), fma(-s[1], u.z, s[8]), fma(-s[2], u.z, s[9])}};
}

}  // namespace coppice::lbm::detail
