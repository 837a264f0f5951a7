#include "coppice/flow/estimates/zone_drive.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/prescribed.hpp"

namespace coppice::flow {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

Resistance resistanceOf(const FlowSetup& setup, std::size_t index, int axis) {
  const lbm::Zone& zone = setup.problem.zones[index];
  const double thickness = setup.zones[index].thickness[axis];
  return {setup.problem.viscosity * zone.inversePermeability[axis] * thickness,
          zone.inertialResistance[axis] * thickness / 2};
}

Point finiteMagnitudes(Point vector) {
  for (int axis = 0; axis < 3; ++axis) vector[axis] = std::isfinite(vector[axis]) ? std::abs(vector[axis]) : 0;
  return vector;
}

/// π times the root mean square of a field over that of its gradient: half the wavelength of a sine.
double halfWavelength(const Formula<Point>& field, std::span<const Point> points, double time, double spacing) {
  double values = 0;
  double slopes = 0;
  for (const Point& point : points) {
    values += std::pow(magnitude(finiteMagnitudes(field(point, time))), 2);
    for (int axis = 0; axis < 3; ++axis) {
      Point next = point;
      next[axis] += spacing;
      slopes += std::pow(magnitude(finiteMagnitudes(field(next, time) - field(point, time))) / spacing, 2);
    }
  }
  return slopes > 0 ? std::numbers::pi * std::sqrt(values / slopes) : unbounded;
}

}  // namespace

double Resistance::speedAt(double drop) const {
  if (linear == 0 && quadratic == 0) return unbounded;
  return drop > 0 ? 2 * drop / (linear + std::sqrt(linear * linear + 4 * quadratic * drop)) : 0;
}

Resistance resistanceAlong(const FlowSetup& setup, int axis) {
  Resistance sum;
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    if (!setup.zones[index].fillsSection.at(axis)) continue;
    const Resistance own = resistanceOf(setup, index, axis);
    sum = {sum.linear + own.linear, sum.quadratic + own.quadratic};
  }
  return sum;
}

double pressureBeforePartialZones(const FlowSetup& setup, int axis, double speed) {
  const Point room = setup.domain.size();
  double largest = 0;
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    const ZoneReference& zone = setup.zones[index];
    if (zone.fillsSection.at(axis)) continue;
    // The way round it is a slit, with a jet in it.
    const double open = std::max(0.02, 1 - zone.volume / zone.thickness[axis] / (product(room) / room[axis]));
    const double jet = speed / open;
    const double friction =
        12 * setup.problem.viscosity * zone.thickness[axis] / std::pow(open * widthAcross(setup.domain, axis), 2);
    largest = std::max(largest, std::min(resistanceOf(setup, index, axis).dropAt(speed), jet * (jet / 2 + friction)));
  }
  return largest;
}

Push pushOf(const FlowSetup& setup, std::size_t zone, double duration) {
  const Formula<Point>& acceleration = setup.problem.zones[zone].acceleration;
  const std::span<const Point> all = setup.zones[zone].points;
  const std::span<const Point> points = acceleration.variesInSpace() ? all : all.first(1);
  const bool varies = acceleration.variesInTime() && duration > 0;
  std::vector<double> times = sampleTimes(0, varies ? duration : 0);
  std::ranges::sort(times);
  Push push{.impulse = varies ? Point{} : Point{1, 1, 1} * unbounded, .width = unbounded};
  std::vector<Point> integrals(points.size());
  double strongest = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double before = magnitude(push.peak);
    Point sum;
    for (std::size_t p = 0; p < points.size(); ++p) {
      const Point value = acceleration(points[p], times[i]);
      if (!std::isfinite(magnitude(value))) continue;
      sum += value;
      integrals[p] += value * (i > 0 ? times[i] - times[i - 1] : 0);
      push.peak = componentMax(push.peak, finiteMagnitudes(value));
      push.impulse = componentMax(push.impulse, finiteMagnitudes(integrals[p]));
    }
    if (const Point mean = sum / static_cast<double>(points.size()); magnitude(mean) > magnitude(push.mean))
      push.mean = mean;
    if (magnitude(push.peak) > before) strongest = times[i];
  }
  if (acceleration.variesInSpace())
    push.width = halfWavelength(acceleration, points, strongest, setup.domain.grid.spacing);
  return push;
}

bool hasDrivingZone(const lbm::FlowProblem& problem) {
  return std::ranges::any_of(problem.zones, [](const lbm::Zone& zone) { return !zone.acceleration.isZero(); });
}

bool isPushedAlong(const FlowSetup& setup, int axis) {
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    const Formula<Point>& acceleration = setup.problem.zones[index].acceleration;
    // A time at which no usual signal has a zero.
    for (const double time : {0.0, std::numbers::egamma}) {
      const Point mean = meanOver(setup.zones[index].points, acceleration, time);
      if (std::abs(mean[axis]) > magnitude(mean) / 2) return true;
    }
  }
  return false;
}

bool isPorous(const lbm::Zone& zone) {
  return zone.inversePermeability != Point{} || zone.inertialResistance != Point{};
}

bool hasPorousZone(const lbm::FlowProblem& problem) { return std::ranges::any_of(problem.zones, isPorous); }

double leastPermeability(const FlowSetup& setup) {
  double least = unbounded;
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
      if (setup.zones[index].fillsSection.at(axis) && isPassable(setup.problem, axis))
        least = std::min(least, 1 / setup.problem.zones[index].inversePermeability[axis]);
    }
  }
  return least;
}

double brakingRate(const FlowSetup& setup, double duration) {
  if (!hasPorousZone(setup.problem)) return 0;
  const double speed = std::max(largestBoundarySpeed(setup, duration), estimateDrive(setup, duration).speed);
  const Point size = setup.domain.size();
  double slowest = unbounded;
  for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
    // The mean of the drag over the domain, which is what a uniform flow meets.
    double rate = 0;
    for (std::size_t index = 0; index < setup.zones.size(); ++index) {
      const Resistance own = resistanceOf(setup, index, axis);
      const ZoneReference& zone = setup.zones[index];
      const double drag = (own.linear + own.quadratic * speed) / zone.thickness[axis];
      // The flow passes by a zone that is much tighter than the way round it.
      const double met = zone.fillsSection.at(axis) ? drag : std::min(drag, speed / zone.thickness[axis]);
      rate += met * zone.volume / product(size);
    }
    if (rate > 0) slowest = std::min(slowest, rate);
  }
  return std::isfinite(slowest) ? slowest : 0;
}

}  // namespace coppice::flow
