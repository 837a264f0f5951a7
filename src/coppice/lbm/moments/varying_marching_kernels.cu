#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/moments/marching_kernel.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<FixedCodec, true>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<FixedCodec, true>);
COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<PlainCodec<float>, true>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<PlainCodec<float>, true>);
COPPICE_INSTANTIATE_KERNEL(LargeMarchingKernel<PlainCodec<double>, true>);
COPPICE_INSTANTIATE_KERNEL(SmallMarchingKernel<PlainCodec<double>, true>);
