#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/domain.hpp"

// Those that require throw the same InputError on all ranks, which says what would fit. Collective.
namespace coppice::detail {

/// In bytes, on one node or GPU.
struct MemoryDemand {
  double needed = 0;
  double free = 0;

  double share() const { return needed / free; }
};

/// That of the node or GPU that would be fullest if this rank allocated `bytes`. The same on all ranks.
MemoryDemand largestDemand(const Invocation& invocation, double bytes);

/// For a grid that is not laid out yet: it takes no time, whatever the size.
void requireGridFits(const Invocation& invocation, const Domain& domain, double bytesPerCell);

/// For what this rank allocates in the whole run.
void requireBytesFit(const Invocation& invocation, const Domain& domain, double bytes);

}  // namespace coppice::detail
