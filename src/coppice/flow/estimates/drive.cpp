#include "coppice/flow/estimates/drive.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/temperatures.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

constexpr double peakOverMean = 1.5;

/// The lesser of a laminar channel's top speed and an inertial limit, for a force per mass along an axis.
double speedAlong(int axis, double acceleration, const FlowSetup& setup, bool keepsItsSpeed = false) {
  const detail::Domain& domain = setup.domain;
  const double width = std::min(widthAcross(domain, axis), setup.pores.size);
  const double seeping = resistanceAlong(setup, axis).speedAt(acceleration * domain.size()[axis]);
  const double viscous = std::min(acceleration * width * width / (8 * setup.problem.viscosity), peakOverMean * seeping);
  // Fluid that passes once gains Bernoulli's speed. Fluid that circulates gains speed until turbulent friction holds
  // it, at about twenty times the friction velocity, or an obstacle with a drag coefficient of 1 does.
  const double bernoulli = std::sqrt(2 * acceleration * domain.size()[axis]);
  if (!(domain.periodic.at(axis) || keepsItsSpeed) || acceleration == 0) return std::min(viscous, bernoulli);
  double inertial = 20 * std::sqrt(acceleration * width / 2);
  for (const double share : obstacleShares(setup, axis)) inertial = std::min(inertial, bernoulli / std::sqrt(share));
  return std::min(viscous, keepsItsSpeed ? std::max(bernoulli, inertial) : inertial);
}

Range facePressure(const lbm::FlowProblem& problem, const detail::Domain& domain, int face, double time) {
  return sample(problem.faces.at(face).pressure, faceRegion(domain, face), domain, time, time);
}

/// All that the boundaries prescribe, less their level, and the axis along which that drives the fluid.
std::pair<Range, int> boundaryPressures(const FlowSetup& setup, double duration) {
  const std::function<double(double)> level = pressureLevel(setup);
  std::vector<Boundary> boundaries = boundariesOf(setup);
  std::erase_if(boundaries, [](const Boundary& boundary) { return !boundary.pressure; });
  const bool levelVaries = !boundaries.empty() && boundaries.front().pressure.value().variesInTime();
  std::optional<Range> all;
  int axis = 0;
  for (const Boundary& boundary : boundaries) {
    const Formula<double>& pressure = boundary.pressure.value();
    const auto reduced = [&, first = level(0)](const Point& at, double time) {
      return pressure(at, time) - (levelVaries ? level(time) : first);
    };
    const Dependence dependence{pressure.variesInSpace(), pressure.variesInTime() || levelVaries};
    const Range range = boundary.sample({reduced, dependence}, 0, duration);
    if (!all || range.most > all->most) axis = boundary.axis;
    all = range.joined(all.value_or(range));
  }
  return {all.value_or(Range{}), axis};
}

/// The largest time integral of a difference between the boundaries' pressures. Over the density and the length, it
/// bounds the mean speed of a fluid that starts from rest.
double largestImpulse(const FlowSetup& setup, double duration) {
  std::vector<double> times = sampleTimes(0, duration, 1024);
  std::ranges::sort(times);
  double largest = 0;
  for (const auto& pressure : drivingPressures(setup)) {
    double impulse = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
      const double time = (times[i - 1] + times[i]) / 2;
      impulse += pressure(time) * (times[i] - times[i - 1]);
      largest = std::max(largest, std::abs(impulse));
    }
  }
  return largest;
}

