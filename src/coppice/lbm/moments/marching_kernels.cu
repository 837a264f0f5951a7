#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/moments/marching_kernel.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<FixedCodec>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<FixedCodec>);
COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<PlainCodec<float>>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<PlainCodec<float>>);
COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<PlainCodec<double>>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<PlainCodec<double>>);
