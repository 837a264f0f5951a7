#include "coppice/flow/scenario/fluid.hpp"

namespace coppice::flow {

Fluid readFluid(const detail::Setting& table, int dimensions) {
  const detail::Value zero = detail::Value::vector(Cell{}, dimensions);
  return {.viscosity = table["viscosity"].positive(),
          .acceleration = table["acceleration"].orElse(zero).point(dimensions),
          .initialVelocity = table["velocity"].orElse(zero).vectorFormula(dimensions),
          .initialPressure = table["pressure"].orElse(0).formula()};
}

}  // namespace coppice::flow
