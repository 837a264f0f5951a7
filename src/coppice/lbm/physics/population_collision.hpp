#pragma once

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/physics/cumulant.hpp"

// BGK, TRT and MRT as one collision in the basis of Hermite polynomials, with H = c c - I / 3. The odd part of the
// populations has one rate. The even part has one each for the shear stress, the bulk stress and all higher moments.
// The body force is that of Guo, Zheng and Shi (2002).
namespace coppice::lbm::detail {

template <class N>
COPPICE_KERNEL SymmetricTensor<N> scaledSum(N factor, const SymmetricTensor<N>& a, const SymmetricTensor<N>& b) {
  return {fma(factor, a.xx, b.xx), fma(factor, a.yy, b.yy), fma(factor, a.zz, b.zz),
          fma(factor, a.xy, b.xy), fma(factor, a.xz, b.xz), fma(factor, a.yz, b.yz)};
}

/// (a b + b a) / 2
template <class N>
COPPICE_KERNEL SymmetricTensor<N> outer(const Vector3<N>& a, const Vector3<N>& b) {
  const auto mixed = [](N ai, N aj, N bi, N bj) { return N(0.5) * fma(ai, bj, aj * bi); };
  return {
      a.x * b.x, a.y * b.y, a.z * b.z, mixed(a.x, a.y, b.x, b.y), mixed(a.x, a.z, b.x, b.z), mixed(a.y, a.z, b.y, b.z)};
}

/// `sum` plus or minus `term`, as the sign says. It costs nothing for a zero.
template <class N>
COPPICE_KERNEL N addSigned(N sum, int sign, N term) {
  return sign == 0 ? sum : (sign > 0 ? sum + term : sum - term);
}

/// Σ H f
template <class VelocitySet, class N>
COPPICE_KERNEL SymmetricTensor<N> secondMomentsOf(const Populations<VelocitySet, N>& f, N excessDensity) {
  const N start = excessDensity * N(-1.0 / 3);
  SymmetricTensor<N> sum{start, start, VelocitySet::dimensions == 3 ? start : N(0), N(0), N(0), N(0)};
  COPPICE_UNROLL
  for (int q = 0; q < VelocitySet::count / 2; ++q) {
    const Direction c = VelocitySet::direction(q);
    const N even = f[q] + f[VelocitySet::count - 1 - q];
    sum = {addSigned(sum.xx, c.x * c.x, even), addSigned(sum.yy, c.y * c.y, even), addSigned(sum.zz, c.z * c.z, even),
           addSigned(sum.xy, c.x * c.y, even), addSigned(sum.xz, c.x * c.z, even), addSigned(sum.yz, c.y * c.z, even)};
  }
  return sum;
}

/// Keeps shares of the even and odd parts of the populations, and adds those that have these moments and no others.
template <class VelocitySet, class N>
COPPICE_KERNEL void blend(Populations<VelocitySet, N>& f, N evenKept, N oddKept, N zeroth, const Vector3<N>& first,
                          const SymmetricTensor<N>& second) {
  constexpr int last = VelocitySet::count - 1;
  const N isotropic = fma(N(-1.5), second.xx + second.yy + (VelocitySet::dimensions == 3 ? second.zz : N(0)), zeroth);
  const SymmetricTensor<N> shaped{N(4.5) * second.xx, N(4.5) * second.yy, N(4.5) * second.zz,
                                  N(9) * second.xy,   N(9) * second.xz,   N(9) * second.yz};
  f[last / 2] = fma(evenKept, f[last / 2], N(VelocitySet::weight(last / 2)) * isotropic);
  COPPICE_UNROLL
  for (int q = 0; q < last / 2; ++q) {
    const Direction c = VelocitySet::direction(q);
    N shape =
        addSigned(addSigned(addSigned(isotropic, c.x * c.x, shaped.xx), c.y * c.y, shaped.yy), c.z * c.z, shaped.zz);
    shape = addSigned(addSigned(addSigned(shape, c.x * c.y, shaped.xy), c.x * c.z, shaped.xz), c.y * c.z, shaped.yz);
    const N along = addSigned(addSigned(addSigned(N(0), c.x, first.x), c.y, first.y), c.z, first.z);
    const N even = fma(N(0.5) * evenKept, f[q] + f[last - q], N(VelocitySet::weight(q)) * shape);
    const N odd = fma(N(0.5) * oddKept, f[q] - f[last - q], N(3 * VelocitySet::weight(q)) * along);
    f[q] = even + odd;
    f[last - q] = even - odd;
  }
}

/// The populations that have these moments and no others.
template <class VelocitySet, class T>
COPPICE_KERNEL void setMoments(Populations<VelocitySet, T>& f, const Moments<T>& s) {
  const Fluid<T> fluid = fluidOf(s);
  f = Populations<VelocitySet, T>();  // A share of zero would keep a NaN.
  blend<VelocitySet>(f, T(0), T(0), s[0], fluid.velocity,
                     scaledSum(T(1), outer(fluid.velocity, fluid.velocity), fluid.stress));
}

/// The rate of the odd part, or 0 if it follows the shear rate. MRT's is that of d'Humières et al. (2002).
inline double oddRateOf(const FlowProblem& problem) {
  if (problem.collision == CollisionModel::mrt) return 1.2;
  return problem.collision == CollisionModel::trt ? 1 / (0.5 + problem.magicNumber / (problem.relaxationTime() - 0.5))
                                                  : 0;
}

template <class VelocitySet, class T>
struct Relaxation {
  Collision<T> shear;  ///< Its relaxation time, turbulence model and body force.
  T shearRate;
  /// A rate of 0 follows the shear rate.
  T oddRate;
  T bulkRate;
  T higherRate;

