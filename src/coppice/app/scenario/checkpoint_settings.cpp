#include "coppice/app/scenario/checkpoint_settings.hpp"

#include <utility>

namespace coppice::detail {

CheckpointSettings readCheckpointSettings(const Setting& scenario, Words furtherFreeKeys) {
  const Setting output = scenario["output"];
  CheckpointSettings settings{.everySeconds = 60 * output["checkpoint_minutes"].orElse(30).positive(),
                              .atEnd = output["checkpoint"].orElse(false).flag(),
                              .freeKeys = std::move(furtherFreeKeys)};
  if (const Setting limit = scenario["run"]["wall_minutes"]; limit.exists())
    settings.wallSeconds = 60 * limit.positive();
  settings.freeKeys.insert(settings.freeKeys.end(), {"output", "probe", "picture", "extract", "domain.block",
                                                     "domain.max_blocks", "run.time", "run.steps", "run.wall_minutes"});
  return settings;
}

}  // namespace coppice::detail
