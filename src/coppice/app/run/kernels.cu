#include "coppice/app/run/moment_terms.hpp"
#include "coppice/device/detail/launch.cuh"
#include "coppice/reduce/detail/sums.hpp"

COPPICE_INSTANTIATE_KERNEL(coppice::detail::SumKernel<coppice::detail::CellTiles, coppice::detail::MomentTerms<float>>);
COPPICE_INSTANTIATE_KERNEL(
    coppice::detail::SumKernel<coppice::detail::CellTiles, coppice::detail::MomentTerms<double>>);
