#pragma once

#include <numbers>

#include "coppice/lbm/physics/rate_table.hpp"
#include "coppice/lbm/physics/sponge.hpp"

namespace coppice::lbm::detail {

/// √(Π:Π). The floor keeps zeros and subnormals from the root, in a uniform flow.
template <class N>
COPPICE_KERNEL N stressNormOf(const Fluid<N>& fluid) {
  return rootOfNormal(fluid.stress.contracted(N(1e-30)));
}

/// q = √(Π:Π / 2) / ρ. The shear rate is 3 q / τ.
template <class N>
COPPICE_KERNEL N storedStressOf(const Fluid<N>& fluid) {
  return stressNormOf(fluid) * (fluid.inverseDensity * N(0.7071067811865476));
}

/// 18 √2 l², by which an eddy viscosity l² √(2 S:S) enters the relaxation time.
constexpr double eddyFactorOf(double length) { return 18 * std::numbers::sqrt2 * length * length; }

/// The eddies at a wall are no faster than its friction velocity, which is a small share of a cell's speed. Without
/// that bound, the mixing length would thicken the layers that leave a body, and act on the potential flow around its
/// nose.
template <class T>
struct FrictionBound {
  T factor = 0;      ///< 3 u_τ / u, over the root of `eddyFactorOf(1)`.
  T leastSpeed = 0;  ///< Beside a wall that moves, a cell's own speed says little.

  /// With the eddy viscosity l u_τ.
  template <class N>
  COPPICE_KERNEL N timeAt(N tau, N mixing, const Vector3<N>& velocity) const {
    const N squared = largerOf(dot(velocity, velocity), N(leastSpeed * leastSpeed));
    return fma(N(factor), rootOfNormal(fma(mixing, squared, N(1e-30))), tau);
  }
};

/// The relaxation time τ = 1/2 + 3 ν of a cell, from its place and its stress Π = −2 ρ τ S / 3. It comes in three
/// stages: `relaxationTimeAt`, then `molecularTime`, which a Newtonian fluid with no given viscosity may skip, and then
/// `withTurbulence`.
template <class T>
struct ViscosityModel {
  T relaxationTime = 1;  ///< Of a Newtonian fluid. With a rheology it is 0, as the table gives all of τ.
  T smagorinsky = 0;     ///< 18 √2 C².
  Sponge sponge;
  T spongeRise = 0;  ///< Of the relaxation time, for each unit of depth squared.
  RateTable<T> rheology;
  T typical = 0;  ///< The fluid's viscosity ν.
  T smagorinskyConstant = 0;
  bool isQr = false;
  FrictionBound<T> bound{};

  COPPICE_KERNEL bool hasRheology() const { return rheology.entries != nullptr; }

  COPPICE_KERNEL T relaxationTimeAt(int spongeDepth) const {
    return fma(spongeRise, static_cast<T>(spongeDepth * spongeDepth), relaxationTime);
  }
  COPPICE_KERNEL T relaxationTimeAt(const Cell& cell) const { return relaxationTimeAt(sponge.depth(cell.as<int>())); }

  template <class N>
  COPPICE_KERNEL N molecularTime(N tau, N givenViscosity, const Fluid<N>& fluid) const {
    tau = fma(N(3), givenViscosity, tau);
    return hasRheology() ? tau + reciprocalOfNormal(rheology.rateAt(storedStressOf(fluid))) : tau;
  }

  /// Adds the subgrid model's eddy viscosity.
  template <class N>
  COPPICE_KERNEL N withTurbulence(N tau, const Fluid<N>& fluid) const {
    return smagorinsky == 0 ? tau : withEddies(tau, N(smagorinsky) * fluid.inverseDensity, activityOf(fluid.stress));
  }

  /// Or, where that is larger, l² √(2 S:S) − c ν of the mixing length l, up to the `bound`. `mixing` is its
  /// `eddyFactorOf`.
  template <class N>
  COPPICE_KERNEL N withTurbulence(N tau, N mixing, const Fluid<N>& fluid) const {
    // It is below τ where `mixing` is 0, so a cell's bits do not depend on whether its neighbours have any.
    const N nearWall = withEddies(largerOf(tau - N(3 * sublayer() * typical), N(0.01)), mixing * fluid.inverseDensity,
                                  stressNormOf(fluid));
    return largerOf(withTurbulence(tau, fluid), -largerOf(-nearWall, -bound.timeAt(tau, mixing, fluid.velocity)));
  }

  /// The same, where the strain rate is known: `scale` times `strain`.
  COPPICE_KERNEL T withTurbulence(T tau, T mixing, const Vector3<T>& velocity, T scale,
                                  const SymmetricTensor<T>& strain) const {
    const T subgrid = fma(smagorinsky * T(1.0 / 6) * scale, activityOf(strain), tau);
    if (mixing == 0) return subgrid;
    const T nearWall =
        fma(mixing * T(1.0 / 6) * scale, sqrt(strain.contracted(T(1e-30))), tau - 3 * sublayer() * typical);
    return std::max(subgrid, std::min(nearWall, bound.timeAt(tau, mixing, velocity)));
  }

  /// The rate of a plane shear that carries `stress`, which is over the density, at a mixing length.
  COPPICE_KERNEL T shearRateCarrying(T stress, T length) const {
    const T eddies = isQr ? 0 : 2 * smagorinskyConstant;
    const T excess = (sublayer() - 1) * typical;
    return std::min(2 * stress / (typical + sqrt(typical * typical + eddies * eddies * stress)),
                    (excess + sqrt(excess * excess + 4 * length * length * stress)) / (2 * length * length));
  }

  COPPICE_KERNEL bool isUnyielded(const Fluid<T>& fluid) const {
    return rheology.yieldStress > 0 && storedStressOf(fluid) <= rheology.yieldStress;
  }

 private:
  /// The c above. It makes a viscous sublayer, and with l = κ y the profile u⁺ = ln(y⁺) / κ + 5.2 beyond that.
  COPPICE_KERNEL static T sublayer() { return T(6.8); }

  /// An eddy viscosity that goes with the strain rate makes a quadratic in τ.
  template <class N>
  COPPICE_KERNEL static N withEddies(N tau, N factor, N size) {
    return N(0.5) * (tau + rootOfNormal(fma(factor, size, tau * tau)));
  }

  /// Smagorinsky's (1963) model takes √(A:A). Verstappen's (2011) takes |det A| / A:A, here scaled to that root times
  /// 2 |s|, where s is the strain state of Lund and Rogers (1994): 0 in plane flow, and 1 in axisymmetric strain.
  template <class N>
  COPPICE_KERNEL N activityOf(const SymmetricTensor<N>& a) const {
    const N squares = a.contracted(N(1e-30));
    if (!isQr) return rootOfNormal(squares);
    const N determinant = a.determinant();
    return largerOf(determinant, -determinant) * (N(14.696938456699067) * reciprocalOfNormal(squares));
  }
};

}  // namespace coppice::lbm::detail
