#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "coppice/app/scenario/schedule.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow.hpp"

// Whether a run has stopped changing.
namespace coppice::flow {

/// What an estimate of the error that is left says of a quantity, to follow its name.
std::string changeText(double errorLeft);

/// The test of `run.steady`.
class SteadyWatch {
 public:
  SteadyWatch(lbm::Flow& flow, const FlowCase& flowCase) : flow_(&flow), flowCase_(&flowCase) {}

  /// To be called at every multiple of `run.steady_window`. Collective.
  bool isSteady(std::int64_t step);
  /// Why the flow is not steady, as a clause.
  std::string whatIsLeft() const;
  void registerState(StateRegistry& state);

 private:
  void endWindow(std::int64_t step);
  double heatChange();
  /// The largest share of the way to its steady pressure that a Windkessel has yet to go. Collective.
  double chargeLeft();
  /// An estimate, relative to the flow. Infinite before there is one.
  double errorLeft() const;
  /// Whether the mean velocity or the force on the bodies changes ever faster, however small that still is.
  bool isGrowing() const;
  std::vector<double> column(std::size_t index) const;

  lbm::Flow* flow_;
  const FlowCase* flowCase_;
  std::vector<double> windows_;      ///< A row for each of the latest.
  std::vector<double> earlierHeat_;  ///< For each scalar, the flows through the faces and bodies, and then its means.
};

/// The mean velocity over a run, which tells whether a permeability has settled where `run.steady` does not.
class MeanVelocityRecord {
 public:
  static constexpr double tolerance = 2e-3;

  static detail::Schedule schedule(const FlowCase& flowCase);

  void add(std::int64_t step, const Point& velocity) { samples_.emplace_back(step, velocity); }
  /// An estimate, relative to the last sample, from the last tenths of the run.
  double errorLeft(const FlowCase& flowCase) const;
  void registerState(StateRegistry& state);

 private:
  std::vector<std::pair<std::int64_t, Point>> samples_;
};

}  // namespace coppice::flow
