#pragma once

#include <optional>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/lbm/rheology.hpp"

namespace coppice::flow {

/// What [fluid] says, but for the density, which is read before the domain.
struct Fluid {
  double viscosity = 0;  ///< With a rheology, a stand-in until the drive is known.
  std::optional<lbm::Rheology> rheology;
  Point acceleration;                  ///< Its constant components, whose weight can stay off the lattice.
  Formula<Point> varyingAcceleration;  ///< The others.
  Formula<Point> initialVelocity;
  Formula<double> initialPressure;
};

Fluid readFluid(const detail::Setting& table, int dimensions, double density, const Log& log);

}  // namespace coppice::flow
