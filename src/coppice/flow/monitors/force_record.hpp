#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/app/scenario/schedule.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/flow/monitors/coefficients.hpp"
#include "coppice/flow/monitors/statistics.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// The coefficients of each account since `average_from`, at equal intervals.
class ForceRecord {
 public:
  enum class Trend : std::uint8_t { settled, drifts, grows };

  /// The uncertainties include a drift, and are not numbers while the force's swings grow.
  struct Summary {
    std::array<Statistics, coefficientNames.size()> of;
    Trend trend = Trend::settled;
    std::optional<double> strouhal;
  };

  explicit ForceRecord(const FlowCase& flowCase);

  const std::vector<Account>& accounts() const { return accounts_; }

  detail::Schedule schedule() const;
  /// Takes a state that is due, or the last of a run. That one goes again if the run is continued. Collective.
  void add(lbm::Flow& flow);
  void clear();
  /// Nothing for an account with no samples or no finite coefficients.
  std::optional<Summary> summary(std::size_t account) const;

  // For a tunnel.
  /// The later part of the run on its coarse grid, and some states after it, which `addCoarse` ignores.
  detail::Schedule coarseSchedule() const;
  void addCoarse(lbm::Flow& flow);
  /// The total's mean drag, less that on the coarse grid.
  std::optional<double> gridChange() const;
  /// Whether the total's mean drag is known to the tolerance.
  bool hasSettled(std::int64_t step) const;

  void registerState(StateRegistry& state);

  /// For the tables: at most a few hundred of the states on the schedule, as a row reads all samples so far.
  detail::Schedule runningSchedule() const;
  detail::Words runningColumns() const;
  std::vector<double> runningRow(std::int64_t step) const;
  detail::Words coefficientColumns() const;
  std::vector<double> coefficientRow(std::int64_t step) const;

 private:
  using Series = std::array<std::vector<double>, coefficientNames.size()>;

  const FlowCase* flowCase_;
  std::vector<Account> accounts_;
  std::int64_t intervalSteps_;
  std::vector<Series> series_;
  bool endsOffSchedule_ = false;
  std::vector<double> coarseDrag_;
};

}  // namespace coppice::flow
