#include "coppice/lbm/engine/state_bytes.hpp"

#include <algorithm>

#include "coppice/field/detail/block_table.hpp"
#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

namespace {

int populationsOn(Lattice lattice) {
  if (lattice == Lattice::d2q9) return D2Q9::count;
  return lattice == Lattice::d3q19 ? D3Q19::count : D3Q27::count;
}

}  // namespace

double numberBytes(Precision precision) { return precision == Precision::fp64 ? sizeof(double) : sizeof(float); }

double storedNumberBytes(Precision precision) {
  return precision == Precision::fp16 ? sizeof(std::int16_t) : numberBytes(precision);
}

double stateBytes(const FlowProblem& problem) {
  return (problem.usesPopulations() ? populationsOn(problem.lattice) : momentCount) *
         storedNumberBytes(problem.precision);
}

std::int64_t rowGranule(Precision precision) { return precision == Precision::fp64 ? 4 : 8; }

int slackOf(const FlowProblem& problem, const Forest& forest) {
  return problem.storage == Storage::compact ? std::max(forest.localBlockCount() / leastWaves, 1) : 0;
}

}  // namespace coppice::lbm::detail
