#pragma once

#include "coppice/device/detail/launch.cuh"
#include "coppice/lbm/populations/own_link_kernels.hpp"
#include "coppice/lbm/populations/population_border_kernels.hpp"
#include "coppice/lbm/populations/relaxation.hpp"
#include "coppice/reduce/detail/sums.hpp"

using namespace coppice::lbm;
using namespace coppice::lbm::detail;

#define COPPICE_INSTANTIATE_POPULATION_STEP(Set, Codec, From)                                               \
  COPPICE_INSTANTIATE_KERNEL(PopulationKernel<Set, Codec, Relaxation<Set, Codec::Number>, StepFrom::From>); \
  COPPICE_INSTANTIATE_KERNEL(PopulationKernel<Set, Codec, VaryingRelaxation<Set, Codec::Number>, StepFrom::From>)

#define COPPICE_INSTANTIATE_POPULATION_STEPS(Codec, From)  \
  COPPICE_INSTANTIATE_POPULATION_STEP(D2Q9, Codec, From);  \
  COPPICE_INSTANTIATE_POPULATION_STEP(D3Q19, Codec, From); \
  COPPICE_INSTANTIATE_POPULATION_STEP(D3Q27, Codec, From)

#define COPPICE_INSTANTIATE_POPULATION_BULK(Codec)              \
  COPPICE_INSTANTIATE_POPULATION_STEPS(Codec, home);            \
  COPPICE_INSTANTIATE_POPULATION_STEPS(Codec, swappedAllCells); \
  COPPICE_INSTANTIATE_POPULATION_STEPS(Codec, swappedFluidCells)

#define COPPICE_INSTANTIATE_POPULATION_KERNELS(T)                \
  COPPICE_INSTANTIATE_POPULATION_BULK(PlainPopulations<T>);      \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<FindImageDensities<T>>); \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<StartRoutes<T>>);        \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<EndRoutes<T>>);          \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<PushCells<T>>);          \
  COPPICE_INSTANTIATE_KERNEL(ItemKernel<ApplyOwnLinks<T>>);      \
  COPPICE_INSTANTIATE_KERNEL(SumKernel<ItemTiles, OwnLinkLoads<T>>)
