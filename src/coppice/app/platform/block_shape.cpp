#include "coppice/app/platform/block_shape.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coppice/forest/forest.hpp"

namespace coppice::detail {

Cell chooseBlockCells(const Invocation& invocation, const Domain& domain, const Cell& fallback) {
  const Setting key = invocation.scenario["domain"]["block"].orElse(Value::vector(fallback, domain.dimensions));
  if (!domain.block) key.replace(Value::vector(fallback, domain.dimensions));  // An earlier default may differ.
  const Cell block = domain.block.value_or(fallback);
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    blocks *= std::ceil(domain.grid.cells.as<double>()[axis] / block.as<double>()[axis]);
  }
  if (blocks > Forest::maxBlocks) {
    key.refuse(fmt::format("makes {:.3g} blocks, and the limit is {}; use larger ones", blocks, Forest::maxBlocks));
  }
  return block;
}

}  // namespace coppice::detail
