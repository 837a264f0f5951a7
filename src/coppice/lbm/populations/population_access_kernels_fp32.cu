#include "coppice/lbm/engine/engine_kernels.cuh"
#include "coppice/lbm/populations/population_access.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_ENGINE_KERNELS(float, PopulationAccess<float>, PopulationsAround<float>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<CopyPopulations<float>>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<MirrorVelocities<float>>);
