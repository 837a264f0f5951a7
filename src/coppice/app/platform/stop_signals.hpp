#pragma once

#include <csignal>

namespace coppice::detail {

/// While it lives, SIGTERM and SIGINT only ask the run to stop. A second SIGINT ends the process.
class StopSignals {
 public:
  /// For the program's whole life: SIGUSR1 asks too, and a limit on a file's size gives an error and not a signal.
  static void prepareProgram();
  /// The name of the last signal that has asked, or null.
  static const char* received();

  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

 private:
  struct sigaction earlierTerminate_{};
  struct sigaction earlierInterrupt_{};
};

}  // namespace coppice::detail
