#pragma once

#include <functional>

#include "coppice/comm/communicator.hpp"

namespace coppice::detail {

/// Starts MPI, runs `program` on all ranks, and returns the exit status, which is the same on all of them:
/// 0, or 2 for an InputError or MemoryError, 3 for a DivergenceError, and 1 for anything else. One rank prints the
/// message. If some ranks fail while others go on, all are ended after a few seconds.
int runProgram(const std::function<void(const Communicator& world)>& program);

/// Runs `work` on rank 0. If it throws, all ranks throw an InputError with its message. Collective.
void setUpOnFirstRank(const Communicator& communicator, const std::function<void()>& work);

}  // namespace coppice::detail
