#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/platform/stop_signals.hpp"
#include "coppice/app/results/probe.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/app/scenario/input_contents.hpp"
#include "coppice/app/scenario/value.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/io/files/descriptor.hpp"

namespace coppice::detail {

/// The folder that `--output` names. `check` and the constructor are collective, and rank 0 writes.
class ResultFolder {
 public:
  /// Throws an InputError if the folder cannot be used, and changes nothing. `appResults` are shell patterns of the
  /// files that only this app writes.
  static void check(const Invocation& invocation, const Words& appResults = {});
  /// Removes the results of an attempt whose ResultFolder and series have just been destroyed, so that the run can
  /// start again. Those of a restart in place stay, as they are an earlier run's too. Collective.
  static void discardAttempt(const Invocation& invocation);

  /// Makes the folder, moves earlier results aside, and writes the scenario as run. So it comes after all input has
  /// been read and found good, a checkpoint too. From here on, signals ask for a checkpoint.
  explicit ResultFolder(const Invocation& invocation, const Words& appResults = {});
  /// Records the files that the run has written, which must be whole by now.
  ~ResultFolder();
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;

  std::filesystem::path file(const std::string& name) const { return invocation_->options.output / name; }

  /// Starts a table, or at a restart goes on with it from the checkpoint. Collective.
  CsvFile& table(const std::string& name, const Words& columns);
  /// At a restart within this folder, the checkpoint's step, up to which results stay. Otherwise -1.
  std::int64_t lastKeptStep() const { return lastKeptStep_; }
  /// Adds to `state` how far the tables are. Other results, such as a series, must be whole by now. Collective.
  void writeCheckpoint(const CheckpointSettings& settings, const RunPosition& position, StateRegistry state);

  /// Starts a probe's file, with `columns` after the time and the position, for the rows of `Probe::sample`.
  CsvFile& probeTable(const std::string& name, Words columns);

  /// Writes summary.json: what every app reports, and then the entries of `results`. Not collective.
  void writeSummary(const std::string& status, std::int64_t steps, double mlups, const Value& results) const;

 private:
  void lock();
  void prepare(const Words& appResults);
  bool prepareTable(const std::string& name, const Words& columns, const std::optional<CsvFile::Mark>& mark) const;

  const Invocation* invocation_;
  double setupSeconds_;
  StopSignals signals_;
  std::optional<Descriptor> lock_;
  std::optional<InputContents> inputs_;  ///< On rank 0.
  std::int64_t lastKeptStep_ = -1;
  std::map<std::string, CsvFile> tables_;
};

}  // namespace coppice::detail
