#include "coppice/lbm/engine/engine_kernels.cuh"
#include "coppice/lbm/populations/population_access.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_ENGINE_KERNELS(double, PopulationAccess<double>, PopulationsAround<double>);
COPPICE_INSTANTIATE_KERNEL(CellKernel<CopyPopulations<double>>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<MirrorVelocities<double>>);
