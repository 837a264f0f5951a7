#pragma once

#include <optional>
#include <string>

#include "coppice/app/scenario/value.hpp"
#include "coppice/app/scenario/words.hpp"

namespace coppice::detail {

/// Whether a dotted name is one of `keys`, or lies below one.
bool isAmong(const std::string& name, const Words& keys);

/// The first difference between two scenarios as run, in words, outside `freeKeys` and the parameters that only they
/// use. A file may have moved to another folder, and `present` may have defaults that an earlier release lacked.
std::optional<std::string> firstChange(const Value& earlier, const Value& present, const Words& freeKeys);

}  // namespace coppice::detail
