#pragma once

#include <optional>
#include <span>

// Of a signal sampled at equal intervals.
namespace coppice::flow {

struct Statistics {
  double mean = 0;
  double min = 0;
  double max = 0;
  /// The standard error of the mean, from the means of ten consecutive batches, as neighbouring samples are correlated.
  double uncertainty = 0;
};

/// Needs one sample at least.
Statistics statisticsOf(std::span<const double> samples);

/// How far the mean lies from the value that a drifting signal is heading for. 0 for one with no clear drift.
double driftError(std::span<const double> samples);

/// Whether the signal's swings keep growing, to above `noise`.
bool swingsGrow(std::span<const double> samples, double noise);

/// The period, in samples, of a signal that clearly oscillates: at least two whole and regular periods that do not die
/// away, with an amplitude above `noise`.
std::optional<double> oscillationPeriod(std::span<const double> samples, double noise);

}  // namespace coppice::flow
