#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/couplings/average_kernels.hpp"
#include "coppice/sweep/for_each_cell.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(CellKernel<AddSample<float>>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<AddSample<double>>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<AddProducts<float>>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<AddProducts<double>>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<ReweighSums>);
