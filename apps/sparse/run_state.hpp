#pragma once

#include <cstdint>
#include <vector>

#include "batch.hpp"
#include "coppice/app/results/csv_file.hpp"
#include "job.hpp"

namespace coppice::coding {

/// A checkpoint stands within a batch: after it has got its images, and before it gives results or changes the
/// dictionary. So nothing in it depends on whether the run ends with that batch.
struct Position {
  std::int64_t epoch = 0;
  std::int64_t batch = 0;  ///< Counted over all epochs.
  std::int64_t firstImage = 0;
  std::int64_t showing = 0;
  std::int64_t stepsOfShowing = 0;
  std::int64_t steps = 0;
  std::int64_t stepsBeforeBatch = 0;
  detail::CsvFile::Mark historyBeforeBatch;
};

/// What the last epoch has gathered so far. Only rank 0 keeps the errors and the files.
struct Tally {
  double energy = 0;
  double activeNeurons = 0;
  double neurons = 0;
  // In units of each image's peak.
  double squaredError = 0;
  double squaredNoise = 0;
  double values = 0;
  std::vector<double> digest;     ///< Its letters.
  std::vector<double> openFiles;  ///< As `LayerFiles::settle` gives them.
};

/// All of a run that a checkpoint holds, but for the coder and the catalogue.
class RunState {
 public:
  /// At the start, or from the checkpoint of a restart. That is refused unless the job, run from its start, would have
  /// come to the same state. Collective.
  RunState(const detail::Invocation& invocation, const Job& job);

  /// The one at the position, without its samples.
  Batch batch() const;
  const Series& series() const;
  void registerState(StateRegistry& state);

  Position position;
  Tally tally;
  sparse::StepRecord latest;
  /// At a restart, whether the checkpoint's epoch is still the last, so that its images' results stay.
  bool keepsResults = false;
  /// At a restart, whether further images have joined the checkpoint's batch, which thus starts again.
  bool repeatsBatch = false;

 private:
  /// The parts of a job that a restart may change, or that follow from them.
  struct Length {
    std::int64_t epochs, images, pool, repeat, steps, imagesOfBatch;
  };

  Length length() const;
  void adaptEpochs(const detail::Restart& restart);
  void adaptImages(const detail::Restart& restart);
  void checkSteps(const detail::Restart& restart) const;
  void addNumbers(StateRegistry& state);

  const Job* job_;
  Length stored_{};
};

}  // namespace coppice::coding
