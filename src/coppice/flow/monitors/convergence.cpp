#include "coppice/flow/monitors/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/round_off.hpp"
#include "coppice/flow/estimates/settling.hpp"
#include "coppice/flow/estimates/temperatures.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

/// Where a window's row has its last step, its two changes, two vectors, each followed by its scale, and the charge
/// left.
constexpr std::size_t stepColumn = 0;
constexpr std::size_t velocityChangeColumn = 1;
constexpr std::size_t heatChangeColumn = 2;
constexpr std::size_t meanVelocityColumn = 3;
constexpr std::size_t forceColumn = 7;
constexpr std::size_t chargeColumn = 11;
constexpr std::size_t windowColumns = 12;

/// Until then, the wake of a symmetric body may hide an instability that grows from round-off.
double incubationTime(const FlowCase& flowCase, double meanSpeed) {
  constexpr double leastUnstableReynolds = 40;
  constexpr double passages = 100;
  const double speed = flowCase.wind.speed > 0 ? flowCase.wind.speed : meanSpeed;
  double longest = 0;
  for (const BodyReference& body : flowCase.bodies) {
    const double width = std::min(body.length, flowCase.pores.size);
    if (body.isHollow || speed * width <= leastUnstableReynolds * flowCase.problem.viscosity) continue;
    longest = std::max(longest, passages * width / speed);
  }
  return longest;
}

/// A fluid that its yield stress holds, or whose pressure balances a field of force, only trembles.
bool isHeldAtRest(const FlowCase& flowCase, const lbm::FlowTotals& totals) {
  const double speed = std::sqrt(2 * totals.kineticEnergy / totals.mass);
  const double driven = flowCase.units.referenceVelocity;
  const bool isUnyielded = totals.unyieldedVolume > 0.98 * totals.mass / flowCase.problem.density;
  if (isUnyielded) return speed <= std::min(flowCase.steady.value().tolerance, 1e-3) * driven;
  return hasDrivingZone(flowCase.problem) && speed <= roundOffNoise(flowCase.problem) * driven;
}

}  // namespace

std::string changeText(double errorLeft) {
  return errorLeft < 0.5 ? fmt::format("may yet change by about {:.2g}%", 100 * errorLeft) : "is still changing";
}

std::string SteadyWatch::whatIsLeft() const {
  if (isGrowing()) return "the flow's changes are growing, as they do in a slow start or an instability";
  const double left = errorLeft();
  if (!(left < flowCase_->steady.value().tolerance)) return "the flow " + changeText(left);
  const double incubation = incubationTime(*flowCase_, column(meanVelocityColumn + 3).back());
  if (flowCase_->timeAt(flowCase_->steps) >= incubation) return "the boundaries' values are still changing";
  return fmt::format("at this Reynolds number, an instability of the wake may take until {:.3g} s to show", incubation);
}

bool SteadyWatch::isSteady(std::int64_t step) {
  const auto [tolerance, shortestWindow] = flowCase_->steady.value();
  // Windows lengthen with the run, so that a slow drift outgrows the round-off in them.
  const std::int64_t earlier = windows_.empty() ? -1 : std::llround(column(stepColumn).back());
  if (earlier < 0 || step - earlier >= std::max(shortestWindow, earlier / 16)) {
    endWindow(step);
  } else if (step != earlier) {
    return false;
  }
  if (!(errorLeft() < tolerance) || isGrowing()) return false;
  const std::vector<double> steps = column(stepColumn);
  const std::int64_t start = std::llround(steps[steps.size() - 3]);
  return flowCase_->timeAt(start) >= flowCase_->problem.rampTime &&
         flowCase_->timeAt(step) >= incubationTime(*flowCase_, column(meanVelocityColumn + 3).back()) &&
         boundariesStayFrom(*flowCase_, start, tolerance);
}

void SteadyWatch::endWindow(std::int64_t step) {
  const lbm::FlowTotals totals = flow_->totals();
  const bool isHeld = isHeldAtRest(*flowCase_, totals);
  const Point mean = isHeld ? Point{} : totals.meanVelocity;
  const double change = flow_->velocityChange();
  Point force;
  double count = 0;
  // Unequal weights, so that bodies which shed in opposite phase do not cancel.
  for (const lbm::BodyLoad& load : flow_->loads()) force = force + load.force / ++count;
  windows_.insert(windows_.end(), {static_cast<double>(step), isHeld ? 0 : change, heatChange(), mean.x, mean.y, mean.z,
                                   std::sqrt(2 * totals.kineticEnergy / totals.mass), force.x, force.y, force.z,
                                   magnitude(force), chargeLeft()});
  constexpr std::size_t keptWindows = 9;
  if (windows_.size() > keptWindows * windowColumns) windows_.erase(windows_.begin(), windows_.begin() + windowColumns);
}

std::vector<double> SteadyWatch::column(std::size_t index) const {
  std::vector<double> values;
  for (; index < windows_.size(); index += windowColumns) values.push_back(windows_[index]);
  return values;
}

double SteadyWatch::errorLeft() const {
  const std::vector<double> steps = column(stepColumn);
  const double flushing = flushingTime(*flowCase_, flowCase_->timeAt(flowCase_->steps));
  const auto leftOf = [&](std::size_t index, double diffusionTime) {
    const std::vector<double> sizes = column(index);
    std::vector<Change> changes;
    for (std::size_t i = 1; i < sizes.size(); ++i) changes.push_back({steps[i - 1], steps[i], sizes[i]});
    return changeToCome(changes, std::min(flushing, diffusionTime) / flowCase_->problem.timeStep,
                        roundOffNoise(flowCase_->problem));
  };
  const double ofVelocity = std::max(leftOf(velocityChangeColumn, viscousTime(*flowCase_)),
                                     windows_.empty() ? 0 : column(chargeColumn).back());
  if (flowCase_->problem.allScalars().empty()) return ofVelocity;
  return std::max(ofVelocity, leftOf(heatChangeColumn, conductionTime(*flowCase_)));
}

