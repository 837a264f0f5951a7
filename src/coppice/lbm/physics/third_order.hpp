#pragma once

#include <array>

#include "coppice/lbm/physics/moments.hpp"

// The odd part of the populations that no moment of the flow accounts for. By the Chapman-Enskog expansion it is
//   τ⁻ w H_ijk (3 (τ − 1/2) ∂S_ij/∂x_k − 9 u_k S_ij),
// with the Hermite polynomials of third order. A collision that does not relax it at once feels its lack as a force.
namespace coppice::lbm::detail {

/// The factors of H_xxy, H_xxz, H_yyx, H_yyz, H_zzx, H_zzy and H_xyz. On these lattices H_xxx is zero.
template <class T>
using ThirdOrder = std::array<T, 7>;

/// Adds H_ijk v_k S_ij.
template <class T>
COPPICE_KERNEL void addThirdOrder(ThirdOrder<T>& sum, const Vector3<T>& v, const SymmetricTensor<T>& s) {
  const auto add = [](T& to, T along, T diagonal, T across, T shear) {
    to = fma(along, diagonal, fma(2 * across, shear, to));
  };
  add(sum[0], v.y, s.xx, v.x, s.xy);
  add(sum[1], v.z, s.xx, v.x, s.xz);
  add(sum[2], v.x, s.yy, v.y, s.xy);
  add(sum[3], v.z, s.yy, v.y, s.yz);
  add(sum[4], v.x, s.zz, v.z, s.xz);
  add(sum[5], v.y, s.zz, v.z, s.yz);
  sum[6] = fma(T(2), fma(v.x, s.yz, fma(v.y, s.xz, v.z * s.xy)), sum[6]);
}

/// Its share in the population of a direction, over that direction's weight.
template <class T>
COPPICE_KERNEL T thirdOrderAlong(const ThirdOrder<T>& q, const Direction& direction, int dimensions) {
  const Vector3<T> c = direction.as<T>();
  const T third = T(1.0 / 3);
  const T inPlane = (c.x * c.x - third) * (q[0] * c.y + q[1] * c.z) + (c.y * c.y - third) * (q[2] * c.x + q[3] * c.z);
  return dimensions == 2 ? inPlane : inPlane + (c.z * c.z - third) * (q[4] * c.x + q[5] * c.y) + q[6] * c.x * c.y * c.z;
}

}  // namespace coppice::lbm::detail
