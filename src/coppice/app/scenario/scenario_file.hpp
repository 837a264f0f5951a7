#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/app/scenario/words.hpp"

namespace coppice::detail {

inline constexpr std::size_t maxScenarioBytes = std::size_t{1} << 20;
inline constexpr std::size_t maxParameters = 1000;

/// Throws InputError.
std::string readScenarioText(const std::filesystem::path& file);

/// Parses the text of `file`, applies each KEY=VALUE of `overrides`, and evaluates the [parameters].
Setting parseScenario(std::string_view text, const std::filesystem::path& file, const Words& overrides = {});

}  // namespace coppice::detail
