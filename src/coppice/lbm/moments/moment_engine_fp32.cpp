#include "coppice/lbm/moments/moment_engine.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<LevelEngine<float>> makeMomentEngine<float>(const FlowProblem&, const Forest&, Device);

}  // namespace coppice::lbm::detail
