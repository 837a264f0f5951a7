#include "coppice/flow/estimates/settling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace coppice::flow {
namespace {

double paceOf(const Change& change) { return change.size / (change.until - change.from); }

double middleOfWindow(const Change& change) { return (change.from + change.until) / 2; }

double decayRate(const Change& earlier, const Change& later) {
  if (later.size == 0) return std::numeric_limits<double>::infinity();
  return std::log(paceOf(earlier) / paceOf(later)) / (middleOfWindow(later) - middleOfWindow(earlier));
}

double longestMove(std::span<const double> samples) {
  double longest = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) longest = std::max(longest, std::abs(samples[i] - samples[i - 1]));
  return longest;
}

}  // namespace

double changeToCome(std::span<const Change> changes, double settlingSteps, double noise) {
  constexpr std::size_t judged = 4;
  const auto isFinite = [](const Change& change) { return std::isfinite(change.size); };
  if (changes.size() < judged || !std::ranges::all_of(changes.last(judged), isFinite)) {
    return std::numeric_limits<double>::infinity();
  }
  changes = changes.last(judged);
  const Change& last = changes.back();
  double rate = 1 / settlingSteps;
  if (std::max(changes[2].size, last.size) > noise) {
    // A slow mode shows first in the latest ratio. Changes that do not decay are taken to last for ten such runs.
    const double seen =
        std::min({decayRate(changes[2], last), decayRate(changes[1], last), decayRate(changes[0], changes[2])});
    rate = std::min(rate, std::max(seen, 0.1 / last.until));
  }
  // One window alone may span just a period of an oscillation.
  double left = 0;
  for (const Change& change : changes.last(2)) {
    const double afterIt = change.size / std::expm1(rate * (change.until - change.from));
    left = std::max(left, afterIt * std::exp(-rate * (last.until - change.until)));
  }
  return left;
}

bool gathersPace(std::span<const double> samples, double noise) {
  const std::size_t half = std::min(samples.size(), samples.size() / 2 + 1);
  return longestMove(samples.last(half)) > std::max(noise, 1.5 * longestMove(samples.first(half)));
}

}  // namespace coppice::flow
