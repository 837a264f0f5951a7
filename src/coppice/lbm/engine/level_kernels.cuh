#pragma once

#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/engine/level_access.hpp"
#include "coppice/lbm/engine/level_kernels.hpp"
#include "coppice/lbm/faces/face_meter_kernel.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_LEVEL_KERNELS_OF(T, Access)                                    \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<FetchPiece, FetchCells<T, ReadPassed<T, Access>>>); \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<TargetBox, Interpolate<T, Access>>);                \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AddDensity<T, Access>>);                           \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, FaceFlowTerms<T, Access>>);              \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<MarkFluid<Access>>);                               \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<RaiseScores<CriterionScore<T, Access>>>)

#define COPPICE_INSTANTIATE_LEVEL_KERNELS(T)                    \
  COPPICE_INSTANTIATE_LEVEL_KERNELS_OF(T, MomentAccess<T>);     \
  COPPICE_INSTANTIATE_LEVEL_KERNELS_OF(T, PopulationAccess<T>); \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<CopyPopulations<T>>)
