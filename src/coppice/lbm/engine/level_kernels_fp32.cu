#include "coppice/lbm/engine/level_kernels.cuh"

COPPICE_INSTANTIATE_LEVEL_KERNELS(float);
