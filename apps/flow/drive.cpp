#include "drive.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "boundaries.hpp"
#include "faces.hpp"
#include "prescribed.hpp"

namespace coppice::flow {
namespace {

/// The lesser of a laminar channel's top speed and an inertial limit, for a force per mass along an axis.
double speedAlong(int axis, double acceleration, const FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  const double width = std::min(widthAcross(domain, axis), flowCase.pores.size);
  const double viscous = acceleration * width * width / (8 * flowCase.problem.viscosity);
  // Fluid that passes once gains Bernoulli's speed. Fluid that circulates gains speed until turbulent friction holds
  // it, at about twenty times the friction velocity.
  const double inertial = domain.periodic.at(axis) ? 20 * std::sqrt(acceleration * width / 2)
                                                   : std::sqrt(2 * acceleration * domain.size()[axis]);
  return std::min(viscous, inertial);
}

Range facePressure(const lbm::FlowProblem& problem, const detail::Domain& domain, int face, double time) {
  return sample(problem.faces.at(face).pressure, faceRegion(domain, face), domain, time, time);
}

/// The drop of pressure that takes a face's flow through the domain against the friction of the faces beside it:
/// Poiseuille's 12 ρ ν U L / H² for each pair. A voxel sample adds Kozeny and Carman's resistance.
double viscousDrop(const FlowCase& flowCase, int face, double duration) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const detail::Domain& domain = flowCase.domain;
  const int axis = face / 2;
  const Formula<double> normal = component(problem.faces.at(face).velocity, axis);
  const Range range = sample(normal, faceRegion(domain, face), domain, 0, duration);
  // A mean over time would hide a pulse.
  const double speed = normal.variesInTime() ? range.magnitude() : std::abs(range.mean);
  const bool porous = std::ranges::any_of(flowCase.bodies, &BodyReference::isVoxels);
  double friction = porous ? 80 / (flowCase.pores.porosity * std::pow(flowCase.pores.size, 2)) : 0;
  for (int other = 0; other < 3; ++other) {
    if (other == axis) continue;
    // One wall alone bounds half of a channel that is twice as wide.
    const int walls = wallsAcross(problem, other);
    friction += 3 * walls * walls / std::pow(domain.size()[other], 2);
  }
  return friction * problem.density * problem.viscosity * speed * domain.size()[axis];
}

/// What the openings' flow rates need: the drop along a pipe as wide as the inlet and as long as the domain, and the
/// dynamic pressure and the speed in outlets, which may be much narrower.
Drive driveOfOpenings(const FlowCase& flowCase, double duration) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const detail::Domain& domain = flowCase.domain;
  double drop = 0;
  double flow = 0;
  double outletArea = 0;
  for (std::size_t index = 0; index < problem.openings.size(); ++index) {
    const lbm::Opening& opening = problem.openings[index];
    if (opening.kind == lbm::Opening::Kind::pressure) {
      outletArea += flowCase.openings[index].area;
      continue;
    }
    const double rate = sample(opening.value, std::span(&opening.center, 1), 0, duration).magnitude();
    const double curvature =
        2 * (domain.dimensions - 1) * rate * peakSpeedPerFlow(flowCase, index) / std::pow(opening.radius, 2);
    drop = std::max(drop, problem.density * problem.viscosity * curvature * domain.longestSide());
    flow += rate;
  }
  const bool hasOtherWayOut = std::ranges::any_of(problem.faces, isOpen, &lbm::Face::type);
  const double mean = outletArea == 0 || hasOtherWayOut ? 0 : flow / outletArea;
  return {.speed = 2 * mean, .pressure = drop + problem.density * mean * mean};
}

/// Adds the free-fall speed, or the laminar one if that is less, and the weight of the warm fluid.
void addBuoyancy(const FlowCase& flowCase, double duration, Drive& drive) {
  const lbm::FlowProblem& problem = flowCase.problem;
  if (!problem.heat || problem.heat->expansion == 0) return;
  const double expansion = problem.heat->expansion * estimateTemperatureSpread(flowCase, duration);
  for (int axis = 0; axis < 3; ++axis) {
    const double acceleration = std::abs(expansion * problem.heat->gravity[axis]);
    const double height = flowCase.domain.size()[axis];
    drive.speed =
        std::hypot(drive.speed, std::min(std::sqrt(acceleration * height), speedAlong(axis, acceleration, flowCase)));
    if (!problem.periodic.at(axis)) drive.pressure += problem.density * acceleration * height / 4;
  }
}

}  // namespace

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

Drive estimateDrive(const FlowCase& flowCase, double duration) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const detail::Domain& domain = flowCase.domain;
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  int pressureAxis = 0;
  for (const Boundary& boundary : boundariesOf(flowCase)) {
    if (!boundary.pressure) continue;
    const Range range = boundary.sample(*boundary.pressure, 0, duration);
    if (range.most > most) pressureAxis = boundary.axis;
    least = std::min(least, range.least);
    most = std::max(most, range.most);
  }
  const Range initial = sample(problem.initialPressure, domain.grid.bounds(), domain, 0, 0);
  const double lowest = std::min(least, initial.least);
  const double highest = std::max(most, initial.most);
  // The faces keep a flow going; the initial state can only start one.
  const double difference = most > least ? most - least : highest - lowest;

  Drive drive{.pressure = highest - lowest, .offset = std::max({lowest, -highest, 0.0})};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double length = domain.size()[axis];
    double acceleration = std::abs(problem.acceleration[axis]);
    if (!domain.periodic.at(axis)) drive.pressure = std::max(drive.pressure, problem.density * acceleration * length);
    if (axis == pressureAxis) acceleration += difference / (problem.density * length);
    drive.speed = std::hypot(drive.speed, speedAlong(axis, acceleration, flowCase));
  }
  double drop = 0;
  for (int face = 0; face < 6; ++face) {
    if (problem.faces.at(face).type != lbm::FaceType::velocity) continue;
    drop = std::max(drop, viscousDrop(flowCase, face, duration));
  }
  const Drive openings = driveOfOpenings(flowCase, duration);
  drive.speed = std::max(drive.speed, openings.speed);
  drop = std::max(drop, openings.pressure);
  addBuoyancy(flowCase, duration, drive);
  drive.pressure += drive.offset + drop;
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
    // An outflow holds its pressure in the middle of the ghost cell.
    double length = domain.size()[axis];
    for (const int face : {2 * axis, 2 * axis + 1}) {
      length += problem.faces.at(face).type == lbm::FaceType::outflow ? domain.grid.spacing / 2 : 0;
    }
    gradient[axis] += drop / length;
  }
  return gradient;
}

}  // namespace coppice::flow
