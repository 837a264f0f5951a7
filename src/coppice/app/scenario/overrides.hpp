#pragma once

#include <string>

#include "coppice/app/scenario/value.hpp"

namespace coppice::detail {

/// Applies one `--set KEY=VALUE` to a scenario. Throws InputError.
void applyOverride(Value& root, const std::string& assignment);

}  // namespace coppice::detail
