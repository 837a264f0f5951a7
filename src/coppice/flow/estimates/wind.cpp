#include "coppice/flow/estimates/wind.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

Formula<double> speedAlong(const Formula<Point>& velocity, const Point& direction, double limit) {
  const auto along = [=](const Point& at, double time) {
    const double value = dot(velocity(at, time), direction);
    return value <= limit ? value : 0;
  };
  return {along, dependenceOf(velocity)};
}

/// The speed above which part of a stream is a jet. No profile in a duct peaks so far above its mass-weighted mean.
double jetSpeed(const Formula<Point>& velocity, const Point& direction, std::span<const Point> points, double until) {
  constexpr double largestPeak = 1.7;
  double fastest = 0;
  for (const double time : sampleTimes(0, velocity.variesInTime() ? until : 0)) {
    double mass = 0;
    double momentum = 0;
    for (const Point& point : points) {
      const double value = std::max(0.0, dot(velocity(point, time), direction));
      mass += value;
      momentum += value * value;
    }
    if (mass > 0) fastest = std::max(fastest, momentum / mass);
  }
  return largestPeak * fastest;
}

/// A component across the inlet that comes and goes is a gust, or a push that starts the shedding.
Point lastingDirection(const Inlet& inlet, double duration) {
  const Range flow = sample(inlet.flow, inlet.points, 0, duration);
  const Point ahead = flow.most >= -flow.least / 2 ? inlet.inward : -1.0 * inlet.inward;
  if (!inlet.face) return ahead;
  Point direction = ahead;
  for (int axis = 0; axis < 3; ++axis) {
    if (ahead[axis] != 0) continue;
    const auto slope = [&](const Point& /*at*/, double time) {
      const Point mean = meanOver(inlet.points, inlet.velocity, time);
      return mean[axis] / dot(mean, ahead);
    };
    const Formula<double> ofTime(slope, {.space = false, .time = inlet.velocity.variesInTime()});
    const Range slopes = sample(ofTime, inlet.points, duration / 2, duration);
    if (slopes.least * slopes.most > 0) direction[axis] = slopes.mean;
  }
  return directionOf(direction);
}

std::optional<Wind> windOfInlets(const FlowSetup& setup, double duration) {
  const std::vector<Inlet> inlets = inletsOf(setup);
  const auto strength = [&](const Inlet& inlet) {
    // Of an inlet and an outlet that pass the same flow, the inlet.
    const Range flow = sample(inlet.flow, inlet.points, 0, duration);
    return std::max(flow.most, -flow.least / 2);
  };
  const auto chief = std::ranges::max_element(inlets, {}, strength);
  if (chief == inlets.end() || strength(*chief) == 0) return std::nullopt;
  const Point direction = lastingDirection(*chief, duration);
  const Formula<double> stream =
      speedAlong(chief->velocity, direction, jetSpeed(chief->velocity, direction, chief->points, duration));
  const detail::Domain& domain = setup.domain;
  const Range speeds = chief->face ? sample(stream, faceRegion(domain, *chief->face), domain, 0, duration)
                                   : sample(stream, chief->points, 0, duration);
  return Wind{direction, speeds.most};
}

std::optional<Wind> windOfInitialFlow(const FlowSetup& setup) {
  const detail::Domain& domain = setup.domain;
  const Formula<Point>& velocity = setup.problem.initialVelocity;
  const std::vector<Point> points = pointsIn(domain.grid.bounds(), domain);
  const Point mean = meanOver(points, velocity, 0);
  // Vortices alone are no stream.
  if (!(magnitude(mean) > sample(speed(velocity), points, 0, 0).mean / 2)) return std::nullopt;
  const Point direction = directionOf(mean);
  const Formula<double> stream = speedAlong(velocity, direction, jetSpeed(velocity, direction, points, 0));
  return Wind{direction, sample(stream, domain.grid.bounds(), domain, 0, 0).most};
}

}  // namespace

Wind findWind(const FlowSetup& setup, double duration) {
  if (const std::optional<Wind> wind = windOfInlets(setup, duration)) return *wind;
  if (const std::optional<Wind> wind = windOfInitialFlow(setup)) return *wind;
  Point gradient = drivingGradient(setup.problem, setup.domain, duration);
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    // A field that only stirs the fluid is no stream.
    const Push push = pushOf(setup, index, duration);
    if (magnitude(push.mean) > magnitude(push.peak) / 10)
      gradient += setup.problem.density * setup.zones[index].volume / product(setup.domain.size()) * push.mean;
  }
  return magnitude(gradient) > 0 ? Wind{.direction = directionOf(gradient)} : Wind{};
}

}  // namespace coppice::flow
