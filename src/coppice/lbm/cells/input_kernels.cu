#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/cells/input_kernels.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(ItemKernel<WriteInputs<float>>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<WriteInputs<double>>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<AddChangingAcceleration<float>>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<AddChangingAcceleration<double>>);
