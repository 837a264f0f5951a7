#pragma once

#include <cstdint>
#include <limits>

#include "coppice/app/scenario/setting.hpp"

namespace coppice::detail {

/// When a scenario wants checkpoints.
struct CheckpointSettings {
  double everySeconds = std::numeric_limits<double>::infinity();
  double wallSeconds = std::numeric_limits<double>::infinity();  ///< Since the program's start.
  bool atEnd = false;
  /// The keys that may change at a restart, with all below them: "run.time", "output".
  Words freeKeys;
};

/// From `output.checkpoint`, `output.checkpoint_minutes` and `run.wall_minutes`. `furtherFreeKeys` are the app's own.
CheckpointSettings readCheckpointSettings(const Setting& scenario, Words furtherFreeKeys = {});

/// Where a run stands at a checkpoint.
struct RunPosition {
  std::int64_t step = 0;
  bool ended = false;  ///< The results of a last state are written too.
};

}  // namespace coppice::detail
