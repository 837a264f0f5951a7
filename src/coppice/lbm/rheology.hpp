#pragma once

#include <functional>

namespace coppice::lbm {

/// A generalised Newtonian fluid. Its shear stress is σ = yieldStress + viscousStress(γ), at the shear rate
/// γ = √(2 S:S), and it does not flow under less than its yield stress.
/// Stresses and viscosities are kinematic: divide them by the density.
struct Rheology {
  double yieldStress = 0;
  std::function<double(double shearRate)> viscousStress;  ///< It rises from 0.

  /// σ = K γⁿ
  static Rheology powerLaw(double consistency, double index) { return herschelBulkley(0, consistency, index); }
  /// σ = σ_y + ν γ
  static Rheology bingham(double yieldStress, double viscosity) { return herschelBulkley(yieldStress, viscosity, 1); }
  /// σ = σ_y + K γⁿ
  static Rheology herschelBulkley(double yieldStress, double consistency, double index);
  /// √σ = √σ_y + √(ν γ)
  static Rheology casson(double yieldStress, double viscosity);
  /// σ / γ = ν_∞ + (ν_0 − ν_∞) (1 + (λ γ)ᵃ)^((n − 1) / a). With a = 2 it is Carreau's.
  static Rheology carreauYasuda(double zeroShearViscosity, double infiniteShearViscosity, double timeConstant,
                                double index, double transition = 2);

  double stressAt(double shearRate) const { return yieldStress + viscousStress(shearRate); }
  double viscosityAt(double shearRate) const { return stressAt(shearRate) / shearRate; }
  /// The γ at which σ + addedViscosity × γ is `stress`. 0 up to the yield stress.
  double shearRateAt(double stress, double addedViscosity = 0) const;
};

}  // namespace coppice::lbm