/// The drop of pressure that takes a face's flow through the domain against the friction of the faces beside it:
/// Poiseuille's 12 ρ ν U L / H² for each pair. A voxel sample adds Kozeny and Carman's resistance.
double viscousDrop(const FlowSetup& setup, int face, double duration) {
  const lbm::FlowProblem& problem = setup.problem;
  const detail::Domain& domain = setup.domain;
  const int axis = face / 2;
  const Formula<double> normal = component(problem.faces.at(face).velocity, axis);
  const Range range = sample(normal, faceRegion(domain, face), domain, 0, duration);
  // A mean over time would hide a pulse.
  const double speed = normal.variesInTime() ? range.magnitude() : std::abs(range.mean);
  const bool porous = setup.hasVoxels();
  double friction = porous ? 80 / (setup.pores.porosity * std::pow(setup.pores.size, 2)) : 0;
  for (int other = 0; other < 3; ++other) {
    if (other == axis) continue;
    // One wall alone bounds half of a channel that is twice as wide.
    const int walls = wallsAcross(problem, other);
    friction += 3 * walls * walls / std::pow(domain.size()[other], 2);
  }
  return friction * problem.density * problem.viscosity * speed * domain.size()[axis];
}

/// The jet that a face's flow forms in the narrows, and the pressure that it takes.
Drive driveOfNarrows(const FlowSetup& setup, int face, double duration) {
  const Narrows& narrows = setup.narrows.at(face);
  if (narrows.least == narrows.atInlet) return {};
  const std::vector<Inlet> inlets = inletsOf(setup);
  const Inlet& inlet = *std::ranges::find(inlets, std::optional(face), &Inlet::face);
  const double before = peakOverMean * sample(inlet.flow, inlet.points, 0, duration).magnitude() / inlet.area;
  const double jet = before * narrows.atInlet / narrows.least;
  // Poiseuille's friction in a slit as long as it is wide, beyond that of the section before it.
  const lbm::FlowProblem& problem = setup.problem;
  const double gap = widthAcross(setup.domain, face / 2) * std::pow(narrows.least, 1.0 / (setup.domain.dimensions - 1));
  const double friction = 8 * problem.viscosity * (jet - before) / gap;
  return {.speed = jet, .pressure = problem.density * (friction + (jet * jet - before * before) / 2)};
}

/// What the openings' flow rates need: the drop along a pipe as wide as the inlet and as long as the domain, and the
/// dynamic pressure and the speed in outlets, which may be much narrower.
Drive driveOfOpenings(const FlowSetup& setup, double duration) {
  const lbm::FlowProblem& problem = setup.problem;
  const detail::Domain& domain = setup.domain;
  double drop = 0;
  double flow = 0;
  double outletArea = 0;
  for (std::size_t index = 0; index < problem.openings.size(); ++index) {
    const lbm::Opening& opening = problem.openings[index];
    if (opening.kind == lbm::Opening::Kind::pressure) {
      outletArea += setup.openings[index].area;
      continue;
    }
    const double rate = sample(opening.value, std::span(&opening.center, 1), 0, duration).magnitude();
    const double curvature =
        2 * (domain.dimensions - 1) * rate * peakSpeedPerFlow(setup, index) / std::pow(opening.radius, 2);
    drop = std::max(drop, problem.density * problem.viscosity * curvature * domain.longestSide());
    flow += rate;
  }
  const bool hasOtherWayOut = std::ranges::any_of(problem.faces, isOpen, &lbm::Face::type);
  const double mean = outletArea == 0 || hasOtherWayOut ? 0 : flow / outletArea;
  return {.speed = 2 * mean, .pressure = drop + problem.density * mean * mean};
}

/// What a fan adds: a jet of its own, and a flow through the domain. Its pressure rises by no more than its push.
Drive driveOfZone(const FlowSetup& setup, std::size_t index, double duration) {
  const ZoneReference& zone = setup.zones[index];
  const detail::Domain& domain = setup.domain;
  const Push push = pushOf(setup, index, duration);
  Drive drive;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (push.peak[axis] == 0) continue;
    const double length = domain.size()[axis];
    const double rise = push.peak[axis] * std::min(zone.thickness[axis], push.width);
    const bool isEndless = domain.periodic.at(axis) && zone.thickness[axis] > length - domain.grid.spacing;
    double width = std::min({widthAcross(domain, axis), setup.pores.size, push.width});
    for (int other = 0; other < domain.dimensions; ++other) width = std::min(width, 2 * zone.thickness[other]);
    const double inertial = isEndless ? 20 * std::sqrt(push.peak[axis] * width / 2) : std::sqrt(2 * rise);
    const double seeping = zone.fillsSection.at(axis) ? resistanceAlong(setup, axis).speedAt(rise) : inertial;
    const double jet =
        std::min({push.peak[axis] * width * width / (8 * setup.problem.viscosity), inertial, peakOverMean * seeping});
    const double overall = std::abs(push.mean[axis]) * zone.volume / (setup.pores.porosity * product(domain.size()));
    const bool keepsItsSpeed = zone.fillsSection.at(axis) && ductWidth(setup);
    const double stream = isPassable(setup.problem, axis) ? speedAlong(axis, overall, setup, keepsItsSpeed) : 0;
    drive.speed = std::hypot(drive.speed, std::min(std::max(jet, stream), 2 * push.impulse[axis]));
    if (!isEndless) drive.pressure = std::max(drive.pressure, setup.problem.density * rise);
  }
  return drive;
}

