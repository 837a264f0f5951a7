#pragma once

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

  /// Adds Smagorinsky's (1963) eddy viscosity C² √(2 S:S), which makes a quadratic in τ.
  template <class N>
  COPPICE_KERNEL N withTurbulence(N tau, const Fluid<N>& fluid) const {
    if (smagorinsky == 0) return tau;
    return N(0.5) * (tau + rootOfNormal(fma(N(smagorinsky) * fluid.inverseDensity, stressNormOf(fluid), tau * tau)));
  }

  /// The same, where the strain rate is known: `scale` times `strain`.
  COPPICE_KERNEL T withTurbulence(T tau, T scale, const SymmetricTensor<T>& strain) const {
    return fma(smagorinsky * T(1.0 / 6) * scale, sqrt(strain.contracted(T(1e-30))), tau);
  }

  /// The shear rate γ that solves (ν + C² γ) γ = `stress`, which is over the density.
  COPPICE_KERNEL T shearRateCarrying(T stress) const {
    const T eddies = 2 * smagorinskyConstant;
    return 2 * stress / (typical + sqrt(typical * typical + eddies * eddies * stress));
  }

  COPPICE_KERNEL bool isUnyielded(const Fluid<T>& fluid) const {
    return rheology.yieldStress > 0 && storedStressOf(fluid) <= rheology.yieldStress;
  }
};

}  // namespace coppice::lbm::detail
