#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/core/detail/lower_case.hpp"

// Wording for messages.
namespace coppice::detail {

using Words = std::vector<std::string>;

/// "1 rank", "2 ranks"
std::string counted(std::int64_t count, std::string_view noun);

/// In quotes, and cut short if it is long.
std::string inQuotes(std::string_view text);

/// `"a", "b" or "c"`
std::string alternatives(const Words& words);

/// The candidate that `word` is most likely a slip for, if one is close.
std::optional<std::string> nearest(std::string_view word, const Words& candidates);

/// `; did you mean "a"?`, or else `; expected "a", "b" or "c"`.
std::string suggestion(std::string_view word, const Words& candidates);

}  // namespace coppice::detail
