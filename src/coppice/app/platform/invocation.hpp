#pragma once

#include <memory>

#include "coppice/app/platform/command_line.hpp"
#include "coppice/app/platform/resources.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/comm/communicator.hpp"
#include "coppice/core/log.hpp"
#include "coppice/core/stopwatch.hpp"

namespace coppice::detail {

class Restart;

/// All that one start of an app is given.
struct Invocation {
  CommandLine options;
  Communicator world;
  Log log;  ///< Silent on all ranks but the first.
  Resources resources;
  Setting scenario;
  Stopwatch sinceStart;
  std::shared_ptr<const Restart> restart;  ///< Null without `--restart`.
};

}  // namespace coppice::detail
