#pragma once

#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/physics/moments.hpp"

// BGK, TRT and MRT as one collision in the basis of Hermite polynomials, with H = c c - I / 3. The odd part of the
// populations has one rate. The even part has one each for the shear stress, the bulk stress and all higher moments.
// The body force is that of Guo, Zheng and Shi (2002).
namespace coppice::lbm::detail {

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

template <class N>
struct RelaxationRates {
  N shear, bulk, higher, odd;
};

/// Collides populations with the excess density `density` and the first moment `j`, under the acceleration `g`. If it
/// is `plain`, all even parts have the rate `given.shear`, and no second moments are needed. Otherwise
/// `ratesOf(fluid)` gives the rates.
template <class VelocitySet, class N, class RatesOf>
COPPICE_KERNEL void relaxPopulations(Populations<VelocitySet, N>& f, N density, const Vector3<N>& j,
                                     const Vector3<N>& g, bool plain, RelaxationRates<N> given,
                                     const RatesOf& ratesOf) {
  const Vector3<N> u = j + g * N(0.5);
  RelaxationRates<N> rates = given;
  SymmetricTensor<N> second;
  if (plain) {
    second = outer(u, u * rates.shear + g * (N(2) - rates.shear));
  } else {
    const SymmetricTensor<N> moments = secondMomentsOf<VelocitySet>(f, density);
    SymmetricTensor<N> stress = scaledSum(N(-1), outer(u, u - g), moments);
    const N mean = (stress.xx + stress.yy + stress.zz) * N(1.0 / VelocitySet::dimensions);
    const SymmetricTensor<N> isotropic{mean, mean, VelocitySet::dimensions == 3 ? mean : N(0), N(0), N(0), N(0)};
    stress = scaledSum(N(-1), isotropic, stress);
    rates = ratesOf(Fluid<N>{N(1), N(1), u, stress});
    second = scaledSum(rates.higher, moments, outer(u, g + g));
    second = scaledSum(-rates.shear, stress, scaledSum(-rates.bulk, isotropic, second));
  }
  blend<VelocitySet>(f, N(1) - rates.higher, N(1) - rates.odd, rates.higher * density, j * rates.odd + g, second);
}

/// The rates beside that of the shear stress. One that is 0 follows the shear rate.
template <class T>
struct OtherRates {
  T odd = 0;
  T bulk = 0;
  T higher = 0;
  // For a viscosity that varies. If Λ is not 0, it gives the odd part's relaxation time, within these bounds on τ⁻ −
  // 1/2.
  T magicNumber = 0;
  T leastOddTime = 0;
  T mostOddTime = 0;
  T leastEvenRate = 0;  ///< Of the bulk stress and the higher moments.

  template <class N>
  COPPICE_KERNEL RelaxationRates<N> beside(N shear) const {
    return {shear, bulk == 0 ? shear : N(bulk), higher == 0 ? shear : N(higher), odd == 0 ? shear : N(odd)};
  }

  /// `molecularTime` lacks the eddy viscosity.
  template <class N>
  COPPICE_KERNEL RelaxationRates<N> beside(N shear, N molecularTime) const {
    RelaxationRates<N> rates = beside(shear);
    rates.bulk = largerOf(rates.bulk, N(leastEvenRate));
    rates.higher = largerOf(rates.higher, N(leastEvenRate));
    if (magicNumber == 0) return rates;
    const N even = largerOf(molecularTime - N(0.5), N(magicNumber / mostOddTime));
    rates.odd = reciprocalOfNormal(N(0.5) + largerOf(N(magicNumber) * reciprocalOfNormal(even), N(leastOddTime)));
    return rates;
  }
};

}  // namespace coppice::lbm::detail
