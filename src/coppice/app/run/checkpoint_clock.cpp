#include "coppice/app/run/checkpoint_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "coppice/app/platform/stop_signals.hpp"

namespace coppice::detail {

CheckpointClock::CheckpointClock(const Invocation& invocation, const CheckpointSettings& settings)
    : invocation_(&invocation),
      everySeconds_(settings.everySeconds),
      wallSeconds_(settings.wallSeconds),
      conferredAt_(invocation.sinceStart.seconds()),
      savedAt_(conferredAt_) {}

bool CheckpointClock::confer(std::int64_t step, const std::function<void()>& save) {
  const double now = invocation_->sinceStart.seconds();
  const double stretch = now - conferredAt_;
  const char* const signal = StopSignals::received();
  // The next stretch of steps and then a checkpoint must still fit the limit.
  std::array mine{signal != nullptr ? 1.0 : 0.0, now + stretch + 2 * secondsToSave_, now - savedAt_, stretch};
  invocation_->world.allReduce(std::span<double>(mine), [](double a, double b) { return std::max(a, b); });
  const auto [signalled, reach, unsaved, longestStretch] = mine;

  const bool isFirst = lastStep_ < 0;
  if (!isFirst) {
    const double stepSeconds = longestStretch / static_cast<double>(std::max<std::int64_t>(step - lastStep_, 1));
    const double fitting = std::min(0.1, everySeconds_) / std::max(stepSeconds, 1e-9);
    stride_ = std::llround(std::clamp(fitting, 1.0, 2.0 * static_cast<double>(stride_)));
  }
  lastStep_ = step;
  nextStep_ = step + stride_;

  // A run makes a step before it heeds its limit, or a job that requeues itself might never end.
  const bool stops = signalled > 0 || (!isFirst && reach >= wallSeconds_);
  if (stops) {
    const char* const cause = signal != nullptr ? signal : "a signal";
    invocation_->log.info(fmt::format("stopping at step {} for {}", step, signalled > 0 ? cause : "run.wall_minutes"));
  }
  if (stops || (!isFirst && unsaved >= everySeconds_)) {
    save();
    savedAt_ = invocation_->sinceStart.seconds();
    secondsToSave_ = savedAt_ - now;
  }
  conferredAt_ = invocation_->sinceStart.seconds();
  return stops;
}

}  // namespace coppice::detail
