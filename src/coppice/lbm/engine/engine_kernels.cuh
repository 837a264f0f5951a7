#pragma once

#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/engine/level_kernels.hpp"
#include "coppice/lbm/engine/rotation_kernel.hpp"
#include "coppice/lbm/engine/total_kernels.hpp"
#include "coppice/lbm/faces/face_meter_kernel.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

// What `EngineBase` launches.
#define COPPICE_INSTANTIATE_ENGINE_KERNELS(T, Access, Around)                              \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ReadCells<T, Access>>);                            \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ReadRotation<T, Around>>);                         \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<WriteCells<T, Access>>);                           \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<StartBox<T, Access>>);                             \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<StartUniformly<T, Access>>);                       \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<SampleCells<T, Access>>);                          \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AccelerateCells<T, Access>>);                      \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<CopyGivenInputs<T, Access>>);                      \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<FindImplausible<Access>>);                         \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<Access::Tiles, TotalTerms<T, Access>>);             \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<Access::Tiles, ExtremeTerms<T, Access>, Largest>);  \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<Access::Tiles, ChangeTerms<T, Access>>);            \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, FaceFlowTerms<T, Access>>);              \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<FetchPiece, FetchCells<T, ReadPassed<T, Access>>>); \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<TargetBox, Interpolate<T, Access>>);                \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AddDensity<T, Access>>);                           \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<MarkFluid<Access>>);                               \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<RaiseScores<CriterionScore<T, Access>>>)
