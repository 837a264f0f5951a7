#pragma once

#include <cmath>
#include <functional>

namespace coppice::lbm {

/// A law of the wall: y⁺ as a function of u⁺. It rises from 0, and is u⁺ in the viscous sublayer.
using WallLaw = std::function<double(double velocityPlus)>;

/// Spalding (1961), with κ = 0.41 and B = 5.2.
inline double spaldingsLaw(double velocityPlus) {
  const double k = 0.41 * velocityPlus;
  return velocityPlus + std::exp(-0.41 * 5.2) * (std::expm1(k) - k - k * k / 2 - k * k * k / 6);
}

}  // namespace coppice::lbm
