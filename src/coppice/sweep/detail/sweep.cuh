#pragma once

#include "coppice/device/detail/launch.cuh"
#include "coppice/sweep/sweep.hpp"

/// Builds the GPU code of a sweep, given its kernel, std::tuple<Inputs...> and std::tuple<Outputs...>.
#define COPPICE_INSTANTIATE_SWEEP(...)                                                                       \
  COPPICE_INSTANTIATE_KERNEL(coppice::detail::CheckedSweepKernel<coppice::detail::CellUpdate<__VA_ARGS__>>); \
  COPPICE_INSTANTIATE_KERNEL(coppice::detail::SweepKernel<coppice::detail::CellUpdate<__VA_ARGS__>, false>); \
  COPPICE_INSTANTIATE_KERNEL(coppice::detail::SweepKernel<coppice::detail::CellUpdate<__VA_ARGS__>, true>)
