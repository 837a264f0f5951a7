#include "coppice/flow/monitors/step_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

struct Bounds {
  double speed;
  double localDensity;
  double bulkDensity;
};

/// A turbulent flow has brief peaks, and its model's error hides more of the lattice's.
Bounds boundsOf(const lbm::FlowProblem& problem) {
  return problem.smagorinskyConstant > 0 ? Bounds{0.2, 0.12, 0.03} : Bounds{0.13, 0.04, 0.015};
}

/// The share of its bound at which a new step aims to put the speed, and the root of that for the densities.
constexpr double aimedShare = 0.65;

/// The sound of a sudden start, or of a jump in a curve, compresses the fluid only for a while.
double echoSteps(const FlowCase& flowCase) { return 4 * soundCrossingSteps(flowCase.domain); }

}  // namespace

StepWatch::StepWatch(lbm::Flow& flow, const FlowCase& flowCase)
    : flow_(&flow),
      case_(&flowCase),
      inflow_(largestFlow(flowCase, flowCase.timeAt(flowCase.steps))),
      holdsPressure_(holdsPressure(flowCase)) {}

bool StepWatch::looksAt(std::int64_t step) {
  return step == 30 || (step > 0 && step % (step <= 3000 ? 100 : 500) == 0);
}

std::vector<detail::Schedule> StepWatch::schedules() {
  return {detail::Schedule::every(static_cast<double>(detail::maxSteps), 30), detail::Schedule::every(100)};
}

StepWatch::Sight StepWatch::measure() {
  const lbm::FlowProblem& problem = case_->problem;
  const lbm::FlowExtremes extremes = flow_->extremes();
  // Where walls meet at different velocities, the pressure is singular, and that of the corner's cell is harmless.
  const double corner = 10 * problem.density * problem.viscosity * extremes.maxSpeed / problem.grid.spacing;
  const double range = extremes.maxPressure - extremes.minPressure;
  // The totals take a pass of their own.
  const bool mayLoseMuch = inflow_ > 0 && compressionBy(range, problem) > boundsOf(problem).bulkDensity;
  // The dissipation leaves out the drag of porous zones.
  const double viscous = mayLoseMuch ? std::min(range, flow_->totals().dissipation / inflow_) : 0;
  const double loss = hasPorousZone(problem) && inflow_ > 0 ? range : viscous;
  const double level = holdsPressure_ ? std::max({0.0, extremes.minPressure, -extremes.maxPressure}) : 0;
  return {.step = static_cast<double>(flow_->stepCount()),
          .speed = extremes.maxSpeed * problem.timeStep / problem.grid.spacing,
          // In a tunnel the speed bounds the pressure, but for a few cells that are shut in, as under a tyre.
          .localDensity = case_->tunnel ? 0 : compressionBy(std::max(0.0, range - corner), problem),
          .bulkDensity = compressionBy(loss + level, problem)};
}

/// The speed that has lasted for two looks, unless it is far too high, and the densities that have outlasted an echo.
StepWatch::Sight StepWatch::lasting() const {
  Sight least = sights_.back();
  constexpr double largestBriefExcess = 1.4;
  if (least.speed < largestBriefExcess * boundsOf(case_->problem).speed) {
    least.speed = std::min(least.speed, sights_.size() > 1 ? sights_[sights_.size() - 2].speed : 0);
  }
  for (const Sight& sight : std::views::reverse(sights_)) {
    least.localDensity = std::min(least.localDensity, sight.localDensity);
    least.bulkDensity = std::min(least.bulkDensity, sight.bulkDensity);
    if (sight.step <= least.step - echoSteps(*case_)) return least;
  }
  return {.step = least.step, .speed = least.speed};
}

/// The factor by which the speed will yet rise: with the ramp and the inflow, or else as it has lately.
double StepWatch::growthAhead() const {
  const Sight& now = sights_.back();
  const double time = now.step * case_->problem.timeStep;
  const double ramp = case_->problem.rampTime;
  const double ramped = time < ramp ? std::pow(std::sin(std::numbers::pi / 2 * time / ramp), 2) : 1;
  const double driven = ramped * (inflow_ > 0 ? largestFlow(*case_, time) / inflow_ : 1);
  if (driven < 0.95) return 1 / std::max(driven, 0.1);
  const auto before = std::ranges::find_if(sights_, [&](const Sight& sight) { return 4 * sight.step >= 3 * now.step; });
  if (before->step == now.step || before->speed >= now.speed) return 1;
  const double stepsAhead = std::min(now.step, static_cast<double>(case_->steps) - now.step);
  return std::min(3.0, 1 + (1 - before->speed / now.speed) * stepsAhead / (now.step - before->step));
}

double StepWatch::stepFor(const Sight& sight) const {
  const Bounds bounds = boundsOf(case_->problem);
  const double excess = std::max({sight.speed / bounds.speed, std::sqrt(sight.localDensity / bounds.localDensity),
                                  std::sqrt(sight.bulkDensity / bounds.bulkDensity)});
  return case_->problem.timeStep / excess;
}

std::optional<Retry> StepWatch::look(double allowance) {
  const Sight now = measure();
  if (!std::isfinite(now.speed + now.localDensity + now.bulkDensity)) return std::nullopt;
  sights_.push_back(now);
  const double oldest = std::min(now.step / 2, now.step - 2 * echoSteps(*case_) - 500);
  std::erase_if(sights_, [&](const Sight& sight) { return sight.step < oldest; });

  const Sight seen = lasting();
  if (allowance * stepFor(seen) >= case_->problem.timeStep) return std::nullopt;
  const bool isFast = seen.speed > boundsOf(case_->problem).speed;
  const double speed = now.speed * case_->problem.grid.spacing / case_->problem.timeStep;
  const std::string what = isFast ? fmt::format("the flow reached {:.3g} m/s, a Mach number of {:.2g} on the lattice",
                                                speed, now.speed * std::numbers::sqrt3)
                                  : fmt::format("the flow's pressure changed the density on the lattice by {:.2g}%",
                                                100 * std::max(seen.localDensity, seen.bulkDensity));
  const double growth = growthAhead();
  // A jet may be held back by the very compression that it causes.
  const Sight basis = isFast ? now : Sight{now.step, now.speed, seen.localDensity, now.bulkDensity};
  return Retry{.timeStep = aimedShare * stepFor(basis) / growth,
               .cause = fmt::format("at {:.3g} s, {}", case_->timeAt(flow_->stepCount()), what),
               .speed = growth * speed};
}

std::optional<Retry> StepWatch::afterDivergence() const {
  // A flow that blows up at a low speed lacks viscosity on the lattice, and has even less on a shorter step.
  if (sights_.empty() || stepFor({.speed = sights_.back().speed}) / growthAhead() >= case_->problem.timeStep) {
    return std::nullopt;
  }
  return Retry{case_->problem.timeStep / 3, "the flow outran the lattice and diverged"};
}

void StepWatch::registerState(StateRegistry& state) {
  const auto read = [this] {
    std::vector<double> rows;
    for (const Sight& s : sights_) rows.insert(rows.end(), {s.step, s.speed, s.localDensity, s.bulkDensity});
    return rows;
  };
  const auto write = [this](std::span<const double> rows) {
    for (; rows.size() >= 4; rows = rows.subspan(4)) sights_.push_back({rows[0], rows[1], rows[2], rows[3]});
  };
  state.add("step_watch", read, write, StateRegistry::Role::record);
}

}  // namespace coppice::flow
