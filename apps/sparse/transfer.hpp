#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/sparse/transfer_function.hpp"

namespace coppice::coding {

/// From `coding.lambda` or `coding.transfer`.
sparse::TransferFunction readTransfer(const detail::Setting& key);

/// The soft threshold at the same place, on as many sides.
sparse::TransferFunction softened(const sparse::TransferFunction& transfer);

}  // namespace coppice::coding
