#pragma once

#include <functional>

#include "coppice/forest/detail/rims.hpp"
#include "coppice/lbm/couplings/scalars/scalar_level.hpp"
#include "coppice/lbm/couplings/scalars/transfer_kernels.hpp"

namespace coppice::lbm::detail {

/// Sets some cells of a scalar from those of the next coarser or finer level. Collective.
template <class T>
class ScalarTransfer {
 public:
  /// `cellsOf` gives those of a block of level `to`.
  ScalarTransfer(const Forest& whole, Device device, int from, int to,
                 const std::function<Boxes(const BlockId&)>& cellsOf);

  void run(ScalarLevel<T>& from, ScalarLevel<T>& to);
  std::size_t bytes() const { return fetch_.bytes() + boxes_.bytes(); }

 private:
  bool prolongs_;
  BoxFetch fetch_;
  Buffer<TransferredBox> boxes_;
};

}  // namespace coppice::lbm::detail
