#include "coppice/flow/monitors/force_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/flow/estimates/round_off.hpp"

namespace coppice::flow {
namespace {

/// Short against any vortex shedding, which takes hundreds of steps, unless the samples would fill the memory, or the
/// sums over many groups would cost as much as the steps. It is odd, so that a flicker from step to step averages out.
std::int64_t sampleInterval(const FlowCase& flowCase, std::int64_t accounts) {
  const std::int64_t groups = accounts - std::ssize(flowCase.bodies);
  const std::int64_t usual = std::max<std::int64_t>(9, groups >> (flowCase.refine.finestLevel + 1));
  constexpr double mostSamples = 1 << 22;
  const std::int64_t window = flowCase.steps - flowCase.averageFromStep;
  const double forMemory = static_cast<double>(window) * static_cast<double>(accounts) / mostSamples;
  return std::max<std::int64_t>(std::min(usual, window / 100), std::llround(forMemory)) | 1;
}

void allowForTrend(std::span<const std::vector<double>> series, double noise, ForceRecord::Summary& summary) {
  const double force = std::hypot(summary.of[drag].mean, summary.of[lift].mean);
  // A lift that begins to swing will move the drag too, however steady that still is.
  const bool grows = swingsGrow(series[drag], noise * force) || swingsGrow(series[lift], noise * force);
  if (grows) summary.trend = ForceRecord::Trend::grows;
  constexpr double largestQuietDrift = 0.01;
  for (std::size_t k = 0; k < series.size(); ++k) {
    const double error = driftError(series[k]);
    summary.of.at(k).uncertainty = grows ? NAN : std::max(summary.of.at(k).uncertainty, error);
    if (!grows && k <= lift && error > largestQuietDrift * force) summary.trend = ForceRecord::Trend::drifts;
  }
}

constexpr Statistics unknown{NAN, NAN, NAN, NAN};

}  // namespace

ForceRecord::ForceRecord(const FlowCase& flowCase)
    : flowCase_(&flowCase),
      accounts_(accountsOf(flowCase)),
      intervalSteps_(sampleInterval(flowCase, std::ssize(accounts_))),
      series_(accounts_.size()) {}

detail::Schedule ForceRecord::schedule() const {
  return detail::Schedule::every(static_cast<double>(intervalSteps_), flowCase_->averageFromStep);
}

void ForceRecord::add(lbm::Flow& flow) {
  const std::vector<lbm::BodyLoad> bodies = flow.loads();
  const bool hasGroups = std::ranges::count(accounts_, Account::Kind::group, &Account::kind) > 0;
  const std::vector<lbm::BodyLoad> parts = hasGroups ? flow.loads(lbm::LoadsOf::parts) : std::vector<lbm::BodyLoad>();
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    const Coefficients now = coefficientsOf(accounts_[i], *flowCase_, loadOn(accounts_[i], *flowCase_, bodies, parts));
    for (std::size_t k = 0; k < now.size(); ++k) {
      std::vector<double>& samples = series_[i].at(k);
      if (endsOffSchedule_ && !samples.empty()) samples.pop_back();
      samples.push_back(now.at(k));
    }
  }
  endsOffSchedule_ = !schedule().isDue(flow.stepCount());
}

void ForceRecord::clear() {
  intervalSteps_ = sampleInterval(*flowCase_, std::ssize(accounts_));
  std::ranges::fill(series_, Series());
  endsOffSchedule_ = false;
}

std::optional<ForceRecord::Summary> ForceRecord::summary(std::size_t account) const {
  const Series& series = series_.at(account);
  if (series[drag].empty() || !std::isfinite(series[drag].back())) return std::nullopt;
  Summary summary;
  std::ranges::transform(series, summary.of.begin(),
                         [](const auto& all) { return all.empty() ? unknown : statisticsOf(all); });
  allowForTrend(series, roundOffNoise(flowCase_->problem), summary);
  // Sound that is left from the start ripples the lift by less than this.
  const double noise = 0.01 * std::hypot(summary.of[drag].mean, summary.of[lift].mean);
  if (const auto period = oscillationPeriod(series[lift], noise)) {
    const BodyReference& reference = flowCase_->bodies[accounts_[account].body];
    summary.strouhal = reference.length / (reference.velocity * *period * flowCase_->timeAt(intervalSteps_));
  }
  return summary;
}

