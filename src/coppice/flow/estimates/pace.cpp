#include "coppice/flow/estimates/pace.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/inlets.hpp"

namespace coppice::flow {
namespace {

using Signal = std::function<double(double time)>;

double meanDistance(std::span<const double> samples, double level) {
  double sum = 0;
  for (const double sample : samples) sum += std::abs(sample - level);
  return sum / static_cast<double>(samples.size());
}

double scaleOfSignal(const Signal& signal, double background, double duration, int zooms) {
  constexpr int count = 4096;
  std::vector<double> times = sampleTimes(0, duration, count);
  std::ranges::sort(times);
  std::vector<double> samples;
  for (const double time : times) {
    if (const double value = signal(time); std::isfinite(value)) samples.push_back(value);
  }
  const double scale = timeScaleOf(samples, background);
  // So few samples in a period hide some of its swings.
  const double seconds = scale * duration / count;
  return scale < 2 && zooms > 0 ? std::min(seconds, scaleOfSignal(signal, background, duration / 16, zooms - 1))
                                : seconds;
}

}  // namespace

double timeScaleOf(std::span<const double> samples, double background) {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (samples.empty()) return never;
  const auto count = static_cast<double>(samples.size());
  const auto [least, most] = std::ranges::minmax(samples);
  // The level follows the signal with some play, so that the noise of a measured curve does not count.
  const double play = 0.02 * std::max({-least, most, background});
  double level = samples.front();
  double rise = 0;
  double fall = 0;
  for (const double sample : samples) {
    const double next = std::clamp(level, sample - play, sample + play);
    (next > level ? rise : fall) += std::abs(next - level);
    level = next;
  }
  if (rise + fall == 0) return never;
  // A change that lasts matters as its lag does to the means of the whole run. A swing matters to itself.
  const double ofRun = count * std::max(0.01, std::max(meanDistance(samples, 0), background) / (rise + fall));
  if (std::min(rise, fall) == 0) return ofRun;
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const double swings = 2 * std::min(rise, fall);
  return std::min(ofRun, count * meanDistance(samples, sorted[sorted.size() / 2]) / swings);
}

double driveTimeScale(const FlowSetup& setup, double duration) {
  double shortest = std::numeric_limits<double>::infinity();
  if (duration == 0) return shortest;
  const auto include = [&](const Signal& signal, double background) {
    shortest = std::min(shortest, scaleOfSignal(signal, background, duration, 2));
  };
  const std::vector<Inlet> inlets = inletsOf(setup);
  double steadiest = 0;
  for (const Inlet& inlet : inlets) {
    steadiest = std::max(steadiest, std::abs(sample(inlet.flow, inlet.points, 0, duration).mean));
  }
  for (const Inlet& inlet : inlets) {
    if (inlet.flow.variesInTime()) include([&](double time) { return inlet.flow({}, time); }, steadiest);
  }
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    const Formula<Point>& acceleration = setup.problem.zones[index].acceleration;
    const std::vector<Point>& points = setup.zones[index].points;
    for (int axis = 0; axis < setup.domain.dimensions && acceleration.variesInTime(); ++axis) {
      const double whole =
          sample(speed(acceleration), std::span(points).subspan(points.size() / 3, 1), 0, duration).mean;
      include([&](double time) { return acceleration(points[points.size() / 3], time)[axis]; }, whole);
    }
  }
  const auto varies = [](const Boundary& boundary) { return boundary.pressure.value_or(0.0).variesInTime(); };
  if (std::ranges::none_of(boundariesOf(setup), varies)) return shortest;
  for (const Signal& pressure : drivingPressures(setup)) include(pressure, 0);
  return shortest;
}

}  // namespace coppice::flow
