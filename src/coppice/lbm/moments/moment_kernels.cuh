#pragma once

#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/moments/face_kernel.hpp"
#include "coppice/lbm/moments/wall_kernels.hpp"
#include "coppice/lbm/walls/front_kernel.hpp"
#include "coppice/lbm/walls/wall_observers.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/sweep/for_each_cell.hpp"

using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_MOMENT_KERNELS(T)                                                  \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<FindCorrections<T>>);                                  \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<DriveFronts<T, MomentCells<T>>>);                      \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ApplyCorrections<T>>);                                 \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<FindDeficits<T>>);                                     \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ApplyDeficits<T>>);                                    \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<FillFaces<T>>);                                        \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, FrontTerms<T, MomentCells<T>>>);             \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, LeakTerms<T>>);                              \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<SampleSurface<T, MomentCells<T>>>);                    \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<AddToSurfaceSums<T, MomentCells<T>, MomentCells<T>>>); \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, SurfaceTerms<T, MomentCells<T>>>)