detail::Schedule ForceRecord::coarseSchedule() const {
  return detail::Schedule::every(3, flowCase_->coarseSteps * 3 / 5);
}

void ForceRecord::addCoarse(lbm::Flow& flow) {
  if (flow.stepCount() > flowCase_->coarseSteps) return;
  const Account& total = accounts_.back();
  coarseDrag_.push_back(coefficientsOf(total, *flowCase_, loadOn(total, *flowCase_, flow.loads(), {}))[drag]);
}

std::optional<double> ForceRecord::gridChange() const {
  if (coarseDrag_.empty() || series_.back()[drag].empty()) return std::nullopt;
  return statisticsOf(series_.back()[drag]).mean - statisticsOf(coarseDrag_).mean;
}

bool ForceRecord::hasSettled(std::int64_t step) const {
  const Tunnel& tunnel = flowCase_->tunnel.value();
  if (flowCase_->timeAt(step - flowCase_->averageFromStep) < Passages::leastAveraged * tunnel.passageTime) return false;
  const std::optional<Summary> total = summary(accounts_.size() - 1);
  return total && total->trend == Trend::settled &&
         total->of[drag].uncertainty < tunnel.tolerance * std::abs(total->of[drag].mean);
}

void ForceRecord::registerState(StateRegistry& state) {
  constexpr auto record = StateRegistry::Role::record;
  state.addNumber("sample_interval", intervalSteps_, record);
  state.addNumber("samples_end_off_schedule", endsOffSchedule_, record);
  for (std::size_t account = 0; account < series_.size(); ++account) {
    for (std::size_t k = 0; k < coefficientNames.size(); ++k)
      state.addNumbers(fmt::format("{}_{}", coefficientNames.at(k), account), series_[account].at(k), record);
  }
  if (flowCase_->tunnel) state.addNumbers("coarse_drag", coarseDrag_, record);
}

detail::Schedule ForceRecord::runningSchedule() const {
  constexpr std::int64_t mostRows = 500;
  const std::int64_t samples = (flowCase_->steps - flowCase_->averageFromStep) / intervalSteps_;
  // A tunnel's run seldom takes all the steps that it may.
  const std::int64_t rowSteps = intervalSteps_ * (1 + samples / (flowCase_->tunnel ? 4 * mostRows : mostRows));
  return detail::Schedule::every(static_cast<double>(rowSteps), flowCase_->averageFromStep);
}

detail::Words ForceRecord::runningColumns() const {
  detail::Words names{"step", "time"};
  for (const Account& account : accounts_) {
    if (account.velocity == 0 || account.kind == Account::Kind::group) continue;
    for (const char* coefficient : {"_drag", "_lift"}) {
      for (const char* suffix : {"", "_mean", "_uncertainty"}) names.push_back(account.name + coefficient + suffix);
    }
  }
  return names;
}

std::vector<double> ForceRecord::runningRow(std::int64_t step) const {
  std::vector<double> row{static_cast<double>(step), flowCase_->timeAt(step)};
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    if (accounts_[i].velocity == 0 || accounts_[i].kind == Account::Kind::group) continue;
    const std::optional<Summary> soFar = summary(i);
    for (const std::size_t k : {drag, lift}) {
      const Statistics statistics = soFar ? soFar->of.at(k) : unknown;
      row.insert(row.end(), {series_[i].at(k).back(), statistics.mean, statistics.uncertainty});
    }
  }
  return row;
}

detail::Words ForceRecord::coefficientColumns() const {
  detail::Words names{"step", "time"};
  for (const Account& account : accounts_) {
    if (account.velocity == 0) continue;
    for (const char* coefficient : coefficientNames) names.push_back(account.name + "_" + coefficient);
  }
  return names;
}

std::vector<double> ForceRecord::coefficientRow(std::int64_t step) const {
  std::vector<double> row{static_cast<double>(step), flowCase_->timeAt(step)};
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    if (accounts_[i].velocity == 0) continue;
    for (const std::vector<double>& samples : series_[i]) row.push_back(samples.back());
  }
  return row;
}

}  // namespace coppice::flow
