#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/couplings/flow_fields_kernels.hpp"
#include "coppice/sweep/for_each_cell.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_KERNEL(coppice::detail::CellKernel<NarrowMarks>);
COPPICE_INSTANTIATE_KERNEL(coppice::detail::CellKernel<ScalePressure<float>>);
COPPICE_INSTANTIATE_KERNEL(coppice::detail::CellKernel<ScalePressure<double>>);
COPPICE_INSTANTIATE_KERNEL(coppice::detail::CellKernel<ScaleVelocity<float>>);
COPPICE_INSTANTIATE_KERNEL(coppice::detail::CellKernel<ScaleVelocity<double>>);
