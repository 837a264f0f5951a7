#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "batch_coder.hpp"
#include "coppice/app/run/checkpoint_clock.hpp"
#include "coppice/app/run/phase_times.hpp"
#include "coppice/app/run/progress.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/core/error.hpp"
#include "coppice/forest/detail/balance.hpp"
#include "dictionary_file.hpp"
#include "history.hpp"
#include "image_results.hpp"
#include "result_names.hpp"
#include "sample_stream.hpp"

namespace coppice::coding {
namespace {

using detail::Phase;
using detail::Progress;
using detail::Value;

double neuronsOf(const Job& job, const RasterSize& size, std::int64_t images) {
  return static_cast<double>(job.codeSize(size).valueCount()) * static_cast<double>(images);
}

/// As if no showing had ended early.
std::int64_t stepsBehind(const Job& job, const Position& position) {
  return (position.batch * job.method.repeat + position.showing) * job.method.steps + position.stepsOfShowing;
}

Progress progressFor(const detail::Invocation& invocation, const Job& job, const Position& position) {
  double neurons = 0;
  for (const auto& [size, count] : job.series) neurons += neuronsOf(job, size, count);
  const bool shown = invocation.world.rank() == 0 && !invocation.options.quiet;
  return {std::cout, shown ? Progress::styleOfStandardOutput() : Progress::Style::none, std::llround(job.stepCount()),
          neurons / static_cast<double>(job.batchCount()), stepsBehind(job, position)};
}

class Run {
 public:
  Run(const detail::Invocation& invocation, const Job& job, RunState state)
      : invocation_(invocation),
        job_(job),
        state_(std::move(state)),
        coder_(invocation, job),
        folder_(invocation, ownResults()),
        history_(invocation, folder_, state_),
        results_(invocation, job, folder_, state_),
        times_(invocation),
        clock_(invocation, job.checkpoints),
        restored_(invocation.restart != nullptr) {}

  void execute() {
    try {
      Progress progress = progressFor(invocation_, job_, position_);
      for (; position_.epoch < job_.epochs && codeEpoch(progress); ++position_.epoch) position_.firstImage = 0;
    } catch (const DivergenceError& error) {
      results_.finish();
      writeSummary("diverged", Value::table({{"divergence_message", error.what()}}));
      throw DivergenceError(fmt::format("diverged in batch {}: {}", position_.batch + 1, error.what()));
    } catch (const MemoryError& error) {
      // Once a run has started, its input is not to blame.
      throw Error(error.what());
    }
    times_.during(Phase::output, [this] {
      results_.finish();
      saveDictionary(true);
    });
    if (position_.epoch == job_.epochs) {
      if (history_.activeShare() == 0) {
        invocation_.log.warning("no neuron is active: lower the threshold, or take more steps");
      }
      writeSummary("finished", summary());
      return report();
    }
    writeSummary("interrupted", Value::table({{"digest", coder_.digestAfter(state_.tally.digest)}}));
    invocation_.log.info(
        fmt::format("interrupted in batch {}; to go on, run again with --restart", position_.batch + 1));
  }

 private:
  // These three return false if the run is to stop.
  bool codeEpoch(Progress& progress) {
    SampleStream stream(job_.catalogue, job_.preparation, position_.epoch);
    const auto read = [this](const std::function<void()>& work) {
      times_.during(Phase::setup, [&] { readOnFirstRank(invocation_, job_.catalogue.key(), work); });
    };
    read([&] { stream.skip(position_.firstImage); });
    for (const std::int64_t images = job_.imageCount(); position_.firstImage < images;) {
      Batch batch = state_.batch();
      read([&] {
        while (std::ssize(batch.samples) < batch.count) batch.samples.push_back(stream.next());
      });
      if (!codeBatch(batch, progress)) return false;
      position_.firstImage += batch.count;
      position_.showing = position_.stepsOfShowing = 0;
      ++position_.batch;
    }
    return true;
  }

  bool codeBatch(const Batch& batch, Progress& progress) {
    const bool restored = std::exchange(restored_, false);
    if (!restored || state_.repeatsBatch) {
      times_.during(Phase::setup, [&] { coder_.start(batch, state_.series()); });
      history_.startBatch();
      // In place of the checkpoint that was set aside.
      if (restored) saveCheckpoint();
    }
    while (runShowing(batch, progress)) {
      if (position_.showing + 1 == job_.method.repeat) {
        endBatch(batch);
        return true;
      }
      coder_.coder().showAgain();
      ++position_.showing;
      position_.stepsOfShowing = 0;
    }
    return false;
  }

