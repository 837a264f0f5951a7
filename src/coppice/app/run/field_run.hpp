#pragma once

#include <functional>

#include "coppice/app/numerical_method.hpp"
#include "coppice/app/run/app_readings.hpp"
#include "coppice/app/run/clock.hpp"
#include "coppice/app/run/field_set.hpp"

// The two forms of `App::run`. Each reads and checks the rest of the scenario, and describes the run. Both are
// collective, and give false under `--check` and after an interruption.
namespace coppice::detail {

bool runFields(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, Clock& clock,
               const std::function<void()>& step);

/// `fields` gives the domain alone.
bool runMethod(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, Clock& clock,
               NumericalMethod& method);

}  // namespace coppice::detail
