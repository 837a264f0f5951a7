#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/formula.hpp"

namespace coppice::flow {

/// What [fluid] says, but for the density, which is read before the domain.
struct Fluid {
  double viscosity = 0;
  Point acceleration;
  Formula<Point> initialVelocity;
  Formula<double> initialPressure;
};

Fluid readFluid(const detail::Setting& table, int dimensions);

}  // namespace coppice::flow
