#include "coppice/flow/estimates/boundaries.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/lbm/faces/reduced_pressure.hpp"

namespace coppice::flow {
namespace {

auto overPoints(std::vector<Point> points) {
  return [points = std::move(points)](const Formula<double>& formula, double from, double until) {
    return sample(formula, points, from, until);
  };
}

/// The faces, the openings and the initial state, with the pressures that the lattice bears.
lbm::FlowProblem reducedBoundaries(const lbm::FlowProblem& problem) {
  return lbm::detail::ReducedProblem({.grid = problem.grid,
                                      .periodic = problem.periodic,
                                      .density = problem.density,
                                      .acceleration = problem.acceleration,
                                      .initialPressure = problem.initialPressure,
                                      .faces = problem.faces,
                                      .openings = problem.openings,
                                      .reducedPressure = problem.reducedPressure})
      .problem;
}

Boundary faceBoundary(const FlowSetup& setup, const lbm::Face& face, int index) {
  const auto overFace = [&domain = setup.domain, index](const Formula<double>& formula, double from, double until) {
    return sample(formula, faceRegion(domain, index), domain, from, until);
  };
  return {.sample = overFace,
          .velocity = face.velocity,
          .pressure = isOpen(face.type) ? std::optional(face.pressure) : std::nullopt,
          .absorbsSound = face.type == lbm::FaceType::outflow,
          .heat = face.heat,
          .scalars = face.scalars,
          .axis = index / 2,
          .entry = setup.faceEntries.at(index)};
}

/// Where given pressures drive the flow, a Windkessel takes up nearly all of them. What is left to the fluid is about
/// the dynamic pressure and the friction of the flow that its resistances let pass.
Formula<double> expectedPressure(const FlowSetup& setup, const lbm::FlowProblem& reduced, std::size_t index) {
  const lbm::Opening& opening = reduced.openings[index];
  const std::vector<lbm::detail::PressureHolder> holders = lbm::detail::pressureHoldersOf(reduced);
  if (!opening.windkessel || holders.empty()) return opening.value;
  const OpeningReference& reference = setup.openings.at(index);
  const double perSpeed =
      (opening.windkessel->proximalResistance + opening.windkessel->distalResistance) * reference.area;
  const double friction = 32 * setup.problem.viscosity * setup.domain.longestSide() / std::pow(reference.diameter, 2);
  return {[=, distal = opening.value, density = reduced.density](const Point& at, double time) {
            const double driving = lbm::detail::meanPressure(holders, time) - distal(at, time);
            const double speed = std::abs(driving) / perSpeed;
            const double left = std::min(density * speed * (2 * speed + friction), std::abs(driving));
            return distal(at, time) + driving - (driving == 0 ? 0 : std::copysign(left, driving));
          },
          {.space = false, .time = opening.value.variesInTime() || std::ranges::any_of(holders, [](const auto& holder) {
                                     return holder.pressure.variesInTime();
                                   })}};
}

Boundary openingBoundary(const FlowSetup& setup, const lbm::FlowProblem& reduced, std::size_t index) {
  const lbm::Opening& opening = reduced.openings[index];
  Boundary boundary{.sample = overPoints({opening.center}),
                    .heat = {.temperature = opening.temperature},
                    .scalars = opening.scalars,
                    .entry = setup.openings.at(index).entry};
  for (int axis = 1; axis < 3; ++axis) {
    if (std::abs(opening.normal[axis]) > std::abs(opening.normal[boundary.axis])) boundary.axis = axis;
  }
  if (opening.kind == lbm::Opening::Kind::pressure) {
    boundary.pressure = expectedPressure(setup, reduced, index);
    return boundary;
  }
  const Point perFlow = peakSpeedPerFlow(setup, index) * opening.normal;
  boundary.velocity = {
      [perFlow, flow = opening.value](const Point& at, double time) { return flow(at, time) * perFlow; },
      dependenceOf(opening.value)};
  return boundary;
}

double middlePressure(const Boundary& boundary, double time) {
  return boundary.sample(inMiddle(boundary.pressure.value()), time, time).mean;
}

}  // namespace

std::vector<Boundary> boundariesOf(const FlowSetup& setup) {
  const lbm::FlowProblem& problem = setup.problem;
  const lbm::FlowProblem reduced = reducedBoundaries(problem);
  std::vector<Boundary> boundaries;
  for (int face = 0; face < 6; ++face) {
    if (!problem.periodic.at(face / 2)) boundaries.push_back(faceBoundary(setup, reduced.faces.at(face), face));
  }
  for (std::size_t index = 0; index < problem.bodies.size(); ++index) {
    const BodyReference& reference = setup.bodies.at(index);
    if (reference.surfacePoints.empty()) continue;
    boundaries.push_back({.sample = overPoints(reference.surfacePoints),
                          .velocity = problem.bodies[index].velocity,
                          .heat = problem.bodies[index].heat,
                          .scalars = problem.bodies[index].scalars,
                          .entry = reference.entry});
  }
  for (std::size_t index = 0; index < problem.openings.size(); ++index) {
    boundaries.push_back(openingBoundary(setup, reduced, index));
  }
  return boundaries;
}

Formula<double> initialLatticePressure(const lbm::FlowProblem& problem) {
  return reducedBoundaries(problem).initialPressure;
}

std::function<double(double)> pressureLevel(const FlowSetup& setup) {
  for (const Boundary& boundary : boundariesOf(setup)) {
    if (!boundary.pressure || !setup.problem.reducedPressure) continue;
    return [boundary](double time) { return middlePressure(boundary, time); };
  }
  return [](double /*time*/) { return 0.0; };
}

std::vector<std::function<double(double)>> drivingPressures(const FlowSetup& setup) {
  const std::function<double(double)> level = pressureLevel(setup);
  std::vector<std::function<double(double)>> pressures;
  for (const Boundary& boundary : boundariesOf(setup)) {
    if (!boundary.pressure) continue;
    pressures.emplace_back([level, boundary](double time) { return middlePressure(boundary, time) - level(time); });
  }
  return pressures;
}

bool holdsPressure(const FlowSetup& setup) {
  return std::ranges::any_of(boundariesOf(setup), [](const Boundary& b) { return b.pressure.has_value(); });
}

double largestBoundarySpeed(const FlowSetup& setup, double duration) {
  double largest = 0;
  for (const Boundary& boundary : boundariesOf(setup)) {
    largest = std::max(largest, boundary.sample(speed(boundary.velocity), 0, duration).most);
  }
  return largest;
}

}  // namespace coppice::flow
