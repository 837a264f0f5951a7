#include "coppice/io/paraview/background_jobs.hpp"

#include <utility>

namespace coppice::detail {
namespace {

/// A job waits on a thread of its own.
constexpr std::size_t maxJobs = 64;

}  // namespace

BackgroundJobs::~BackgroundJobs() {
  if (!jobs_.empty()) jobs_.back().done.wait();
}

std::shared_future<void> BackgroundJobs::add(std::size_t bytes, const std::function<std::function<void()>()>& prepare) {
  while (!jobs_.empty() && (bytes_ + bytes > maxBytes_ || jobs_.size() >= maxJobs)) {
    jobs_.front().done.wait();
    bytes_ -= jobs_.front().bytes;
    jobs_.pop_front();
  }
  auto run = [job = prepare(), previous = jobs_.empty() ? std::shared_future<void>() : jobs_.back().done]() mutable {
    // The future keeps this closure alive, so the closure lets go of what it holds.
    if (previous.valid()) std::exchange(previous, {}).wait();
    std::exchange(job, {})();
  };
  jobs_.push_back({std::async(std::launch::async, std::move(run)), bytes});
  bytes_ += bytes;
  return jobs_.back().done;
}

}  // namespace coppice::detail
