#include "coppice/lbm/moments/row_kernel.hpp"

namespace coppice::lbm::detail {

template RowRunner<float> rowRunner<FixedCodec, vectorBytes>();
template RowRunner<float> rowRunner<PlainCodec<float>, vectorBytes>();
template RowRunner<double> rowRunner<PlainCodec<double>, vectorBytes>();

}  // namespace coppice::lbm::detail