  /// A frame that falls on the batch's last step is left to `ImageResults::add`.
  bool runShowing(const Batch& batch, Progress& progress) {
    sparse::Coder& coder = coder_.coder();
    const double neurons = neuronsOf(job_, batch.size, batch.count);
    const std::optional<std::int64_t> every = job_.output.reconstructionEverySteps;
    while (position_.stepsOfShowing < job_.method.steps && !coder.converged()) {
      if (clock_.confersAt(position_.steps) && clock_.confer(position_.steps, [this] { saveCheckpoint(); }))
        return false;
      std::int64_t steps = std::min(job_.method.steps - position_.stepsOfShowing, longestStretch(neurons));
      if (every) {
        const std::int64_t sinceFirst = position_.steps - position_.stepsBeforeBatch;
        if (sinceFirst > 0 && sinceFirst % *every == 0) {
          times_.during(Phase::output, [&] { results_.addReconstructions(batch, coder, position_.steps); });
        }
        steps = std::min(steps, *every - sinceFirst % *every);
      }
      const detail::Stopwatch stopwatch;
      std::vector<sparse::StepRecord> records;
      times_.during(Phase::step, [&] { records = coder.run(static_cast<int>(steps)); });
      times_.during(Phase::observe, [&] { history_.addSteps(records, stopwatch.seconds(), neurons); });
      position_.stepsOfShowing += std::ssize(records);
      progress.update(stepsBehind(job_, position_), sinceStart_.seconds());
    }
    return true;
  }

  void endBatch(const Batch& batch) {
    if (batch.last && job_.checkpoints.atEnd) saveCheckpoint();
    history_.endBatch(batch, neuronsOf(job_, batch.size, batch.count));
    times_.during(Phase::output, [&] { results_.add(batch, coder_.coder(), position_.steps); });
    if (job_.task == Task::learn) {
      times_.during(Phase::step, [this] { coder_.coder().learn(); });
      times_.during(Phase::output, [this] { saveDictionary(false); });
    }
    // Earlier epochs leave their mark in the dictionary.
    if (!batch.inLastEpoch) return;
    times_.during(Phase::observe, [this] {
      digest_ = coder_.digestAfter(state_.tally.digest);
      state_.tally.digest.assign(digest_.begin(), digest_.end());
    });
  }

  void saveCheckpoint() {
    times_.during(Phase::checkpoint, [this] {
      results_.settle();
      StateRegistry all = coder_.state();
      state_.registerState(all);
      job_.catalogue.registerState(all);
      folder_.writeCheckpoint(job_.checkpoints, {.step = position_.steps}, std::move(all));
    });
  }

  void writeSummary(const std::string& status, Value entries) const {
    entries.set("imbalance", detail::balanceOf(coder_.forest()).imbalance);
    times_.addTo(entries, history_.stepsMade());
    folder_.writeSummary(status, position_.steps, history_.mlups(), entries);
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

  Value summary() const {
    Value entries = Value::table({{"images", job_.imageCount()},
                                  {"energy", history_.energy()},
                                  {"active_share", history_.activeShare()},
                                  {"psnr", results_.psnr()}});
    if (job_.preparation.noise) entries.set("input_psnr", results_.inputPsnr());
    entries.set("ms_per_iteration", history_.millisecondsPerStep());
    entries.set("digest", digest_);
    return entries;
  }

  void report() const {
    const Log& log = invocation_.log;
    log.info(fmt::format("finished after {} in {:.3g} s, {:.3g} ms each", detail::counted(history_.stepsMade(), "step"),
                         sinceStart_.seconds(), history_.millisecondsPerStep()));
    log.info(fmt::format(
        "energy {:.6g}, {:.3g}% of the neurons active, PSNR {:.2f} dB{}", history_.energy(),
        100 * history_.activeShare(), results_.psnr(),
        job_.preparation.noise ? fmt::format(" from {:.2f} dB", results_.inputPsnr()) : " against the input"));
    log.info("summary: " + folder_.file("summary.json").string());
    log.info("dictionary: " + folder_.file("dictionary.png").string());
    if (!job_.output.fields.empty()) log.info("ParaView: " + folder_.file("fields.pvd").string());
  }

  const detail::Invocation& invocation_;
  const Job& job_;
  RunState state_;
  Position& position_ = state_.position;
  BatchCoder coder_;  ///< Before the folder, which a refused checkpoint must leave as it is.
  detail::ResultFolder folder_;
  History history_;
  ImageResults results_;
  detail::PhaseTimes times_;
  detail::CheckpointClock clock_;
  detail::Stopwatch sinceStart_;
  bool restored_;  ///< The coder holds the checkpoint's batch.
  std::string digest_;
  double savedAt_ = 0;
};

}  // namespace

void run(const detail::Invocation& invocation, const Job& job, const RunState& state) {
  Run(invocation, job, state).execute();
}

}  // namespace coppice::coding
