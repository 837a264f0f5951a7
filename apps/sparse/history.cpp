#include "history.hpp"

#include "coppice/app/platform/checkpoint_folder.hpp"
#include "coppice/comm/detail/fail_together.hpp"

namespace coppice::coding {
namespace {

detail::Words columns() { return {"step", "energy", "active_share", "time_step"}; }

}  // namespace

History::History(const detail::Invocation& invocation, detail::ResultFolder& folder, RunState& state)
    : table_(folder.table("history.csv", columns())), state_(state) {
  if (!state.repeatsBatch) return;
  detail::onFirstRank(invocation.world, [&] {
    // The checkpoints within the batch belong to rows that now go.
    detail::clearWayFrom(invocation.options.output, state.position.steps, invocation.log);
    const std::filesystem::path file = folder.file("history.csv");
    const detail::CsvFile::Mark& mark = state.position.historyBeforeBatch;
    if (detail::CsvFile::reaches(file, columns(), mark)) table_ = detail::CsvFile(invocation.world, file, mark);
  });
}

void History::startBatch() {
  state_.position.stepsBeforeBatch = state_.position.steps;
  state_.position.historyBeforeBatch = table_.written();
}

void History::addSteps(const std::vector<sparse::StepRecord>& records, double seconds, double neurons) {
  std::vector<detail::CsvFile::Row> rows;
  rows.reserve(records.size());
  for (const sparse::StepRecord& record : records) {
    rows.push_back({static_cast<double>(++state_.position.steps), record.energy, record.activeShare, record.timeStep});
    state_.latest = record;
  }
  table_.append(rows);
  stepsMade_ += std::ssize(records);
  seconds_ += seconds;
  updates_ += neurons * static_cast<double>(records.size());
}

void History::endBatch(const Batch& batch, double neurons) {
  if (firstBatchSteps_ == 0) {
    firstBatchSteps_ = stepsMade_;
    firstBatchSeconds_ = seconds_;
  }
  if (!batch.inLastEpoch) return;
  state_.tally.energy += state_.latest.energy;
  state_.tally.activeNeurons += state_.latest.activeShare * neurons;
  state_.tally.neurons += neurons;
}

double History::millisecondsPerStep() const {
  if (stepsMade_ == 0) return 0;
  if (stepsMade_ == firstBatchSteps_) return 1e3 * seconds_ / static_cast<double>(stepsMade_);
  return 1e3 * (seconds_ - firstBatchSeconds_) / static_cast<double>(stepsMade_ - firstBatchSteps_);
}

}  // namespace coppice::coding
