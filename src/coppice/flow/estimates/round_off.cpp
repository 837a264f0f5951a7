#include "coppice/flow/estimates/round_off.hpp"

#include <limits>

namespace coppice::flow {

double roundOffNoise(const lbm::FlowProblem& problem) {
  constexpr double quanta = 30;
  if (problem.precision == lbm::Precision::fp16) return quanta / (1 << 15);
  return quanta * (problem.precision == lbm::Precision::fp64 ? std::numeric_limits<double>::epsilon()
                                                             : std::numeric_limits<float>::epsilon());
}

}  // namespace coppice::flow
