#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/couplings/average_kernels.hpp"
#include "coppice/lbm/couplings/heat_kernels.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/sweep/for_each_cell.hpp"

using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_HEAT_KERNELS(T)                              \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AddSample<T>>);                  \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AdvanceHeat<T, 2>>);             \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AdvanceHeat<T, 3>>);             \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<FindEddyDiffusivity<T>>);        \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<StartHeat<T>>);                  \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<WatchHeat<T>>);                  \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<AdvanceLinkedHeat<T>>);          \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<CellTiles, HeatContentTerms<T>>); \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, ConductionTerms<T>>)

COPPICE_INSTANTIATE_KERNEL(CellKernel<ReweighSums>);
COPPICE_INSTANTIATE_HEAT_KERNELS(float);
COPPICE_INSTANTIATE_HEAT_KERNELS(double);
