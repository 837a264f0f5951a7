#include "run_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "coppice/app/platform/restart.hpp"

namespace coppice::coding {
namespace {

/// The series that holds an image, and how many of its images are left from there.
std::pair<const Series*, std::int64_t> seriesAt(const Job& job, std::int64_t image) {
  const Series* series = job.series.data();
  for (; series != &job.series.back() && image >= series->count; ++series) image -= series->count;
  return {series, series->count - image};
}

}  // namespace

RunState::RunState(const detail::Invocation& invocation, const Job& job) : job_(&job) {
  if (!invocation.restart) return;
  const detail::Restart& restart = *invocation.restart;
  // The checks below name the key that makes a run too short.
  restart.requireContinuedBy(invocation.scenario, job.checkpoints, restart.position().step);
  StateRegistry numbers(job.forestFor(invocation.world, job.series.front()));
  addNumbers(numbers);
  for (const StateRegistry::Values& entry : numbers.values()) {
    const auto values = restart.values(entry.name);
    if (!values) restart.refuse(fmt::format(R"(does not match this run: it holds no "{}")", entry.name));
    entry.write(*values);
  }
  adaptImages(restart);
  adaptEpochs(restart);
  checkSteps(restart);
}

Batch RunState::batch() const {
  const auto [series, left] = seriesAt(*job_, position.firstImage);
  Batch batch{series->size, position.firstImage, std::min(job_->batch, left), position.epoch + 1 == job_->epochs};
  batch.last = batch.inLastEpoch && series == &job_->series.back() && batch.count == left;
  return batch;
}

const Series& RunState::series() const { return *seriesAt(*job_, position.firstImage).first; }

void RunState::registerState(StateRegistry& state) {
  stored_ = length();
  addNumbers(state);
}

RunState::Length RunState::length() const {
  return {job_->epochs,        job_->imageCount(), job_->preparation.pool,
          job_->method.repeat, job_->method.steps, batch().count};
}

void RunState::adaptEpochs(const detail::Restart& restart) {
  // Only the last epoch is measured, so one that is under way cannot become the last.
  const std::int64_t epoch = position.epoch + 1;
  const std::int64_t fewest = stored_.epochs == epoch ? epoch : epoch + 1;
  if (job_->epochs < fewest) {
    restart.refuse(fmt::format(R"(stands in epoch {} of {}, so "learning.epochs" must be at least {})", epoch,
                               stored_.epochs, fewest));
  }
  keepsResults = job_->epochs == epoch;
  if (!keepsResults) tally = {};
}

void RunState::adaptImages(const detail::Restart& restart) {
  const Length now = length();
  if (now.images == stored_.images) return;
  const auto refuse = [&](const std::string& cause) {
    restart.refuse(
        fmt::format("had {} images or crops in an epoch, and this run has {}{}", stored_.images, now.images, cause));
  };
  if (now.images < stored_.images) refuse("");
  const std::int64_t pooled = position.firstImage + stored_.imagesOfBatch + now.pool - 1;
  if (position.epoch > 0 || now.pool != stored_.pool || pooled > stored_.images) {
    refuse(
        R"(, which it would have drawn in another order. Raise "learning.epochs", or start a new run with the learned "dictionary.file")");
  }
  repeatsBatch = now.imagesOfBatch != stored_.imagesOfBatch;
  if (repeatsBatch && (job_->method.keepState || job_->output.reconstructionEverySteps)) {
    refuse(R"(. They would join a batch that cannot start again with "keep_state" or "reconstruction_every_steps")");
  }
  if (!repeatsBatch) return;
  position.showing = position.stepsOfShowing = 0;
  position.steps = position.stepsBeforeBatch;
}

void RunState::checkSteps(const detail::Restart& restart) const {
  const auto check = [&](const char* key, std::int64_t earlier, std::int64_t now, const char* unit, bool inFirst,
                         std::int64_t least) {
    if (now != earlier && !inFirst) {
      restart.refuse(
          fmt::format(R"(is past the first {}, so "{}" must stay {}, and cannot be {})", unit, key, earlier, now));
    }
    if (now < least) restart.refuse(fmt::format(R"(has come so far that "{}" must be at least {})", key, least));
  };
  check("coding.repeat", stored_.repeat, job_->method.repeat, "batch", position.batch == 0, position.showing + 1);
  check("coding.steps", stored_.steps, job_->method.steps, "showing of the first batch",
        position.batch == 0 && position.showing == 0, position.stepsOfShowing);
}

void RunState::addNumbers(StateRegistry& state) {
  state.addNumber("run.epoch", position.epoch);
  state.addNumber("run.batch", position.batch);
  state.addNumber("run.first_image", position.firstImage);
  state.addNumber("run.showing", position.showing);
  state.addNumber("run.steps_of_showing", position.stepsOfShowing);
  state.addNumber("run.steps", position.steps);
  state.addNumber("run.steps_before_batch", position.stepsBeforeBatch);
  state.addNumber("run.history_bytes", position.historyBeforeBatch.bytes);
  state.addNumber("run.history_checksum", position.historyBeforeBatch.checksum);
  state.addNumber("run.energy", latest.energy);
  state.addNumber("run.active_share", latest.activeShare);
  state.addNumber("job.epochs", stored_.epochs);
  state.addNumber("job.images", stored_.images);
  state.addNumber("job.pool", stored_.pool);
  state.addNumber("job.repeat", stored_.repeat);
  state.addNumber("job.steps", stored_.steps);
  state.addNumber("job.images_of_batch", stored_.imagesOfBatch);
  state.addNumber("tally.energy", tally.energy);
  state.addNumber("tally.active_neurons", tally.activeNeurons);
  state.addNumber("tally.neurons", tally.neurons);
  state.addNumber("tally.squared_error", tally.squaredError);
  state.addNumber("tally.squared_noise", tally.squaredNoise);
  state.addNumber("tally.values", tally.values);
  state.addNumbers("tally.digest", tally.digest);
  state.addNumbers("tally.open_files", tally.openFiles);
}

}  // namespace coppice::coding