/// What porous zones take of a stream that is prescribed, or of a force that drives it round a periodic domain.
double dropInZones(const FlowSetup& setup, double duration, double drivenSpeed) {
  if (!hasPorousZone(setup.problem)) return 0;
  double drop = 0;
  for (const Inlet& inlet : inletsOf(setup)) {
    const double speed = sample(inlet.flow, inlet.points, 0, duration).magnitude() / inlet.area;
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int along) { return std::abs(inlet.inward[along]); });
    drop = std::max(drop, resistanceAlong(setup, axis).dropAt(speed) + pressureBeforePartialZones(setup, axis, speed));
  }
  for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
    if (!setup.domain.periodic.at(axis)) continue;
    double free = 0;
    for (std::size_t index = 0; index < setup.zones.size(); ++index) {
      if (isPorous(setup.problem.zones[index]))
        free = std::max(free, setup.domain.size()[axis] - setup.zones[index].thickness[axis]);
    }
    const double taken =
        resistanceAlong(setup, axis).dropAt(drivenSpeed) + pressureBeforePartialZones(setup, axis, drivenSpeed);
    drop = std::max(drop, std::min(taken, std::abs(setup.problem.acceleration[axis]) * free));
  }
  return setup.problem.density * drop;
}

/// Adds the free-fall speed, or the laminar one if that is less, and the weight of the warm fluid.
void addBuoyancy(const FlowSetup& setup, const lbm::Scalar& scalar, double duration, Drive& drive) {
  const lbm::FlowProblem& problem = setup.problem;
  if (scalar.expansion == 0) return;
  const double expansion = scalar.expansion * estimateSpread(setup, scalar, duration);
  for (int axis = 0; axis < 3; ++axis) {
    const double acceleration = std::abs(expansion * scalar.gravity[axis]);
    const double height = setup.domain.size()[axis];
    drive.speed =
        std::hypot(drive.speed, std::min(std::sqrt(acceleration * height), speedAlong(axis, acceleration, setup)));
    if (!problem.periodic.at(axis)) drive.pressure += problem.density * acceleration * height / 4;
  }
}

}  // namespace

bool isPassable(const lbm::FlowProblem& problem, int axis) {
  const auto passes = [&](int face) {
    return isOpen(problem.faces.at(face).type) || problem.faces.at(face).type == lbm::FaceType::velocity;
  };
  return problem.periodic.at(axis) || passes(2 * axis) || passes(2 * axis + 1) || !problem.openings.empty();
}

int wallsAcross(const lbm::FlowProblem& problem, int axis) {
  const auto holds = [&](int face) {
    const lbm::FaceType type = problem.faces.at(face).type;
    return type == lbm::FaceType::wall || type == lbm::FaceType::velocity ? 1 : 0;
  };
  return problem.periodic.at(axis) ? 0 : holds(2 * axis) + holds(2 * axis + 1);
}

double widthAcross(const detail::Domain& domain, int axis) {
  const Point size = domain.size();
  double width = domain.longestSide();
  for (int other = 0; other < 3; ++other) {
    if (other != axis && !domain.periodic.at(other)) width = std::min(width, size[other]);
  }
  return width;
}

