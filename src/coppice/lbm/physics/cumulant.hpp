#pragma once

#include <algorithm>

#include "coppice/lbm/physics/moments.hpp"

// The D3Q27 cumulant collision (Geier, Schönherr, Pasquali and Krafczyk 2015) with every rate but the shear rate set to
// one. It then depends on ten moments only, and all cumulants above second order vanish after it.
namespace coppice::lbm::detail {

/// The cells before the outflow faces, in which the viscosity rises with the square of the depth.
struct Sponge {
  int width = 0;
  Vector3<int> clearFrom;  ///< The global indices between which an axis has no sponge.
  Vector3<int> clearTo;

  /// A ghost cell beyond a face has the depth of the cell that it mirrors.
  COPPICE_KERNEL int depth(int axis, int index) const {
    const int before = clearFrom[axis] - index;
    const int beyond = index - clearTo[axis];
    const int deepest = width;
    return std::min(std::max(std::max(before, beyond), 0), deepest);
  }
  COPPICE_KERNEL int depth(const Vector3<int>& cell) const {
    return std::max(depth(0, cell.x), std::max(depth(1, cell.y), depth(2, cell.z)));
  }
};

/// The parameters of one level.
template <class T>
struct Collision {
  T relaxationTime = 1;
  T smagorinsky = 0;  ///< 18 √2 times the constant squared.
  Vector3<T> acceleration;
  Sponge sponge;
  T spongeRise = 0;  ///< Of the relaxation time, for each unit of depth squared.

  /// Without the turbulence model.
  COPPICE_KERNEL T relaxationTimeAt(int spongeDepth) const {
    return fma(spongeRise, static_cast<T>(spongeDepth * spongeDepth), relaxationTime);
  }
  COPPICE_KERNEL T relaxationTimeAt(const Cell& cell) const { return relaxationTimeAt(sponge.depth(cell.as<int>())); }

  /// Adds Smagorinsky's eddy viscosity C² |S|. The strain rate S is -3 stress / (2 ρ τ), which makes a quadratic in τ.
  template <class N>
  COPPICE_KERNEL N withTurbulence(N tau, const Fluid<N>& fluid) const {
    if (smagorinsky == 0) return tau;
    // The floor keeps zeros and subnormals from the root, in a uniform flow.
    const N norm = rootOfNormal(fluid.stress.contracted(N(1e-30)));
    return N(0.5) * (tau + rootOfNormal(fma(N(smagorinsky) * fluid.inverseDensity, norm, tau * tau)));
  }

  /// The share of the stress that is left after the collision.
  template <class N>
  COPPICE_KERNEL static N shareKept(N tau) {
    return N(1) - reciprocalOfNormal(tau);
  }

  /// The velocity that the user sees: that in the middle of the collision.
  COPPICE_KERNEL Vector3<T> velocityOf(const Fluid<T>& fluid) const { return fluid.velocity + acceleration * T(0.5); }
};

/// A cell after the collision, which has no cumulants but these.
template <class N>
struct Gaussian {
  N excessDensity;
  Vector3<N> momentum;
  Vector3<N> velocity;
  SymmetricTensor<N> spread;  ///< The covariance, less the 1/3 of fluid at rest on its diagonal.
};

/// The body force shifts the mean and leaves the other cumulants alone.
template <class N, class T>
COPPICE_KERNEL Gaussian<N> relax(const Moments<N>& s, const Fluid<N>& fluid, const Collision<T>& collision,
                                 N shareKept) {
  const N kept = shareKept * fluid.inverseDensity;
  const SymmetricTensor<N>& stress = fluid.stress;
  const Vector3<N> g{N(collision.acceleration.x), N(collision.acceleration.y), N(collision.acceleration.z)};
  return {s[0],
          {fma(fluid.density, g.x, s[1]), fma(fluid.density, g.y, s[2]), fma(fluid.density, g.z, s[3])},
          {fluid.velocity.x + g.x, fluid.velocity.y + g.y, fluid.velocity.z + g.z},
          {kept * stress.xx, kept * stress.yy, kept * stress.zz, kept * stress.xy, kept * stress.xz, kept * stress.yz}};
}

template <class N, class T>
COPPICE_KERNEL Gaussian<N> relax(const Moments<N>& s, const Collision<T>& collision, N relaxationTime) {
  const Fluid<N> fluid = fluidOf(s);
  return relax(s, fluid, collision, collision.shareKept(collision.withTurbulence(relaxationTime, fluid)));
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

/// All raw moments after the collision.
template <class N, class T>
COPPICE_KERNEL RawMoments<N> collide(const Moments<N>& s, const Collision<T>& collision, N relaxationTime) {
  return rawMomentsOf(relax(s, collision, relaxationTime));
}

}  // namespace coppice::lbm::detail
