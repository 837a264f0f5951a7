#pragma once

#include <algorithm>

#include "coppice/lbm/physics/moments.hpp"

// The D3Q27 cumulant collision (Geier, Schönherr, Pasquali and Krafczyk 2015) with every rate but the shear rate set to
// one. It then depends on ten moments only, and all cumulants above second order vanish after it.
namespace coppice::lbm::detail {

/// A cell after the collision, which has no cumulants but these.
template <class N>
struct Gaussian {
  N excessDensity;
  Vector3<N> momentum;
  Vector3<N> velocity;
  SymmetricTensor<N> spread;  ///< The covariance, less the 1/3 of fluid at rest on its diagonal.
};

/// The share of the stress that is left after the collision.
template <class N>
COPPICE_KERNEL N shareKept(N relaxationTime) {
  return N(1) - reciprocalOfNormal(relaxationTime);
}

/// The acceleration `g` shifts the mean and leaves the other cumulants alone.
template <class N>
COPPICE_KERNEL Gaussian<N> relax(const Moments<N>& s, const Fluid<N>& fluid, const Vector3<N>& g, N share) {
  const N kept = share * fluid.inverseDensity;
  const SymmetricTensor<N>& stress = fluid.stress;
  return {s[0],
          {fma(fluid.density, g.x, s[1]), fma(fluid.density, g.y, s[2]), fma(fluid.density, g.z, s[3])},
          {fluid.velocity.x + g.x, fluid.velocity.y + g.y, fluid.velocity.z + g.z},
          {kept * stress.xx, kept * stress.yy, kept * stress.zz, kept * stress.xy, kept * stress.xz, kept * stress.yz}};
}

/// By Stein's identity: with the mean u and the covariance C,
///   M[p+1,q,r] = u.x M[p,q,r] + p C.xx M[p-1,q,r] + q C.xy M[p,q-1,r] + r C.xz M[p,q,r-1],
/// and likewise along y and z.
template <class N>
COPPICE_KERNEL RawMoments<N> rawMomentsOf(const Gaussian<N>& gaussian) {
  const auto& [excessDensity, momentum, u, spread] = gaussian;
  const N third = N(1.0 / 3);
  const N ninth = N(1.0 / 9);
  const N xx = spread.xx + third;
  const N yy = spread.yy + third;
  const N zz = spread.zz + third;
  const std::array<N, 3> xy{N(0), spread.xy, spread.xy + spread.xy};  // Times the order.
  const std::array<N, 3> xz{N(0), spread.xz, spread.xz + spread.xz};
  const std::array<N, 3> yz{N(0), spread.yz, spread.yz + spread.yz};

  RawMoments<N> m;
  std::array<std::array<N, 3>, 3> whole;  // m[0] with the rest state's share put back.
  m[0][0] = {excessDensity, momentum.z, fma(u.z, momentum.z, fma(zz, excessDensity, spread.zz))};
  whole[0] = {excessDensity + N(1), momentum.z, m[0][0][2] + third};

  m[0][1] = {momentum.y, fma(u.y, whole[0][1], yz[1] * whole[0][0]), fma(u.y, whole[0][2], yz[2] * whole[0][1])};
  m[0][2] = {fma(u.y, m[0][1][0], fma(yy, m[0][0][0], spread.yy)),
             fma(u.y, m[0][1][1], fma(yy, m[0][0][1], yz[1] * m[0][1][0])),
             fma(u.y, m[0][1][2], fma(yy, m[0][0][2], fma(yz[2], m[0][1][1], third * spread.yy)))};
  whole[1] = m[0][1];
  whole[2] = {m[0][2][0] + third, m[0][2][1], m[0][2][2] + ninth};

  COPPICE_UNROLL
  for (int q = 0; q < 3; ++q) {
    COPPICE_UNROLL
    for (int r = 0; r < 3; ++r) {
      N first = q + r == 0 ? momentum.x : u.x * whole[q][r];
      if (q > 0) first = fma(xy[q], whole[q - 1][r], first);
      if (r > 0) first = fma(xz[r], whole[q][r - 1], first);
      m[1][q][r] = first;

      N second = u.x * first;
      if (q + r == 0) second = fma(u.x, first, spread.xx);
      if (q + r > 0 && q != 1 && r != 1) second = fma(q + r == 2 ? third : ninth, spread.xx, second);
      second = fma(xx, m[0][q][r], second);
      if (q > 0) second = fma(xy[q], m[1][q - 1][r], second);
      if (r > 0) second = fma(xz[r], m[1][q][r - 1], second);
      m[2][q][r] = second;
    }
  }
  return m;
}

}  // namespace coppice::lbm::detail
