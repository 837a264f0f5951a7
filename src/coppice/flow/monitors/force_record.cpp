#include "coppice/flow/monitors/force_record.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/flow/estimates/round_off.hpp"

namespace coppice::flow {
namespace {

/// Short against any vortex shedding, which takes hundreds of steps, unless the samples would fill the memory. It is
/// odd, so that a flicker from step to step averages out.
std::int64_t sampleInterval(const FlowCase& flowCase) {
  constexpr std::int64_t usual = 9;
  constexpr double mostSamples = 1 << 22;
  const std::int64_t window = flowCase.steps - flowCase.averageFromStep;
  const double forMemory = static_cast<double>(window) * static_cast<double>(flowCase.bodies.size()) / mostSamples;
  return std::max<std::int64_t>(std::min(usual, window / 100), std::llround(forMemory)) | 1;
}

void allowForTrend(std::span<const double> drag, std::span<const double> lift, double noise,
                   ForceRecord::Summary& summary) {
  const double force = std::hypot(summary.drag.mean, summary.lift.mean);
  // A lift that begins to swing will move the drag too, however steady that still is.
  if (swingsGrow(drag, noise * force) || swingsGrow(lift, noise * force)) {
    summary.trend = ForceRecord::Trend::grows;
    summary.drag.uncertainty = summary.lift.uncertainty = NAN;
    return;
  }
  constexpr double largestQuietDrift = 0.01;
  for (const auto& [samples, statistics] : {std::pair{drag, &summary.drag}, std::pair{lift, &summary.lift}}) {
    const double error = driftError(samples);
    statistics->uncertainty = std::max(statistics->uncertainty, error);
    if (error > largestQuietDrift * force) summary.trend = ForceRecord::Trend::drifts;
  }
}

}  // namespace

Coefficients coefficientsOf(const FlowCase& flowCase, std::size_t body, const lbm::BodyLoad& load) {
  const BodyReference& reference = flowCase.bodies.at(body);
  const double dynamicPressure = flowCase.problem.density * reference.velocity * reference.velocity / 2;
  const Point scaled = load.force / (flowCase.domain.depth() * dynamicPressure * reference.area);
  return {dot(scaled, flowCase.wind.direction), dot(scaled, flowCase.wind.liftDirection(flowCase.domain.dimensions))};
}

ForceRecord::ForceRecord(const FlowCase& flowCase)
    : flowCase_(&flowCase), intervalSteps_(sampleInterval(flowCase)), series_(flowCase.bodies.size()) {}

detail::Schedule ForceRecord::schedule() const {
  return detail::Schedule::every(static_cast<double>(intervalSteps_), flowCase_->averageFromStep);
}

detail::Schedule ForceRecord::runningSchedule() const {
  constexpr std::int64_t mostRows = 500;
  const std::int64_t samples = (flowCase_->steps - flowCase_->averageFromStep) / intervalSteps_;
  const std::int64_t rowSteps = intervalSteps_ * (1 + samples / mostRows);
  return detail::Schedule::every(static_cast<double>(rowSteps), flowCase_->averageFromStep);
}

detail::Words ForceRecord::runningColumns() const {
  detail::Words names{"step", "time"};
  for (const BodyReference& body : flowCase_->bodies) {
    if (body.velocity == 0) continue;
    for (const char* coefficient : {"_drag", "_lift"}) {
      for (const char* suffix : {"", "_mean", "_uncertainty"}) names.push_back(body.name + coefficient + suffix);
    }
  }
  return names;
}

std::vector<double> ForceRecord::runningRow(std::int64_t step) const {
  std::vector<double> row{static_cast<double>(step), flowCase_->timeAt(step)};
  for (std::size_t body = 0; body < series_.size(); ++body) {
    if (flowCase_->bodies[body].velocity == 0) continue;
    const Statistics none{.mean = NAN, .uncertainty = NAN};
    const Summary soFar = summary(body).value_or(Summary{none, none});
    row.insert(row.end(), {series_[body].drag.back(), soFar.drag.mean, soFar.drag.uncertainty,
                           series_[body].lift.back(), soFar.lift.mean, soFar.lift.uncertainty});
  }
  return row;
}

void ForceRecord::add(std::int64_t step, const std::vector<lbm::BodyLoad>& loads) {
  for (std::size_t body = 0; body < series_.size(); ++body) {
    Series& series = series_[body];
    if (endsOffSchedule_) {
      series.drag.pop_back();
      series.lift.pop_back();
    }
    const Coefficients coefficients = coefficientsOf(*flowCase_, body, loads.at(body));
    series.drag.push_back(coefficients.drag);
    series.lift.push_back(coefficients.lift);
  }
  endsOffSchedule_ = !schedule().isDue(step);
}

void ForceRecord::registerState(StateRegistry& state) {
  constexpr auto record = StateRegistry::Role::record;
  state.addNumber("sample_interval", intervalSteps_, record);
  state.addNumber("samples_end_off_schedule", endsOffSchedule_, record);
  for (std::size_t body = 0; body < series_.size(); ++body) {
    state.addNumbers("drag_" + std::to_string(body), series_[body].drag, record);
    state.addNumbers("lift_" + std::to_string(body), series_[body].lift, record);
  }
}

std::optional<ForceRecord::Summary> ForceRecord::summary(std::size_t body) const {
  const Series& series = series_.at(body);
  if (series.drag.empty() || !std::isfinite(series.drag.back())) return std::nullopt;
  Summary summary{statisticsOf(series.drag), statisticsOf(series.lift)};
  allowForTrend(series.drag, series.lift, roundOffNoise(flowCase_->problem), summary);
  // Sound that is left from the start ripples the lift by less than this.
  const double noise = 0.01 * std::hypot(summary.drag.mean, summary.lift.mean);
  if (const auto period = oscillationPeriod(series.lift, noise)) {
    const BodyReference& reference = flowCase_->bodies[body];
    summary.strouhal = reference.length / (reference.velocity * *period * flowCase_->timeAt(intervalSteps_));
  }
  return summary;
}

}  // namespace coppice::flow
