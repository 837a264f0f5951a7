#include "coppice/flow/estimates/transients.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/temperatures.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

double sizeOf(double value) { return std::abs(value); }
double sizeOf(const Point& value) { return magnitude(value); }

/// How far `formula` is from what `other` was at `time`.
template <class Value>
Formula<double> gap(const Formula<Value>& formula, const Formula<Value>& other, double time) {
  return {[=](const Point& position, double t) { return sizeOf(formula(position, t) - other(position, time)); },
          {formula.variesInSpace() || other.variesInSpace(), formula.variesInTime()}};
}

constexpr double rampCrossings = 4;

enum class Start : std::uint8_t { unramped, rampedInflow, rampedPressure };

/// A jump between an open boundary and the fluid before it makes the domain ring. A sliding wall makes no sound.
Start startOf(const FlowSetup& setup) {
  const lbm::FlowProblem& problem = setup.problem;
  constexpr double roundOff = 1e-9;
  const Formula<double> initialPressure = initialLatticePressure(problem);
  bool pressureJumps = false;
  for (const Boundary& boundary : boundariesOf(setup)) {
    // A ramp would scale a curve.
    if (boundary.velocity.variesInTime() || boundary.pressure.value_or(0.0).variesInTime()) return Start::unramped;
    if (!boundary.pressure || boundary.absorbsSound) continue;
    pressureJumps |= boundary.sample(gap(*boundary.pressure, initialPressure, 0), 0, 0).mean >
                     roundOff * boundary.sample(*boundary.pressure, 0, 0).magnitude();
  }
  // A ramp starts from rest, which is a jump too if the fluid moves.
  double suddenJump = 0;
  double rampedJump = 0;
  for (const Inlet& inlet : inletsOf(setup)) {
    const auto crossing = [&](const Point& at, double time) { return dot(inlet.velocity(at, time), inlet.inward); };
    const auto over = [&](const Formula<double>& formula) { return sample(formula, inlet.points, 0, 0); };
    if (over({crossing, dependenceOf(inlet.velocity)}).magnitude() <= roundOff * over(speed(inlet.velocity)).most) {
      continue;
    }
    suddenJump += over(gap(inlet.velocity, problem.initialVelocity, 0)).mean;
    rampedJump += over(speed(problem.initialVelocity)).mean;
  }
  if (suddenJump > (1 + roundOff) * rampedJump) return Start::rampedInflow;
  return pressureJumps && rampedJump == 0 ? Start::rampedPressure : Start::unramped;
}

}  // namespace

double defaultRampSteps(const FlowSetup& setup) {
  if (startOf(setup) == Start::unramped) return 0;
  return rampCrossings * soundCrossingSteps(setup.domain);
}

double longestStepForRamp(const FlowSetup& setup, double duration) {
  const Start start = startOf(setup);
  if (start == Start::unramped || duration == 0) return std::numeric_limits<double>::infinity();
  // The ramp delays the flow by half its length. It must end before the averages start, and where the run is too short
  // for the flow to forget its start, the delay must be a small share of the run.
  const double memory = std::min(5 * viscousTime(setup), flushingTime(setup, duration) / 2);
  const double ramps = std::max(2.5, 25 * (1 - duration / memory));
  return duration / (ramps * rampCrossings * soundCrossingSteps(setup.domain));
}

bool boundariesStayFrom(const ScheduledFlow& flow, std::int64_t step, double tolerance) {
  const double from = flow.timeAt(step);
  const double end = flow.timeAt(flow.steps);
  for (std::size_t index = 0; index < flow.zones.size(); ++index) {
    const Formula<Point>& acceleration = flow.problem.zones[index].acceleration;
    const std::vector<Point>& points = flow.zones[index].points;
    if (acceleration.variesInTime() && sample(gap(acceleration, acceleration, from), points, from, end).most >
                                           tolerance * sample(speed(acceleration), points, 0, end).most)
      return false;
  }
  if (!sourcesStay(flow, from, end, tolerance)) return false;
  return std::ranges::all_of(boundariesOf(flow), [&](const Boundary& boundary) {
    const auto stays = [&]<class Value>(const Formula<Value>& formula) {
      return !formula.variesInTime() || boundary.sample(gap(formula, formula, from), from, end).most <=
                                            tolerance * boundary.sample(gap(formula, Formula<Value>(), 0), 0, end).most;
    };
    return stays(boundary.velocity) && stays(boundary.pressure.value_or(0.0)) &&
           std::ranges::all_of(flow.problem.allScalars(), [&](const lbm::Scalar& scalar) {
             const auto [value, flux] = boundary.conditionOf(scalar.name);
             return stays(value.value_or(0.0)) && stays(flux.value_or(0.0));
           });
  });
}

bool isDrivenThrough(const ScheduledFlow& flow) {
  const lbm::FlowProblem& problem = flow.problem;
  const double end = flow.timeAt(flow.steps);
  const bool isDriven = drivingGradient(problem, flow.domain, end) != Point{} || hasDrivingZone(problem);
  return isDriven && largestBoundarySpeed(flow, end) == 0 &&
         std::ranges::all_of(problem.allScalars(), [](const lbm::Scalar& scalar) { return scalar.expansion == 0; }) &&
         boundariesStayFrom(flow, flow.steps - flow.steps / 10, 0.01);
}

}  // namespace coppice::flow
