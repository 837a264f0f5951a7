#pragma once

#include <functional>

#include "coppice/comm/communicator.hpp"

namespace coppice::detail {

/// Runs `work`, which must not communicate. If it throws on any rank, all ranks throw an `Error` with the message of
/// the first such rank, so that none is left waiting. Collective.
void failTogether(const Communicator& communicator, const std::function<void()>& work);

/// The same for work that only rank 0 does.
inline void onFirstRank(const Communicator& communicator, const std::function<void()>& work) {
  failTogether(communicator, [&] {
    if (communicator.rank() == 0) work();
  });
}

}  // namespace coppice::detail
