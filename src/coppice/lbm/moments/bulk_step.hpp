#pragma once

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/moments/flow_view.hpp"

namespace coppice::lbm::detail {

/// A box of one block that one GPU tile or CPU thread marches through along z.
struct Patch {
  int slot = 0;
  Vector3<int> first;
  Vector3<int> end;
};

/// One collision and streaming of every cell, as if there were no solids.
template <class T>
struct BulkStep {
  FlowView<T> flow;
  MomentField<T> next;
  Watch watch;
};

}  // namespace coppice::lbm::detail
