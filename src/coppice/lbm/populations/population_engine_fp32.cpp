#include "coppice/lbm/populations/population_engine.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<LevelEngine<float>> makePopulationEngine<float>(const FlowProblem&, const Forest&, Device);

}  // namespace coppice::lbm::detail
