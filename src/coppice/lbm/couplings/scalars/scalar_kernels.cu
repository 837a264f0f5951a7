#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/couplings/scalars/conductor_kernels.hpp"
#include "coppice/lbm/couplings/scalars/observer_kernels.hpp"
#include "coppice/lbm/couplings/scalars/source_kernels.hpp"
#include "coppice/lbm/couplings/scalars/transfer_kernels.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_SCALAR_KERNELS(T)                                       \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AdvanceScalar<T, 2>>);                      \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<AdvanceScalar<T, 3>>);                      \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<FindEddyDiffusivity<T>>);                   \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<StartScalar<T>>);                           \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<WatchScalar<T>>);                           \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<StartSources<T>>);                          \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<ChangeContent<T>>);                         \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<ExportScalar<T, float>>);                   \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<ExportScalar<T, double>>);                  \
  COPPICE_INSTANTIATE_KERNEL(CellKernel<RaiseScores<ScalarGradientScore<T>>>);      \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<AdvanceLinkedScalar<T>>);                   \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<TellFinerCells<T>>);                        \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<FillCoarseGhosts<T>>);                      \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<AddSource<T>>);                             \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<CopyNodes<T>>);                             \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<FetchPiece, FetchCells<T, FetchScalar<T>>>); \
  COPPICE_INSTANTIATE_KERNEL(BoxKernel<TransferredBox, TransferScalar<T>>);         \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<CellTiles, ContentTerms<T>>);                \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<CellTiles, RangeTerms<T>, Largest>);         \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, ConductionTerms<T>>)

COPPICE_INSTANTIATE_SCALAR_KERNELS(float);
COPPICE_INSTANTIATE_SCALAR_KERNELS(double);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<PackNodes>);
COPPICE_INSTANTIATE_KERNEL(ItemKernel<ConductionStage>);
COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, NodeReadingTerms>);
