#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/walls/wall_distance_kernels.hpp"
#include "coppice/sweep/for_each_cell.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(ItemKernel<PlaceFeet>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<SpreadFeet>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<WriteMixing<float>>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<WriteMixing<double>>);
