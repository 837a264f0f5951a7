#include "coppice/lbm/engine/level_cells_impl.hpp"

namespace coppice::lbm::detail {

template class LevelCellsOf<float, MomentAccess<float>>;
template class LevelCellsOf<float, PopulationAccess<float>>;

}  // namespace coppice::lbm::detail
