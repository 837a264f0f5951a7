#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/populations/population_wall_kernels.hpp"
#include "coppice/lbm/walls/front_kernel.hpp"
#include "coppice/lbm/walls/wall_observers.hpp"
#include "coppice/reduce/detail/sums.hpp"

using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_WALL_KERNELS(T)                                                             \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<NoteOutgoing<T>>);                                              \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<DriveFronts<T, PopulationCells<T>>>);                           \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ReturnPopulations<T>>);                                         \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<SampleSurface<T, PopulationStates<T>>>);                        \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, FrontTerms<T, PopulationCells<T>>>);                  \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<AddToSurfaceSums<T, PopulationStates<T>, PopulationCells<T>>>); \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, SurfaceTerms<T, PopulationCells<T>>>)

COPPICE_INSTANTIATE_WALL_KERNELS(float);
COPPICE_INSTANTIATE_WALL_KERNELS(double);
