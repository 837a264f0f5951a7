#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <future>

namespace coppice::detail {

/// Runs jobs one after another while the caller goes on, and bounds the memory that they hold.
/// The destructor waits for them.
class BackgroundJobs {
 public:
  explicit BackgroundJobs(std::size_t maxBytes) : maxBytes_(maxBytes) {}
  ~BackgroundJobs();
  BackgroundJobs(const BackgroundJobs&) = delete;
  BackgroundJobs& operator=(const BackgroundJobs&) = delete;

  /// Waits until `bytes` more fit, or until no job is left. Then calls `prepare` on this thread, and queues the job
  /// that it returns. The future holds what the job throws, and is ready once the job has given back its memory.
  std::shared_future<void> add(std::size_t bytes, const std::function<std::function<void()>()>& prepare);

 private:
  struct Job {
    std::shared_future<void> done;
    std::size_t bytes;
  };

  std::size_t maxBytes_;
  std::size_t bytes_ = 0;
  std::deque<Job> jobs_;
};

}  // namespace coppice::detail