Drive estimateDrive(const FlowSetup& setup, double duration) {
  const lbm::FlowProblem& problem = setup.problem;
  const detail::Domain& domain = setup.domain;
  const auto [ofBoundaries, pressureAxis] = boundaryPressures(setup, duration);
  const Range initial = sample(initialLatticePressure(problem), domain.grid.bounds(), domain, 0, 0);
  const double difference = ofBoundaries.width() > 0 ? ofBoundaries.width() : initial.width();
  const double prescribed = problem.reducedPressure
                                ? std::max({ofBoundaries.width(), initial.width(), initial.magnitude()})
                                : ofBoundaries.joined(initial).joined({}).width();
  Drive drive{.pressure = prescribed, .prescribedPressure = prescribed};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double length = domain.size()[axis];
    const bool isHydrostatic = problem.reducedPressure && !domain.periodic.at(axis);
    double acceleration = isHydrostatic ? 0 : std::abs(problem.acceleration[axis]);
    if (!domain.periodic.at(axis)) drive.pressure = std::max(drive.pressure, problem.density * acceleration * length);
    const double forced = speedAlong(axis, acceleration, setup);
    if (axis == pressureAxis) acceleration += difference / (problem.density * length);
    double speed = speedAlong(axis, acceleration, setup);
    // The faces keep a flow going; the initial state can only start one.
    if (ofBoundaries.width() == 0) speed = std::min(speed, forced + std::sqrt(2 * difference / problem.density));
    // Between two static pressures, the fluid enters a duct with the speed that it has, as if it circulated.
    if (axis == pressureAxis && ofBoundaries.width() > 0 && ductWidth(setup)) {
      speed = speedAlong(axis, acceleration, setup, true);
      // The peak of a profile is at most twice its mean.
      const double gained = 2 * largestImpulse(setup, duration) / (problem.density * length);
      speed = gained > 0 ? std::min(speed, gained) : speed;
    }
    drive.speed = std::hypot(drive.speed, speed);
  }
  double drop = 0;
  for (int face = 0; face < 6; ++face) {
    if (problem.faces.at(face).type != lbm::FaceType::velocity) continue;
    const Drive jet = driveOfNarrows(setup, face, duration);
    drive.speed = std::max(drive.speed, jet.speed);
    drop = std::max(drop, viscousDrop(setup, face, duration) + jet.pressure);
  }
  const Drive openings = driveOfOpenings(setup, duration);
  drive.speed = std::max(drive.speed, openings.speed);
  drop = std::max(drop, openings.pressure);
  double rise = 0;
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    const Drive fan = driveOfZone(setup, index, duration);
    drive.speed = std::max(drive.speed, fan.speed);
    rise = std::max(rise, fan.pressure);
  }
  drop += std::max(rise, dropInZones(setup, duration, drive.speed));
  for (const lbm::Scalar& scalar : setup.problem.allScalars()) addBuoyancy(setup, scalar, duration, drive);
  drive.pressure += drop;
  return drive;
}

Point drivingGradient(const lbm::FlowProblem& problem, const detail::Domain& domain, double time) {
  Point gradient = problem.density * problem.acceleration;
  for (int axis = 0; axis < 3; ++axis) {
    if (domain.periodic.at(axis)) continue;
    if (!isOpen(problem.faces.at(2 * axis).type) || !isOpen(problem.faces.at(2 * axis + 1).type)) {
      gradient[axis] = 0;
      continue;
    }
    const double drop =
        facePressure(problem, domain, 2 * axis, time).mean - facePressure(problem, domain, 2 * axis + 1, time).mean;
    // Unless it acts as a pressure face, an outflow holds its pressure in the middle of the ghost cell.
    double length = domain.size()[axis];
    for (const int face : {2 * axis, 2 * axis + 1}) {
      if (!problem.reducedPressure && problem.faces.at(face).type == lbm::FaceType::outflow)
        length += domain.grid.spacing / 2;
    }
    gradient[axis] += drop / length;
  }
  return gradient;
}

}  // namespace coppice::flow
