#include "coppice/app/run/divergence.hpp"

#include <fmt/format.h>

namespace coppice::detail {

std::string divergenceText(const Domain& domain, std::int64_t step, double time, const Cell& cell) {
  return fmt::format("at step {} (t = {:.6g} s) in cell ({}, {}{}), at {} m", step, time, cell.x, cell.y,
                     domain.dimensions == 3 ? fmt::format(", {}", cell.z) : "", domain.text(domain.grid.center(cell)));
}

Value divergenceSummary(const Domain& domain, std::int64_t step, const Cell& cell) {
  return Value::table(
      {{"step", step}, {"cell", Value::vector(cell)}, {"position", Value::vector(domain.grid.center(cell))}});
}

}  // namespace coppice::detail
