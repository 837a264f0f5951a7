#include "coppice/flow/estimates/wind.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

namespace coppice::flow {
namespace {

/// Without the components that round-off has left.
Point unitVector(Point vector) {
  const double size = magnitude(vector);
  for (int axis = 0; axis < 3; ++axis) vector[axis] = std::abs(vector[axis]) > 1e-9 * size ? vector[axis] : 0;
  return vector / magnitude(vector);
}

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
  return unitVector(direction);
}

std::optional<Wind> windOfInlets(const FlowCase& flowCase, double duration) {
  const std::vector<Inlet> inlets = inletsOf(flowCase);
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
  const detail::Domain& domain = flowCase.domain;
  const Range speeds = chief->face ? sample(stream, faceRegion(domain, *chief->face), domain, 0, duration)
                                   : sample(stream, chief->points, 0, duration);
  return Wind{direction, speeds.most};
}

std::optional<Wind> windOfInitialFlow(const FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  const Formula<Point>& velocity = flowCase.problem.initialVelocity;
  const std::vector<Point> points = pointsIn(domain.grid.bounds(), domain);
  const Point mean = meanOver(points, velocity, 0);
  // Vortices alone are no stream.
  if (!(magnitude(mean) > sample(speed(velocity), points, 0, 0).mean / 2)) return std::nullopt;
  const Point direction = unitVector(mean);
  const Formula<double> stream = speedAlong(velocity, direction, jetSpeed(velocity, direction, points, 0));
  return Wind{direction, sample(stream, domain.grid.bounds(), domain, 0, 0).most};
}

/// As a rock does, which the fluid passes through and not around.
bool fillsSection(const BodyReference& body, const FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  const BoundingBox box = domain.grid.bounds();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double gap = std::max(body.bounds.min[axis] - box.min[axis], box.max[axis] - body.bounds.max[axis]);
    if (std::abs(flowCase.wind.direction[axis]) < 1 && gap > 2 * domain.grid.spacing) return false;
  }
  return true;
}

}  // namespace

Point Wind::liftDirection(int dimensions) const {
  Point up;
  up[dimensions - 1] = 1;
  const Point across = up - dot(up, direction) * direction;
  if (across != Point{}) return unitVector(across);
  return dimensions == 2 ? Point{-direction.y, 0, 0} : Point{0, 1, 0};
}

Wind findWind(const FlowCase& flowCase) {
  const double duration = flowCase.timeAt(flowCase.steps);
  if (const std::optional<Wind> wind = windOfInlets(flowCase, duration)) return *wind;
  if (const std::optional<Wind> wind = windOfInitialFlow(flowCase)) return *wind;
  const Point gradient = drivingGradient(flowCase.problem, flowCase.domain, duration);
  return magnitude(gradient) > 0 ? Wind{.direction = unitVector(gradient)} : Wind{};
}

void referBodiesToWind(FlowCase& flowCase) {
  const double speed = flowCase.units.isReferenceGiven ? flowCase.units.referenceVelocity : flowCase.wind.speed;
  for (BodyReference& body : flowCase.bodies) {
    const bool standsInStream = !body.isHollow && !(body.isVoxels() && fillsSection(body, flowCase));
    body.velocity = body.entry["reference_velocity"].orElse(standsInStream ? speed : 0.0).nonNegative();
  }
}

}  // namespace coppice::flow
