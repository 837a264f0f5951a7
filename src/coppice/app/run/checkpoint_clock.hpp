#pragma once

#include <cstdint>
#include <functional>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"

namespace coppice::detail {

/// Has the ranks agree on what their clocks and signals ask for. They confer about ten times a second, at steps that
/// all of them know beforehand.
class CheckpointClock {
 public:
  CheckpointClock(const Invocation& invocation, const CheckpointSettings& settings);

  /// Whether the ranks confer once the run has come to this step. The device should then be idle.
  bool confersAt(std::int64_t step) const { return step >= nextStep_; }
  /// Calls `save` if a checkpoint is due. True if the run is to stop, after that. Collective.
  bool confer(std::int64_t step, const std::function<void()>& save);

 private:
  const Invocation* invocation_;
  double everySeconds_;
  double wallSeconds_;
  std::int64_t lastStep_ = -1;
  std::int64_t nextStep_ = 0;
  std::int64_t stride_ = 1;
  double conferredAt_;  ///< Times count from the program's start.
  double savedAt_;
  double secondsToSave_ = 0;
};

}  // namespace coppice::detail
