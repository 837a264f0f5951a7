#include "coppice/app/platform/stop_signals.hpp"

#include <atomic>

namespace coppice::detail {
namespace {

// A handler can reach nothing else.
std::atomic<int> lastSignal = 0;

void catchSignal(int number, unsigned flags, struct sigaction* earlier) {
  struct sigaction action{};
  action.sa_handler = [](int received) { lastSignal = received; };
  action.sa_flags = static_cast<int>(flags | SA_RESTART);
  sigaction(number, &action, earlier);
}

}  // namespace

void StopSignals::prepareProgram() {
  catchSignal(SIGUSR1, 0, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

const char* StopSignals::received() {
  const int number = lastSignal;
  if (number == 0) return nullptr;
  return number == SIGUSR1 ? "SIGUSR1" : (number == SIGINT ? "SIGINT" : "SIGTERM");
}

StopSignals::StopSignals() {
  catchSignal(SIGUSR1, 0, nullptr);  // Again, as libraries that MPI loads may have taken it.
  // A rank may get SIGTERM twice, from the batch system and from its launcher.
  catchSignal(SIGTERM, 0, &earlierTerminate_);
  catchSignal(SIGINT, SA_RESETHAND, &earlierInterrupt_);
}

StopSignals::~StopSignals() {
  sigaction(SIGTERM, &earlierTerminate_, nullptr);
  sigaction(SIGINT, &earlierInterrupt_, nullptr);
}

}  // namespace coppice::detail
