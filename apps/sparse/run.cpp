#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "batch_coder.hpp"
#include "coppice/app/run/run_driver.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/core/error.hpp"
#include "dictionary_file.hpp"
#include "history.hpp"
#include "image_results.hpp"
#include "result_names.hpp"
#include "sample_stream.hpp"

namespace coppice::coding {
namespace {

using detail::Phase;
using detail::Value;

double neuronsOf(const Job& job, const RasterSize& size, std::int64_t images) {
  return static_cast<double>(job.codeSize(size).valueCount()) * static_cast<double>(images);
}

/// As if no showing had ended early.
std::int64_t stepsBehind(const Job& job, const Position& position) {
  return (position.batch * job.method.repeat + position.showing) * job.method.steps + position.stepsOfShowing;
}

/// Its step is a stretch of the coder's steps. Between two of them it stands within a showing, where a checkpoint may
/// be.
class Coding final : public NumericalMethod, public detail::RunHooks {
 public:
  Coding(const detail::Invocation& invocation, const Job& job, RunState state)
      : invocation_(invocation), job_(job), state_(std::move(state)), coder_(invocation, job) {}

  const Forest& forest() const override { return coder_.forest(); }
  void step() override {
    runStretch();
    moveOn();
  }
  void registerState(StateRegistry& state) override {
    results_->settle();
    state = coder_.state();
    state_.registerState(state);
    job_.catalogue.registerState(state);
  }

  void start(detail::RunDriver& run) override {
    run_ = &run;
    history_ = std::make_unique<History>(invocation_, run.folder(), state_);
    results_ = std::make_unique<ImageResults>(invocation_, job_, run.folder(), state_);
    const auto headway = [this] {
      return detail::TimeLoop::Headway{position_.steps, stepsBehind(job_, position_), hasEnded()};
    };
    run.loop().followHeadway([this] { begin(); }, headway);
  }
  bool hasDivergedEverywhere() const override { return true; }
  double cellUpdates(const detail::RunDriver& /*run*/) const override {
    double neurons = 0;
    for (const auto& [size, count] : job_.series) neurons += neuronsOf(job_, size, count);
    return neurons / static_cast<double>(job_.batchCount());
  }

  void announceEnd(detail::RunDriver& /*run*/) override {
    during(Phase::output, [this] {
      results_->finish();
      saveDictionary(true);
    });
    if (hasEnded()) return report();
    invocation_.log.info(fmt::format("interrupted in batch {}; to go on, run again with --restart", batchNumber()));
  }
  Value results(detail::RunDriver& /*run*/, bool diverged) override {
    Value entries = Value::table();
    if (diverged) {
      results_->finish();
    } else {
      entries = hasEnded() ? measures() : Value::table({{"digest", coder_.digestAfter(state_.tally.digest)}});
    }
    entries.set("steps", position_.steps);
    entries.set("mlups", history_->mlups());
    return entries;
  }
  void conclude(detail::RunDriver& run) override {
    if (!hasEnded()) return;
    invocation_.log.info("dictionary: " + run.folder().file("dictionary.png").string());
    if (!job_.output.fields.empty()) invocation_.log.info("ParaView: " + run.folder().file("fields.pvd").string());
  }

  std::int64_t batchNumber() const { return position_.batch + 1; }

 private:
  bool hasEnded() const { return position_.epoch == job_.epochs; }
  void during(Phase phase, const std::function<void()>& work) { run_->loop().times().during(phase, work); }

  void begin() {
    const bool restored = invocation_.restart != nullptr;
    readBatch();
    if (!restored || state_.repeatsBatch) {
      startBatch();
      // In place of the checkpoint that was set aside.
      if (restored) saveCheckpoint();
    }
    moveOn();
  }

  /// To the next showing that has steps left, or to the end.
  void moveOn() {
    while (position_.stepsOfShowing >= job_.method.steps || coder_.coder().converged()) {
      if (position_.showing + 1 < job_.method.repeat) {
        coder_.coder().showAgain();
        ++position_.showing;
        position_.stepsOfShowing = 0;
        continue;
      }
      endBatch(batch_);
      position_.showing = position_.stepsOfShowing = 0;
      ++position_.batch;
      position_.firstImage += batch_.count;
      if (position_.firstImage >= job_.imageCount()) {
        position_.firstImage = 0;
        ++position_.epoch;
        stream_.reset();
      }
      if (hasEnded()) return;
      readBatch();
      startBatch();
    }
  }

  void readBatch() {
    const auto read = [this](const std::function<void()>& work) {
      during(Phase::setup, [&] { readOnFirstRank(invocation_, job_.catalogue.key(), work); });
    };
    if (!stream_) {
      stream_ = std::make_unique<SampleStream>(job_.catalogue, job_.preparation, position_.epoch);
      read([this] { stream_->skip(position_.firstImage); });
    }
    batch_ = state_.batch();
    read([this] {
      while (std::ssize(batch_.samples) < batch_.count) batch_.samples.push_back(stream_->next());
    });
  }

  void startBatch() {
    during(Phase::setup, [this] { coder_.start(batch_, state_.series()); });
    history_->startBatch();
  }

