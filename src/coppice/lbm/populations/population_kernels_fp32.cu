#include "coppice/lbm/populations/population_kernels.cuh"

COPPICE_INSTANTIATE_POPULATION_KERNELS(float);
COPPICE_INSTANTIATE_POPULATION_BULK(FixedPopulations);
