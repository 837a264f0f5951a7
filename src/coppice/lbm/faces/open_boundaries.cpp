#include "coppice/lbm/faces/open_boundaries.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"

namespace coppice::lbm::detail {
namespace {

bool setsPressure(const Opening& opening) { return opening.kind == Opening::Kind::pressure; }

/// A pressure that answers the flow a lag τ later feeds the short waves whose phase that turns. They die all the same
/// while τ² < 10 ν ℓ, where ν is the viscosity of sound, and ℓ the fluid's volume over the boundaries' area. This gives
/// half of that bound, in lattice units.
double safeSquaredLag(const FlowProblem& problem, double length) {
  const bool hasBulkViscosity =
      problem.collision == CollisionModel::cumulant || problem.collision == CollisionModel::mrt;
  return 5 * length * ((LatticeParameters(problem).relaxationTime - 0.5) / 3 + (hasBulkViscosity ? 0.05 : 0));
}

/// Short against the time in which sound crosses the domain. It is odd, so that a flicker from step to step cancels.
std::int64_t measuringPeriod(const FlowProblem& problem) {
  const auto length = static_cast<double>(std::max({problem.grid.cells.x, problem.grid.cells.y, problem.grid.cells.z}));
  const double period = std::min(std::max(length / 16, 5.0), 2 * std::sqrt(safeSquaredLag(problem, length / 2)) - 1);
  return static_cast<std::int64_t>(std::clamp(period, 3.0, 31.0)) | 1;
}

}  // namespace

OpenBoundaries::OpenBoundaries(const ReducedProblem& reduced)
    : problem_(reduced.problem),
      datum_(reduced.datum),
      floats_(reduced.floats),
      holdsPressure_(std::ranges::any_of(problem_.openings, setsPressure)),
      holders_(floats_ ? pressureHoldersOf(problem_) : std::vector<PressureHolder>()),
      finest_(Units::of(problem_, problem_.refinement.finestLevel())),
      flowUnit_(finest_.flow() * depthFactor(problem_, problem_.refinement.finestLevel())),
      period_(floats_ || holdsPressure_ ? measuringPeriod(problem_) : 0) {
  for (int face = 0; face < 6; ++face)
    holdsPressure_ |= !problem_.periodic[face / 2] && setsDensity(problem_.faces[face]);
  if (problem_.openings.empty()) return;
  const FlowProblem finest = problemOfLevel(problem_, {.number = problem_.refinement.finestLevel()});
  for (const Opening& opening : problem_.openings) {
    Outside& outside = openings_.emplace_back();
    if (opening.windkessel) outside.storedPressure = opening.windkessel->initialPressure;
    if (!setsPressure(opening)) outside.flow = opening.value(opening.center, 0) / flowUnit_;
    outside.amplitudes = {outside.flow};
    if (opening.kind == Opening::Kind::uniformFlow) continue;
    outside.amplitudes = outside.duct.emplace(finest, opening).steady(outside.flow);
  }
}

void OpenBoundaries::prepareStep(BoundaryMeter& meter) {
  steps_ = meter.stepCount();
  if (period_ > 0 && steps_ > 0 && steps_ % period_ == 0) measure(meter);
  ++steps_;
  prescribeFlows((static_cast<double>(steps_) - 0.5) * problem_.timeStep);
}

void OpenBoundaries::prescribeFlows(double time) {
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    const Opening& opening = problem_.openings[i];
    Outside& outside = openings_[i];
    if (setsPressure(opening) || !opening.value.variesInTime()) continue;
    outside.flow = opening.value(opening.center, time) / flowUnit_;
    if (!outside.duct) {
      outside.amplitudes = {outside.flow};
    } else if (opening.kind == Opening::Kind::parabolicFlow) {
      outside.amplitudes = outside.duct->steady(outside.flow);
    } else {
      outside.amplitudes = outside.duct->advanced(outside.amplitudes, outside.flow, problem_.timeStep / finest_.time);
    }
  }
}

double OpenBoundaries::soundImpedance() const {
  return problem_.density * finest_.velocity() * std::numbers::inv_sqrt3;
}