  /// A frame that falls on the batch's last step is left to `ImageResults::add`.
  void runStretch() {
    sparse::Coder& coder = coder_.coder();
    const double neurons = neuronsOf(job_, batch_.size, batch_.count);
    std::int64_t steps = std::min(job_.method.steps - position_.stepsOfShowing, longestStretch(neurons));
    if (const std::optional<std::int64_t> every = job_.output.reconstructionEverySteps) {
      const std::int64_t sinceFirst = position_.steps - position_.stepsBeforeBatch;
      if (sinceFirst > 0 && sinceFirst % *every == 0) {
        during(Phase::output, [&] { results_->addReconstructions(batch_, coder, position_.steps); });
      }
      steps = std::min(steps, *every - sinceFirst % *every);
    }
    const detail::Stopwatch stopwatch;
    const std::vector<sparse::StepRecord> records = coder.run(static_cast<int>(steps));
    during(Phase::observe, [&] { history_->addSteps(records, stopwatch.seconds(), neurons); });
    position_.stepsOfShowing += std::ssize(records);
  }

  void endBatch(const Batch& batch) {
    if (batch.last && job_.checkpoints.atEnd) saveCheckpoint();
    history_->endBatch(batch, neuronsOf(job_, batch.size, batch.count));
    during(Phase::output, [&] { results_->add(batch, coder_.coder(), position_.steps); });
    if (job_.task == Task::learn) {
      during(Phase::step, [this] { coder_.coder().learn(); });
      during(Phase::output, [this] { saveDictionary(false); });
    }
    // Earlier epochs leave their mark in the dictionary.
    if (!batch.inLastEpoch) return;
    during(Phase::observe, [this] {
      digest_ = coder_.digestAfter(state_.tally.digest);
      state_.tally.digest.assign(digest_.begin(), digest_.end());
    });
  }

  void saveCheckpoint() {
    during(Phase::checkpoint, [this] { run_->saveCheckpoint({.step = position_.steps}); });
  }

  /// About a second's steps, so that progress shows. No clock decides it, as all ranks must agree.
  std::int64_t longestStretch(double neurons) const {
    const double productsPerSecond = invocation_.resources.device.isGpu() ? 2e13 : 2e10;
    const double steps = productsPerSecond / (neurons * static_cast<double>(job_.dictionary.patchSize()));
    return std::llround(std::clamp(steps, 1.0, 1e4));
  }

  /// Also now and then while it is learned, so that it can be watched, and outlasts a run that is stopped.
  void saveDictionary(bool atEnd) {
    constexpr double secondsBetween = 60;
    detail::onFirstRank(invocation_.world, [&] {
      if (!atEnd && sinceStart_.seconds() < savedAt_ + secondsBetween) return;
      writeDictionaryFiles(invocation_.options.output, coder_.coder().dictionary(),
                           static_cast<double>(position_.steps));
      savedAt_ = sinceStart_.seconds();
    });
  }

  Value measures() const {
    Value entries = Value::table({{"images", job_.imageCount()},
                                  {"energy", history_->energy()},
                                  {"active_share", history_->activeShare()},
                                  {"psnr", results_->psnr()}});
    if (job_.preparation.noise) entries.set("input_psnr", results_->inputPsnr());
    entries.set("ms_per_iteration", history_->millisecondsPerStep());
    entries.set("digest", digest_);
    return entries;
  }

  void report() const {
    const Log& log = invocation_.log;
    if (history_->activeShare() == 0) log.warning("no neuron is active: lower the threshold, or take more steps");
    log.info(fmt::format("finished after {} in {:.3g} s, {:.3g} ms each",
                         detail::counted(history_->stepsMade(), "step"), sinceStart_.seconds(),
                         history_->millisecondsPerStep()));
    log.info(fmt::format(
        "energy {:.6g}, {:.3g}% of the neurons active, PSNR {:.2f} dB{}", history_->energy(),
        100 * history_->activeShare(), results_->psnr(),
        job_.preparation.noise ? fmt::format(" from {:.2f} dB", results_->inputPsnr()) : " against the input"));
  }

  const detail::Invocation& invocation_;
  const Job& job_;
  RunState state_;
  Position& position_ = state_.position;
  BatchCoder coder_;
  detail::RunDriver* run_ = nullptr;
  std::unique_ptr<History> history_;
  std::unique_ptr<ImageResults> results_;
  std::unique_ptr<SampleStream> stream_;  ///< Of the present epoch.
  Batch batch_;
  detail::Stopwatch sinceStart_;
  std::string digest_;
  double savedAt_ = 0;
};

}  // namespace

void run(const detail::Invocation& invocation, const Job& job, const RunState& state) {
  detail::RunPlan plan{
      .steps = std::llround(job.stepCount()), .checkpoints = job.checkpoints, .ownResults = ownResults()};
  plan.checkpoints.atEnd = false;  // That one stands within the last batch.
  // The results' files are closed before the folder records them.
  std::optional<detail::RunDriver> driver;
  Coding coding(invocation, job, state);
  try {
    driver.emplace(invocation, std::move(plan), coding, coding).run();
  } catch (const DivergenceError& error) {
    throw DivergenceError(fmt::format("diverged in batch {}: {}", coding.batchNumber(), error.what()));
  }
}

}  // namespace coppice::coding