  /// BGK or TRT with no turbulence model, which need no second moments.
  COPPICE_KERNEL bool isPlain() const { return shear.smagorinsky == 0 && higherRate == 0; }

  template <class N>
  COPPICE_KERNEL void operator()(Populations<VelocitySet, N>& f) const {
    relax(f, isPlain());
  }

  template <class N>
  COPPICE_KERNEL void relax(Populations<VelocitySet, N>& f, bool plain) const {
    const N density = excessDensityOf<VelocitySet>(f);
    const Vector3<N> j = velocityOf<VelocitySet>(f);
    const Vector3<N> g{N(shear.acceleration.x), N(shear.acceleration.y), N(shear.acceleration.z)};
    const Vector3<N> u = j + g * N(0.5);
    N rate = N(shearRate);
    N higher = rate;
    SymmetricTensor<N> second;
    if (plain) {
      second = outer(u, u * rate + g * (N(2) - rate));
    } else {
      const SymmetricTensor<N> moments = secondMomentsOf<VelocitySet>(f, density);
      SymmetricTensor<N> stress = scaledSum(N(-1), outer(u, u - g), moments);
      const N mean = (stress.xx + stress.yy + stress.zz) * N(1.0 / VelocitySet::dimensions);
      const SymmetricTensor<N> isotropic{mean, mean, VelocitySet::dimensions == 3 ? mean : N(0), N(0), N(0), N(0)};
      stress = scaledSum(N(-1), isotropic, stress);
      rate = N(1) / shear.withTurbulence(N(shear.relaxationTime), Fluid<N>{N(1), N(1), u, stress});
      higher = higherRate == 0 ? rate : N(higherRate);
      second = scaledSum(higher, moments, outer(u, g + g));
      second = scaledSum(-rate, stress, scaledSum(bulkRate == 0 ? -rate : N(-bulkRate), isotropic, second));
    }
    const N odd = oddRate == 0 ? rate : N(oddRate);
    blend<VelocitySet>(f, N(1) - higher, N(1) - odd, higher * density, j * odd + g, second);
  }
};

}  // namespace coppice::lbm::detail