void OpenBoundaries::measure(BoundaryMeter& meter) {
  const std::vector<OpeningState> measured = openings_.empty() ? std::vector<OpeningState>() : meter.openings();
  const FaceFlows faces = meter.faceFlows();
  double outflow = faces.outflow;
  double area = faces.pressureArea;
  double fixedArea = area;
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    Outside& outside = openings_[i];
    outflow -= measured[i].flow;
    if (!setsPressure(problem_.openings[i])) continue;
    const DevelopedFlow& duct = outside.duct.value();
    outside.flow = measured[i].flow / flowUnit_;
    // The first flow that is measured is that of the initial state, which is taken to be developed.
    outside.amplitudes = outside.amplitudes == DevelopedFlow::Amplitudes{}
                             ? duct.steady(outside.flow)
                             : duct.advanced(outside.amplitudes, outside.flow,
                                             static_cast<double>(period_) * problem_.timeStep / finest_.time);
    const double own = duct.area() * flowUnit_ / finest_.velocity();
    area += own;
    if (!problem_.openings[i].windkessel) fixedArea += own;
  }
  if (area == 0) return;
  const double lag = static_cast<double>(period_ + 1) / 2;
  const double gain =
      std::min(1.0, safeSquaredLag(problem_, faces.fluidVolume / area / problem_.grid.spacing) / (lag * lag));
  if (floats_) {
    // A chamber behind a narrow outlet is damped critically by less than the impedance of a duct.
    const Point size = problem_.grid.bounds().max - problem_.grid.bounds().min;
    const double share = std::min(gain, std::sqrt(area * std::max({size.x, size.y, size.z}) / faces.fluidVolume));
    // The boundaries answer a pressure at once with the flow that it stands for, so half of the way is all of it.
    const double change = (share * soundImpedance() * outflow / area - absorbing_) / 2;
    absorbing_ += change;
    lift_ -= change;
    for (Outside& outside : openings_) outside.latticePressure += change;
  }
  chargeWindkessels(measured, fixedArea, gain);
}

/// A resistance far above the impedance of sound would overshoot from one measurement to the next. So each outlet goes
/// only that share of the way to its pressure which the answer of its flow completes, and the level takes up their
/// mean.
void OpenBoundaries::chargeWindkessels(const std::vector<OpeningState>& measured, double fixedArea, double gain) {
  struct Outlet {
    Outside* outside;
    double gap;
    double share;
  };
  const double time = static_cast<double>(steps_) * problem_.timeStep;
  const double interval = static_cast<double>(period_) * problem_.timeStep;
  std::vector<Outlet> outlets;
  double weights = fixedArea;
  double weightedGaps = 0;
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    const Opening& opening = problem_.openings[i];
    if (!opening.windkessel) continue;
    Outside& outside = openings_[i];
    const auto& [proximal, distal, compliance, initial] = *opening.windkessel;
    const double charged = compliance * distal > 0 ? -std::expm1(-interval / (compliance * distal)) : 1;
    const double settled = opening.value(opening.center, time) - distal * measured[i].flow;
    outside.storedPressure += charged * (settled - outside.storedPressure);
    const double wanted = outside.storedPressure - proximal * measured[i].flow - levelRiseAt(time);
    const double area = outside.duct.value().area() * flowUnit_ / finest_.velocity();
    const double share = gain / 2 / (1 + (proximal + charged * distal) * area / soundImpedance());
    outlets.push_back({&outside, wanted - outside.latticePressure, share});
    weights += area * share;
    weightedGaps += area * share * outlets.back().gap;
  }
  const double rise = floats_ && !outlets.empty() ? weightedGaps / weights : 0;
  lift_ += rise;
  for (const Outlet& outlet : outlets) outlet.outside->latticePressure += outlet.share * (outlet.gap - rise);
}

double OpenBoundaries::levelRiseAt(double time) const {
  return rampAt(problem_, time) * meanPressure(holders_, time) + lift_;
}

Datum OpenBoundaries::datum() const {
  return {datum_.level + levelRiseAt(static_cast<double>(steps_) * problem_.timeStep), datum_.origin, datum_.gradient};
}

