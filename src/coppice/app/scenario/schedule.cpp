#include "coppice/app/scenario/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace coppice::detail {

Schedule readSchedule(const Setting& table, double timeStep) {
  const std::optional<Setting> key = table.atMostOneOf({"every", "every_steps"});
  if (!key) return {};
  return Schedule::every(key->key() == "every" ? key->positive() / timeStep
                                               : static_cast<double>(key->integer(1, maxSteps)));
}

double stepsUntil(double time, double timeStep) {
  constexpr double roundOff = 1e-13;
  return std::ceil(time / timeStep * (1 - roundOff));
}

double readTimeStep(const Setting& run, double largestStable, const std::function<double(double duration)>& accurate) {
  // At the limit itself, the shortest waves are not damped at all.
  const double safe = 0.9 * largestStable;
  const Setting key = run["time_step"];
  if (!key.exists() && std::isfinite(safe)) {
    const std::optional<Setting> length = run.atMostOneOf({"time", "steps"});
    const double time = length && length->key() == "time" ? length->nonNegative() : 0;
    // A run of more steps must take the same ones.
    constexpr double usualSteps = 1000;
    const double step = std::min(safe, accurate(time > 0 ? time : usualSteps * safe));
    key.orElse(time > 0 ? time / stepsUntil(time, step) : step);
  }
  if (key.positive() > largestStable) {
    key.refuse(fmt::format("= {} is unstable: the limit is {:.6g} s on this grid, and {:.3g} would be stable",
                           key.shown(), largestStable, safe));
  }
  return key.positive();
}

std::int64_t readStepCount(const Setting& run, double timeStep) {
  const Setting length = run.oneOf({"time", "steps"});
  if (length.key() == "steps") return length.integer(0, maxSteps);
  const double steps = stepsUntil(length.nonNegative(), timeStep);
  if (steps > maxSteps) {
    length.refuse(fmt::format("takes {:.3g} steps of {:.3g} s, and the limit is {}", steps, timeStep, maxSteps));
  }
  return std::llround(steps);
}

}  // namespace coppice::detail
