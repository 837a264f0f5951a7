#include "coppice/app/run/time_loop.hpp"

#include <iostream>
#include <utility>

#include "coppice/app/platform/restart.hpp"
#include "coppice/app/run/progress.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {

TimeLoop::TimeLoop(const Invocation& invocation, std::int64_t steps, double cells)
    : invocation_(&invocation),
      steps_(steps),
      cells_(cells),
      times_(invocation),
      firstStep_(invocation.restart ? invocation.restart->position().step : 0),
      stepsDone_(firstStep_) {}

void TimeLoop::observe(const Schedule& schedule, Observer observer, Phase phase) {
  observers_.push_back({schedule, std::move(observer), phase});
}

void TimeLoop::stopWhen(const Schedule& schedule, std::function<bool(std::int64_t)> test, Ending ending) {
  stopEnding_ = ending;
  stopSchedule_ = schedule;
  stopTest_ = std::move(test);
}

void TimeLoop::saveWith(const CheckpointSettings& settings, std::function<void(const RunPosition&)> save) {
  clock_.emplace(*invocation_, settings);
  save_ = std::move(save);
  savesAtEnd_ = settings.atEnd;
}

void TimeLoop::followHeadway(std::function<void()> begin, std::function<Headway()> headway) {
  begin_ = std::move(begin);
  headway_ = std::move(headway);
  firstStep_ = stepsDone_ = headway_().steps;
}

TimeLoop::Headway TimeLoop::headway() const {
  return headway_ ? headway_() : Headway{stepsDone_, stepsDone_, stepsDone_ == steps_};
}

const char* TimeLoop::status() const {
  if (ending_ == Ending::interrupted) return "interrupted";
  return ending_ == Ending::steady ? "steady" : "finished";
}

void TimeLoop::awaitDevice() {
  const Device device = invocation_->resources.device;
  if (device.isGpu()) times_.during(Phase::step, [&] { device.synchronize(); });
}

bool TimeLoop::reachedEnd() {
  if (stopSchedule_.isDue(stepsDone_)) {
    awaitDevice();
    times_.during(Phase::observe, [this] { ending_ = stopTest_(stepsDone_) ? stopEnding_ : ending_; });
  }
  return ending_ == stopEnding_ || headway().ended;
}

bool TimeLoop::isInterrupted() {
  if (!clock_ || !clock_->confersAt(stepsDone_)) return false;
  awaitDevice();
  const auto save = [this] {
    // The checkpoint that a restart came from may lie in another folder, and is written anew.
    const bool isFirst = invocation_->restart && stepsDone_ == firstStep_;
    times_.during(Phase::checkpoint, [&] { save_({stepsDone_, isFirst && invocation_->restart->position().ended}); });
  };
  if (clock_->confer(stepsDone_, save)) ending_ = Ending::interrupted;
  return ending_ == Ending::interrupted;
}

void TimeLoop::notify(bool due, bool others) {
  for (const Scheduled& entry : observers_) {
    if (!(entry.schedule.isDue(stepsDone_) ? due : others)) continue;
    awaitDevice();
    times_.during(entry.phase, [&] { entry.observer(stepsDone_); });
  }
}

void TimeLoop::advance(const std::function<void()>& step) {
  const bool shown = invocation_->world.rank() == 0 && !invocation_->options.quiet;
  Progress progress(std::cout, shown ? Progress::styleOfStandardOutput() : Progress::Style::none, steps_, cells_,
                    headway().plannedSteps);
  progress.setMayEndEarly(stopTest_ != nullptr);
  awaitDevice();
  const Stopwatch stopwatch;
  while (!isInterrupted()) {
    times_.during(Phase::step, step);
    const std::int64_t made = headway_ ? headway_().steps - stepsDone_ : 1;
    stepsDone_ += made;
    if (count_ != nullptr) *count_ = stepsDone_;
    updates_ += static_cast<double>(made) * cells_;
    const bool last = reachedEnd();
    if (last || headway_ || !invocation_->resources.device.isGpu() || stepsDone_ % pollSteps == 0 ||
        (clock_ && clock_->confersAt(stepsDone_))) {
      awaitDevice();
      seconds_ = stopwatch.seconds();
      progress.setCells(updates_ / static_cast<double>(stepsMade()));
      progress.update(headway().plannedSteps, seconds_);
    }
    if (last) return;
    notify(true, false);
  }
}

void TimeLoop::run(const std::function<void()>& step) {
  try {
    if (begin_) begin_();
    // The run before a restart has shown the first state to those that were due, or at its end to all.
    const Restart* const restart = invocation_->restart.get();
    if (restart != nullptr && (restart->position().ended ? reachedEnd() : headway().ended)) {
      notify(false, !restart->position().ended);
    } else {
      if (restart != nullptr || !reachedEnd()) {
        notify(restart == nullptr, false);
        advance(step);
      }
      if (ending_ == Ending::interrupted) return;
      notify(true, true);
    }
    if (savesAtEnd_) times_.during(Phase::checkpoint, [this] { save_({stepsDone_, true}); });
  } catch (const MemoryError& error) {
    // Once a run has started, its input is not to blame.
    throw Error(error.what());
  }
}

}  // namespace coppice::detail
