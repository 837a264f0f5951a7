#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

#include "coppice/app/scenario/setting.hpp"

namespace coppice::detail {

inline constexpr std::int64_t maxSteps = 1'000'000'000'000;

/// The steps at which something is due, besides the last one. It has no state, so it is the same wherever a run starts.
class Schedule {
 public:
  /// Never.
  Schedule() = default;
  /// At `first`, and then at the step nearest to each whole number of periods after it.
  static Schedule every(double periodSteps, std::int64_t first = 0) {
    Schedule schedule;
    schedule.period_ = std::max(periodSteps, 1.0);
    schedule.first_ = first;
    return schedule;
  }

  bool isDue(std::int64_t step) const {
    if (period_ == 0 || step < first_) return false;
    const auto elapsed = static_cast<double>(step - first_);
    return std::floor((elapsed + 0.5) / period_) > std::floor((elapsed - 0.5) / period_);
  }

 private:
  double period_ = 0;
  std::int64_t first_ = 0;
};

/// From a table's `every` (seconds) or `every_steps`.
Schedule readSchedule(const Setting& table, double timeStep);

/// The steps that it takes to reach a time.
double stepsUntil(double time, double timeStep);

/// From the `time_step` of [run]. The default is a little below `largestStable`, if that is finite, is at most
/// `accurate` of the run's duration, and divides the run's `time`.
double readTimeStep(const Setting& run, double largestStable, const std::function<double(double duration)>& accurate);

/// From the `time` or `steps` of [run].
std::int64_t readStepCount(const Setting& run, double timeStep);

}  // namespace coppice::detail
