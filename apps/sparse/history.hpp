#pragma once

#include <cstdint>
#include <vector>

#include "coppice/app/results/result_folder.hpp"
#include "run_state.hpp"

namespace coppice::coding {

/// history.csv, and what the summary says of the steps. Times are of those that this start of the program has made.
class History {
 public:
  /// Collective.
  History(const detail::Invocation& invocation, detail::ResultFolder& folder, RunState& state);

  void startBatch();
  /// `seconds` is the time that the steps took, and `neurons` the number that each updated.
  void addSteps(const std::vector<sparse::StepRecord>& records, double seconds, double neurons);
  void endBatch(const Batch& batch, double neurons);

  std::int64_t stepsMade() const { return stepsMade_; }
  /// Millions of neuron updates a second.
  double mlups() const { return seconds_ > 0 ? updates_ / seconds_ / 1e6 : 0; }
  /// Without the first batch, which warms the device up, if there are others.
  double millisecondsPerStep() const;
  /// Of the last epoch's images, each after its last step.
  double energy() const { return state_.tally.energy; }
  double activeShare() const { return state_.tally.activeNeurons / state_.tally.neurons; }

 private:
  detail::CsvFile& table_;
  RunState& state_;
  std::int64_t stepsMade_ = 0;
  double seconds_ = 0;
  double updates_ = 0;
  std::int64_t firstBatchSteps_ = 0;
  double firstBatchSeconds_ = 0;
};

}  // namespace coppice::coding
