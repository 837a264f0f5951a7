#include "coppice/lbm/moments/moment_kernels.cuh"

COPPICE_INSTANTIATE_MOMENT_KERNELS(double);
