#include "coppice/lbm/moments/moment_engine.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<LevelEngine<double>> makeMomentEngine<double>(const FlowProblem&, const Forest&, Device);

}  // namespace coppice::lbm::detail
