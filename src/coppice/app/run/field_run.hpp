#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "coppice/app/platform/clock.hpp"
#include "coppice/app/results/probe.hpp"
#include "coppice/app/run/field_adapter.hpp"
#include "coppice/app/run/field_set.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/app/scenario/view_settings.hpp"

// The two halves of `App::run`. Both are collective.
namespace coppice::detail {

/// The numbers that an app adds to its results and checkpoints.
struct AppReadings {
  struct Reading {
    std::string name;
    std::function<double()> value;
  };

  std::vector<Reading> history;
  std::vector<Reading> summary;
  std::vector<std::pair<std::string, std::span<double>>> state;
};

struct RunPlan {
  std::int64_t steps = 0;
  OutputSettings output;
  CheckpointSettings checkpoints;
  std::vector<ProbeSettings> probes;
  ViewSettings views;
  std::unique_ptr<FieldAdapter> adapter;  ///< If the scenario refines.
};

/// Reads and checks the rest of the scenario, adapts to the first state, and describes the run. It writes no file.
RunPlan planRun(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, const Clock& clock);

/// False if the run was interrupted.
bool runFields(const Invocation& invocation, const RunPlan& plan, FieldSet& fields, const AppReadings& readings,
               Clock& clock, const std::function<void()>& step);

}  // namespace coppice::detail
