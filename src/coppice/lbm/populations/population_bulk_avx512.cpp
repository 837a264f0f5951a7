#include "coppice/lbm/populations/wide_population_vectors.hpp"

namespace coppice::lbm::detail {

COPPICE_INSTANTIATE_WIDE_STEPS(D2Q9, FixedPopulations);
COPPICE_INSTANTIATE_WIDE_STEPS(D2Q9, PlainPopulations<float>);
COPPICE_INSTANTIATE_WIDE_STEPS(D2Q9, PlainPopulations<double>);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q19, FixedPopulations);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q19, PlainPopulations<float>);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q19, PlainPopulations<double>);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q27, FixedPopulations);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q27, PlainPopulations<float>);
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q27, PlainPopulations<double>);

}  // namespace coppice::lbm::detail
