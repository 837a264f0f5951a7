#include "coppice/comm/detail/fail_together.hpp"

#include <algorithm>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "coppice/core/error.hpp"

namespace coppice::detail {

void failTogether(const Communicator& communicator, const std::function<void()>& work) {
  std::string message;
  int failed = communicator.size();
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
    failed = communicator.rank();
  }
  const int first = communicator.allReduce(failed, [](int a, int b) { return std::min(a, b); });
  if (first == communicator.size()) return;

  if (communicator.rank() != first) message.clear();
  std::vector<char> shared = communicator.gather(std::span<const char>(message));
  communicator.broadcast(shared);
  throw Error(std::string(shared.begin(), shared.end()));
}

}  // namespace coppice::detail
