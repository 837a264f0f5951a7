#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/numerical_method.hpp"
#include "coppice/app/results/field_views.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/app/run/app_readings.hpp"
#include "coppice/app/run/time_loop.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {

/// What a scenario asks of a run.
struct RunPlan {
  std::optional<Domain> domain;    ///< A method without one has no views, probes or history but its own.
  std::optional<double> timeStep;  ///< Without it, time counts steps.
  bool refines = false;
  std::int64_t steps = 0;
  OutputSettings output;
  ViewSettings views;
  std::vector<ProbeSettings> probes;
  CheckpointSettings checkpoints;
  Words ownResults;  ///< Shell patterns of the files that only this method writes.
  AppReadings readings;

  double timeAt(std::int64_t step) const { return static_cast<double>(step) * timeStep.value_or(1); }
};

/// What one probe reads.
struct ProbeSource {
  Words fields;
  Words columns;                      ///< For all their components.
  std::optional<Probe::Walls> walls;  ///< Of a method that has the field "solid".

  /// A field that has values in some solids too, which points in those then read.
  struct InSolids {
    std::string field, column;
    std::function<CellData()> elsewhere;  ///< Not zero in all other cells.
    Probe::Walls otherSolids;
  };
  std::optional<InSolids> inSolids;
};

class RunDriver;

/// Where Coppice's own methods depart from what the driver does for any `NumericalMethod`. All of it is collective.
class RunHooks {
 public:
  virtual ~RunHooks() = default;

  /// Once the folder and the loop exist. Observers that it adds see a state before the history, views and probes do.
  virtual void start(RunDriver& /*run*/) {}
  /// Looks for divergence now and then, as cheaply as it can.
  virtual void poll(RunDriver& run);
  /// Whether all ranks have thrown the present DivergenceError.
  virtual bool hasDivergedEverywhere() const { return false; }
  /// Those of all ranks in a step, and this rank's share of the work if its cells do not tell that.
  virtual double cellUpdates(const RunDriver& run) const;
  virtual std::optional<double> work() const { return std::nullopt; }

  virtual FieldSource fieldSource(const RunPlan& plan, NumericalMethod& method);
  virtual ProbeSource probeSource(const RunDriver& run, const ProbeSettings& probe);
  virtual void drawPreview(RunDriver& run);

  // The end of a run, in this order. One that has diverged has only `results`.
  virtual void announceEnd(RunDriver& run);
  /// The method's entries in summary.json.
  virtual Value results(RunDriver& run, bool diverged);
  virtual void conclude(RunDriver& /*run*/) {}
};

/// Runs a method, whose state is that of the start or of the restart's checkpoint, and writes all its results.
/// All that is not const is collective.
class RunDriver {
 public:
  /// Takes the results folder over, so it comes after all that may refuse the input.
  RunDriver(const Invocation& invocation, RunPlan plan, NumericalMethod& method, RunHooks& hooks);
  RunDriver(const RunDriver&) = delete;
  RunDriver& operator=(const RunDriver&) = delete;

  /// False if the run was interrupted. A method that diverges leaves a summary, and its DivergenceError passes through.
  bool run();

  const Invocation& invocation() const { return *invocation_; }
  const RunPlan& plan() const { return plan_; }
  NumericalMethod& method() const { return *method_; }
  ResultFolder& folder() { return folder_; }
  TimeLoop& loop() { return loop_; }
  FieldViews& views() { return views_; }
  void saveCheckpoint(const RunPosition& position);

 private:
  void step();
  void scheduleHistory();
  void scheduleProbe(const ProbeSettings& settings);
  Value extent(const DivergenceError* error) const;
  void writeSummary(const std::string& status, const DivergenceError* error = nullptr);

  const Invocation* invocation_;
  RunPlan plan_;
  NumericalMethod* method_;
  RunHooks* hooks_;
  ResultFolder folder_;
  FieldViews views_;
  TimeLoop loop_;
};

}  // namespace coppice::detail
