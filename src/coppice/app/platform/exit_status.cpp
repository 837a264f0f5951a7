#include "coppice/app/platform/exit_status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <string>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/comm/mpi_session.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/log.hpp"
#include "coppice/io/checkpoint/checkpoint_writer.hpp"

namespace coppice::detail {
namespace {

constexpr int otherFailure = 1;
constexpr int badInput = 2;
constexpr int diverged = 3;

struct Outcome {
  int status = 0;
  std::string message;
};

Outcome attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const InputError& error) {
    return {badInput, error.what()};
  } catch (const MemoryError& error) {
    return {badInput, error.what()};
  } catch (const DivergenceError& error) {
    return {diverged, error.what()};
  } catch (const std::bad_alloc&) {
    return {otherFailure, "out of memory"};
  } catch (const std::exception& error) {
    return {otherFailure, error.what()};
  } catch (...) {
    return {otherFailure, "an exception of unknown type"};
  }
}

/// How long a failed rank waits for the others. Higher ranks wait longer, so that the lowest speaks for all.
double patienceSeconds(int rank) { return 3 + 2 * std::log2(1 + rank); }

}  // namespace

int runProgram(const std::function<void(const Communicator&)>& program) {
  prepareCheckpoints();
  const MpiSession mpi;
  const Communicator world = Communicator::world();
  // A message space of its own, as other ranks may still be inside a collective of the program's.
  const Communicator ending = Communicator::world();
  const Outcome outcome = attempt([&] { program(world); });

  const int rank = ending.rank();
  const bool failed = outcome.status != 0;
  if (!ending.allArriveWithin(failed ? patienceSeconds(rank) : std::numeric_limits<double>::infinity())) {
    Log().error(fmt::format("{} (on rank {})", outcome.message, rank));
    ending.abort(outcome.status);
  }
  const int speaker = ending.allReduce(failed ? rank : ending.size(), [](int a, int b) { return std::min(a, b); });
  if (rank == speaker) Log().error(outcome.message);
  return ending.allReduce(rank == speaker ? outcome.status : 0, std::plus{});
}

void setUpOnFirstRank(const Communicator& communicator, const std::function<void()>& work) {
  try {
    onFirstRank(communicator, work);
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

}  // namespace coppice::detail
