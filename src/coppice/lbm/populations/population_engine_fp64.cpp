#include "coppice/lbm/populations/population_engine.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<LevelEngine<double>> makePopulationEngine<double>(const FlowProblem&, const Forest&, Device);

}  // namespace coppice::lbm::detail