std::vector<OpeningState> OpenBoundaries::withDatum(std::vector<OpeningState> openings) const {
  const Datum present = datum();
  for (std::size_t i = 0; i < openings.size(); ++i) {
    const Opening& opening = problem_.openings[i];
    openings[i].pressure += present.at(opening.center);
    if (opening.windkessel) openings[i].storedPressure = openings_[i].storedPressure + datum_.at(opening.center);
  }
  return openings;
}

std::vector<BodyLoad> OpenBoundaries::withDatum(std::vector<BodyLoad> loads) const {
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const Body& body = problem_.bodies[i];
    for (const OpenEnd& end : body.openEnds) {
      const Point force = end.area * datum().at(body.torqueCenter);
      loads[i].force += force;
      loads[i].torque += cross(end.center - body.torqueCenter, force);
    }
  }
  return loads;
}

double OpenBoundaries::inflowAt(double time) const {
  double sum = 0;
  for (const Opening& opening : problem_.openings)
    sum += setsPressure(opening) ? 0 : opening.value(opening.center, time);
  return sum;
}

bool OpenBoundaries::inflowVaries() const {
  return std::ranges::any_of(problem_.openings,
                             [](const Opening& o) { return !setsPressure(o) && o.value.variesInTime(); });
}

const DevelopedFlow* OpenBoundaries::ductOf(std::size_t opening) const {
  const std::optional<DevelopedFlow>& duct = openings_[opening].duct;
  return duct ? &*duct : nullptr;
}

std::vector<OpeningDrive> OpenBoundaries::drives() const {
  const double time = std::max(static_cast<double>(steps_) - 0.5, 0.0) * problem_.timeStep;
  const double ramp = rampAt(problem_, time);
  std::vector<OpeningDrive> drives;
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    const Opening& opening = problem_.openings[i];
    const Outside& outside = openings_[i];
    const double share = setsPressure(opening) ? 1 : ramp;
    OpeningDrive& drive = drives.emplace_back();
    std::ranges::transform(outside.amplitudes, drive.amplitudes.begin(), [&](double a) { return share * a; });
    if (outside.duct) {
      drive.meanSpeed = share * outside.flow / outside.duct->area();
      drive.densityGradient = 3 * outside.duct->steadyGradient(share * outside.flow);
    }
    if (!setsPressure(opening)) continue;
    const double start = ramp < 1 ? (1 - ramp) * problem_.initialPressure(opening.center, 0) : 0;
    const double given = ramp * opening.value(opening.center, time) + start - levelRiseAt(time);
    drive.excessDensity = (opening.windkessel ? outside.latticePressure : given) / finest_.pressure();
  }
  return drives;
}

void OpenBoundaries::registerState(StateRegistry& registry, const BoundaryMeter& meter) {
  registry.afterRestore([this, &meter] { steps_ = meter.stepCount(); });
  // For readers of a checkpoint. It follows from the rest.
  const auto present = [this] {
    const auto [level, origin, gradient] = datum();
    return std::vector{level, origin.x, origin.y, origin.z, gradient.x, gradient.y, gradient.z};
  };
  registry.add("pressure_datum", present, [](std::span<const double>) {}, StateRegistry::Role::record);
  std::vector<double*> numbers{&lift_, &absorbing_};
  for (Outside& outside : openings_) {
    numbers.insert(numbers.end(), {&outside.flow, &outside.storedPressure, &outside.latticePressure});
    for (double& amplitude : outside.amplitudes) numbers.push_back(&amplitude);
  }
  const auto read = [numbers] {
    std::vector<double> values(numbers.size());
    std::ranges::transform(numbers, values.begin(), [](const double* number) { return *number; });
    return values;
  };
  const auto write = [numbers](std::span<const double> values) {
    for (std::size_t i = 0; i < std::min(values.size(), numbers.size()); ++i) *numbers[i] = values[i];
  };
  registry.add("open_boundaries", read, write, StateRegistry::Role::record);
}

}  // namespace coppice::lbm::detail
