#include "coppice/lbm/engine/level_cells_impl.hpp"

namespace coppice::lbm::detail {

template class LevelCellsOf<double, MomentAccess<double>>;
template class LevelCellsOf<double, PopulationAccess<double>>;

}  // namespace coppice::lbm::detail
