#include "coppice/lbm/engine/engine_kernels.cuh"
#include "coppice/lbm/moments/moment_access.hpp"

using namespace coppice::lbm::detail;

COPPICE_INSTANTIATE_ENGINE_KERNELS(float, MomentAccess<float>, MomentsAround<float>);
