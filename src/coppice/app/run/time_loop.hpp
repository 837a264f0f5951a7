#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/run/checkpoint_clock.hpp"
#include "coppice/app/run/phase_times.hpp"
#include "coppice/app/scenario/schedule.hpp"

namespace coppice::detail {

/// Steps a simulation from its start, or from the checkpoint of a restart, and calls its observers when they are due.
/// All ranks call the same things at the same steps, so all of it may be collective.
class TimeLoop {
 public:
  using Observer = std::function<void(std::int64_t step)>;
  enum class Ending : std::uint8_t {
    finished,
    steady,
    settled,  ///< It has finished early, as its means are known well enough.
    interrupted
  };

  /// How far a method has come whose steps each make several, and which alone knows when it is done.
  struct Headway {
    std::int64_t steps = 0;
    std::int64_t plannedSteps = 0;  ///< Those of the loop's length that lie behind it.
    bool ended = false;
  };

  /// How often an app looks for divergence, and how far a GPU may lag behind the progress shown.
  static constexpr std::int64_t pollSteps = 100;

  /// `cells` is the number that all ranks together update in a step.
  TimeLoop(const Invocation& invocation, std::int64_t steps, double cells);

  /// Observers see the states on their schedule and the last one, each once, in the order in which they were added.
  /// An interrupted run has no last state.
  void observe(const Schedule& schedule, Observer observer, Phase phase = Phase::observe);
  /// Ends the run at the first state on the schedule for which `test` holds. A restart from a run's end asks again
  /// about that state.
  void stopWhen(const Schedule& schedule, std::function<bool(std::int64_t step)> test, Ending ending = Ending::steady);
  /// `save` writes a checkpoint of a state that the observers have seen. Without it, nothing interrupts the run.
  void saveWith(const CheckpointSettings& settings, std::function<void(const RunPosition&)> save);

  /// For such a method. `begin` comes before the first step, and before any checkpoint.
  void followHeadway(std::function<void()> begin, std::function<Headway()> headway);
  /// Keeps `count` at the steps done.
  void countIn(std::int64_t& count) { *(count_ = &count) = stepsDone_; }

  /// After a regrid: the updates of the present step, and of those after it.
  void setCells(double cells) { cells_ = cells; }

  void run(const std::function<void()>& step);

  // These hold after an exception too.
  std::int64_t stepsDone() const { return stepsDone_; }
  /// Since the program's start.
  std::int64_t stepsMade() const { return stepsDone_ - firstStep_; }
  Ending ending() const { return ending_; }
  /// As summary.json names the ending.
  const char* status() const;
  /// From the first step to the end of the last, with the output between them.
  double seconds() const { return seconds_; }
  /// Millions of cell updates a second.
  double mlups() const { return seconds_ > 0 ? updates_ / seconds_ / 1e6 : 0; }
  PhaseTimes& times() { return times_; }
  const PhaseTimes& times() const { return times_; }

 private:
  struct Scheduled {
    Schedule schedule;
    Observer observer;
    Phase phase;
  };

  Headway headway() const;
  bool reachedEnd();
  bool isInterrupted();
  void awaitDevice();
  void notify(bool due, bool others);
  void advance(const std::function<void()>& step);

  const Invocation* invocation_;
  std::int64_t steps_;
  double cells_;
  double updates_ = 0;
  std::vector<Scheduled> observers_;
  Schedule stopSchedule_;
  Ending stopEnding_ = Ending::steady;
  std::function<bool(std::int64_t)> stopTest_;
  std::function<void()> begin_;
  std::function<Headway()> headway_;
  std::int64_t* count_ = nullptr;
  std::optional<CheckpointClock> clock_;
  std::function<void(const RunPosition&)> save_;
  bool savesAtEnd_ = false;
  PhaseTimes times_;
  std::int64_t firstStep_;
  std::int64_t stepsDone_;
  Ending ending_ = Ending::finished;
  double seconds_ = 0;
};

}  // namespace coppice::detail
