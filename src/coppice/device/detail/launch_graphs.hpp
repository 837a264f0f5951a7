#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "coppice/device/device.hpp"

namespace coppice::detail {

/// Sends the kernels of a repeated piece of work to a GPU as CUDA graphs, which costs the host less than a launch for
/// each. The work runs on the host every time, so it may change freely: a graph is made for each sequence of kernels
/// that it shows, and only the arguments that differ from the last time are set anew.
class LaunchGraphs {
 public:
  struct Launch {
    const void* function;
    unsigned tiles;
    unsigned threads;
    unsigned sharedBytes;
    std::span<const std::byte> argument;
  };

  explicit LaunchGraphs(Device device);
  ~LaunchGraphs();
  LaunchGraphs(const LaunchGraphs&) = delete;
  LaunchGraphs& operator=(const LaunchGraphs&) = delete;

  /// Each `turn` has graphs of its own, for work that alternates between buffers. On a CPU it only calls `work`.
  void run(int turn, const std::function<void()>& work);

  /// Calls `work`, of whose kernels none may write what another one reads or writes. In a graph they run side by side.
  static void together(const std::function<void()>& work);

  /// Holds a launch back, if this thread is within `run`.
  static bool holdBack(const Launch& launch);
  /// Sends off what this thread holds back. All other calls into CUDA that need an order do this first. `run` throws a
  /// failure when it ends.
  static void flush() noexcept;

 private:
  class Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace coppice::detail
