#include "coppice/lbm/moments/row_kernel.hpp"

namespace coppice::lbm::detail {

template RowRunner<float> rowRunner<FixedCodec, wideVectorBytes>();
template RowRunner<float> rowRunner<PlainCodec<float>, wideVectorBytes>();
template RowRunner<double> rowRunner<PlainCodec<double>, wideVectorBytes>();

}  // namespace coppice::lbm::detail
