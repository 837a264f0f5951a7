#include "coppice/lbm/populations/population_vectors.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<PopulationBulk<float>> makeRelaxingBulk(const FlowProblem&, const Collision<float>&);

}  // namespace coppice::lbm::detail
