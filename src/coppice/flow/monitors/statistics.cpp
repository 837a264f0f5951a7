#include "coppice/flow/monitors/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace coppice::flow {
namespace {

double meanOf(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The root of the mean square distance from the mean.
double deviationOf(std::span<const double> values) {
  const double mean = meanOf(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

/// Where the signal rises through `level + band` after having been below `level - band`, so that ripples don't count.
std::vector<double> rises(std::span<const double> samples, double level, double band) {
  std::vector<double> places;
  bool low = false;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] < level - band) low = true;
    if (!low || samples[i] <= level + band) continue;
    low = false;
    places.push_back(static_cast<double>(i) - (samples[i] - level - band) / (samples[i] - samples[i - 1]));
  }
  return places;
}

/// A measure of each of some consecutive batches.
std::vector<double> byBatch(std::span<const double> samples, std::size_t batches,
                            double (*measure)(std::span<const double>)) {
  std::vector<double> measures;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    const std::size_t first = batch * samples.size() / batches;
    measures.push_back(measure(samples.subspan(first, (batch + 1) * samples.size() / batches - first)));
  }
  return measures;
}

/// The root of the mean square distance from the straight line that fits best.
double scatterOf(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = meanOf(values);
  double moment = 0;
  double offset = (1 - count) / 2;
  for (const double value : values) moment += offset++ * (value - mean);
  const double explained = 12 * std::pow(moment / count, 2) / (count * count - 1);
  return std::sqrt(std::max(0.0, std::pow(deviationOf(values), 2) - explained));
}

constexpr std::size_t usualBatches = 10;

}  // namespace

double driftError(std::span<const double> samples) {
  if (samples.size() < usualBatches) return 0;
  // A line must explain three quarters of the batches' variance, as it does by chance once in a thousand times. An
  // oscillation may beat with one length of batch, but not with two.
  for (const std::size_t batches : {usualBatches, std::size_t{7}}) {
    const std::vector<double> means = byBatch(samples, batches, meanOf);
    if (2 * scatterOf(means) >= deviationOf(means)) return 0;
  }
  // Aitken's extrapolation. A drift that hardly slows is taken to go on for three more such spans.
  const std::vector<double> thirds = byBatch(samples, 3, meanOf);
  const double first = thirds[1] - thirds[0];
  const double second = thirds[2] - thirds[1];
  constexpr double slowest = 0.9;
  const double ratio = first == 0 ? slowest : std::clamp(second / first, 0.0, slowest);
  return std::abs(thirds[2] + second * ratio / (1 - ratio) - meanOf(samples));
}

bool swingsGrow(std::span<const double> samples, double noise) {
  const auto grows = [noise](std::span<const double> part) {
    constexpr std::size_t fewestSamples = 40;
    if (part.size() < fewestSamples) return false;
    const std::vector<double> swings = byBatch(part, 4, scatterOf);
    return std::ranges::is_sorted(swings) && swings.back() > std::max(noise, 3 * swings.front());
  };
  return grows(samples) || grows(samples.last(samples.size() / 2));
}

Statistics statisticsOf(std::span<const double> samples) {
  const std::size_t batches = std::min(usualBatches, samples.size());
  const std::vector<double> means = byBatch(samples, batches, meanOf);
  const auto [min, max] = std::ranges::minmax(samples);
  return {std::clamp(meanOf(samples), min, max), min, max,
          batches > 1 && min < max ? deviationOf(means) / std::sqrt(batches - 1) : 0};
}

std::optional<double> oscillationPeriod(std::span<const double> samples, double noise) {
  constexpr double largestJitter = 0.2;
  constexpr double fewestSamplesInPeriod = 6;
  const double deviation = deviationOf(samples);
  const std::vector<double> starts = rises(samples, meanOf(samples), deviation / 2);
  if (deviation * std::numbers::sqrt2 <= noise || starts.size() < 3) return std::nullopt;
  const std::size_t half = samples.size() / 2;
  if (deviationOf(samples.last(half)) < deviationOf(samples.first(half)) / 2) return std::nullopt;

  std::vector<double> periods;
  for (std::size_t i = 1; i < starts.size(); ++i) periods.push_back(starts[i] - starts[i - 1]);
  const double period = meanOf(periods);
  if (period < fewestSamplesInPeriod || deviationOf(periods) > largestJitter * period) return std::nullopt;
  return period;
}

}  // namespace coppice::flow