bool SteadyWatch::isGrowing() const {
  if (windows_.empty()) return false;
  for (const std::size_t first : {meanVelocityColumn, forceColumn}) {
    const double noise = roundOffNoise(flowCase_->problem) * column(first + 3).back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (gathersPace(column(first + axis), noise)) return true;
    }
  }
  return false;
}

double SteadyWatch::chargeLeft() {
  const std::vector<lbm::Opening>& given = flowCase_->problem.openings;
  if (std::ranges::none_of(given, [](const lbm::Opening& opening) { return opening.windkessel.has_value(); })) return 0;
  const std::vector<lbm::OpeningState> states = flow_->openings();
  double left = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::optional<lbm::Windkessel>& windkessel = given[i].windkessel;
    if (!windkessel || windkessel->compliance * windkessel->distalResistance == 0) continue;
    const double distal = given[i].value(given[i].center, flowCase_->timeAt(flow_->stepCount()));
    const double stored = states[i].storedPressure - distal;
    const double steady = -states[i].flow * windkessel->distalResistance;
    // One that drains ends with no pressure to compare with.
    const double scale = steady * stored > 0 ? std::abs(steady) : std::abs(windkessel->initialPressure - distal);
    if (steady != stored) left = std::max(left, std::abs(steady - stored) / std::max(scale, std::abs(stored)));
  }
  return left;
}

/// The velocity alone would call a fluid steady that rests while it warms.
double SteadyWatch::heatChange() {
  const std::vector<double> earlier = std::exchange(earlierHeat_, {});
  double change = 0;
  for (const lbm::Scalar& scalar : flowCase_->problem.allScalars()) {
    const lbm::HeatFlows flows = flow_->scalarFlows(scalar.name);
    const std::size_t first = earlierHeat_.size();
    earlierHeat_.insert(earlierHeat_.end(), flows.faces.begin(), flows.faces.end());
    earlierHeat_.insert(earlierHeat_.end(), flows.bodies.begin(), flows.bodies.end());
    const std::size_t means = earlierHeat_.size();
    earlierHeat_.push_back(flows.meanTemperature);
    if (flowCase_->problem.hasConductors()) {
      earlierHeat_.insert(earlierHeat_.end(), flows.bodyTemperatures.begin(), flows.bodyTemperatures.end());
    }
    const double spread = estimateSpread(*flowCase_, scalar, flowCase_->timeAt(flowCase_->steps));
    if (earlier.size() < earlierHeat_.size()) change = std::numeric_limits<double>::infinity();
    if (std::isinf(change)) continue;

    // What conduction carries along the domain is the scale for flows that die away.
    const detail::Domain& domain = flowCase_->domain;
    double ofFlows = scalar.diffusivity * spread * product(domain.size()) / std::pow(domain.longestSide(), 2);
    for (std::size_t i = first; i < means; ++i) ofFlows = std::max(ofFlows, std::abs(earlierHeat_[i]));
    for (std::size_t i = first; i < earlierHeat_.size(); ++i) {
      // A source of a user's own has no estimate.
      const double scale = i < means ? ofFlows : (spread > 0 ? spread : std::abs(earlierHeat_[i] - scalar.reference));
      if (scale > 0) change = std::max(change, std::abs(earlierHeat_[i] - earlier[i]) / scale);
    }
  }
  return change;
}

void SteadyWatch::registerState(StateRegistry& state) {
  state.addNumbers("steady_windows", windows_, StateRegistry::Role::record);
  state.addNumbers("steady_heat", earlierHeat_, StateRegistry::Role::record);
}

void MeanVelocityRecord::registerState(StateRegistry& state) {
  const auto read = [this] {
    std::vector<double> rows;
    for (const auto& [step, u] : samples_) rows.insert(rows.end(), {static_cast<double>(step), u.x, u.y, u.z});
    return rows;
  };
  const auto write = [this](std::span<const double> rows) {
    for (; rows.size() >= 4; rows = rows.subspan(4)) add(std::llround(rows[0]), {rows[1], rows[2], rows[3]});
  };
  state.add("mean_velocities", read, write, StateRegistry::Role::record);
}

detail::Schedule MeanVelocityRecord::schedule(const FlowCase& flowCase) {
  // Even, so that a flicker from step to step does not count as a change.
  return detail::Schedule::every(static_cast<double>(2 * std::max<std::int64_t>(flowCase.steps / 200, 5)));
}

double MeanVelocityRecord::errorLeft(const FlowCase& flowCase) const {
  if (samples_.empty()) return std::numeric_limits<double>::infinity();
  const auto [lastStep, last] = samples_.back();
  std::vector<Change> changes;
  auto [until, later] = samples_.back();
  double farthest = 0;
  for (const auto& [step, velocity] : std::views::reverse(samples_)) {
    farthest = std::max(farthest, magnitude(velocity - later));
    if (10 * (until - step) < std::max<std::int64_t>(lastStep, 1)) continue;
    const double size = farthest == 0 ? 0 : farthest / magnitude(last);
    changes.insert(changes.begin(), {static_cast<double>(step), static_cast<double>(until), size});
    until = step;
    later = velocity;
    farthest = 0;
  }
  return changeToCome(changes, viscousTime(flowCase) / flowCase.problem.timeStep, roundOffNoise(flowCase.problem));
}

}  // namespace coppice::flow
