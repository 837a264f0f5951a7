#include "coppice/lbm/rheology.hpp"

#include <cmath>

namespace coppice::lbm {

Rheology Rheology::herschelBulkley(double yieldStress, double consistency, double index) {
  return {yieldStress, [=](double rate) { return consistency * std::pow(rate, index); }};
}

Rheology Rheology::casson(double yieldStress, double viscosity) {
  return {yieldStress, [=](double rate) { return viscosity * rate + 2 * std::sqrt(yieldStress * viscosity * rate); }};
}

Rheology Rheology::carreauYasuda(double zeroShearViscosity, double infiniteShearViscosity, double timeConstant,
                                 double index, double transition) {
  return {0, [=](double rate) {
            const double thinning = std::pow(1 + std::pow(timeConstant * rate, transition), (index - 1) / transition);
            return rate * std::lerp(infiniteShearViscosity, zeroShearViscosity, thinning);
          }};
}

double Rheology::shearRateAt(double stress, double addedViscosity) const {
  const double excess = stress - yieldStress;
  if (!(excess > 0)) return 0;
  // Bisection of the logarithm.
  double low = 1e-60;
  double high = 1e30;
  for (int turn = 0; turn < 60; ++turn) {
    const double middle = std::sqrt(low * high);
    (viscousStress(middle) + addedViscosity * middle < excess ? low : high) = middle;
  }
  return high;
}

}  // namespace coppice::lbm
