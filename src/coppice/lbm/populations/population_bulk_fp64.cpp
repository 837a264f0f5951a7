#include "coppice/lbm/populations/population_vectors.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<PopulationBulk<double>> makeRelaxingBulk(const FlowProblem&, const Collision<double>&);

}  // namespace coppice::lbm::detail
