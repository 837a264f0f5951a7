#pragma once

#include <string>
#include <string_view>

#include "coppice/app/scenario/value.hpp"

namespace coppice::detail {

inline constexpr int maxTomlNesting = 16;

/// Throws InputError, which starts with `source` and the line.
Value parseToml(std::string_view text, const std::string& source);

/// Numbers read back to the same bits.
std::string toToml(const Value& table);

/// A value as it stands to the right of `=`.
std::string toInlineToml(const Value& value);

}  // namespace coppice::detail
