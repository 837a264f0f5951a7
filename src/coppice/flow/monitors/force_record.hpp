#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/app/scenario/schedule.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/monitors/statistics.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// A force over the body's dynamic pressure and area. Not finite where either is 0.
struct Coefficients {
  double drag = 0;
  double lift = 0;
};

Coefficients coefficientsOf(const FlowCase& flowCase, std::size_t body, const lbm::BodyLoad& load);

/// The bodies' coefficients since `average_from`, at equal intervals.
class ForceRecord {
 public:
  enum class Trend : std::uint8_t { settled, drifts, grows };

  /// The uncertainties include a drift, and are not numbers while the force's swings grow.
  struct Summary {
    Statistics drag;
    Statistics lift;
    Trend trend = Trend::settled;
    std::optional<double> strouhal;
  };

  explicit ForceRecord(const FlowCase& flowCase);

  detail::Schedule schedule() const;
  /// Takes a state that is due, or the last of a run. That one goes again if the run is continued.
  void add(std::int64_t step, const std::vector<lbm::BodyLoad>& loads);
  /// Nothing for a body with no samples or no finite coefficients.
  std::optional<Summary> summary(std::size_t body) const;

  void registerState(StateRegistry& state);

  /// For forces.csv: at most a few hundred of the states on the schedule, as a row reads all samples so far.
  detail::Schedule runningSchedule() const;
  detail::Words runningColumns() const;
  std::vector<double> runningRow(std::int64_t step) const;

 private:
  struct Series {
    std::vector<double> drag;
    std::vector<double> lift;
  };

  const FlowCase* flowCase_;
  std::int64_t intervalSteps_;
  std::vector<Series> series_;
  bool endsOffSchedule_ = false;
};

}  // namespace coppice::flow
