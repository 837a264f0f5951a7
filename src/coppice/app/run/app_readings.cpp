#include "coppice/app/run/app_readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

void requireDistinct(Words names, const std::vector<AppReadings::Reading>& readings, const char* file) {
  for (const AppReadings::Reading& reading : readings) names.push_back(reading.name);
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) throw UsageError(fmt::format("{} would hold {} twice", file, inQuotes(name)));
  }
}

}  // namespace

void AppReadings::addState(const std::string& name, std::span<double> numbers) {
  if (name.find('/') != std::string::npos ||
      std::ranges::any_of(state, [&](const auto& entry) { return entry.first == name; })) {
    throw UsageError(fmt::format(R"(App::addState needs a new name without a slash, not "{}")", name));
  }
  state.emplace_back(name, numbers);
}

void AppReadings::registerState(StateRegistry& registry) const {
  for (const auto& entry : state) {
    const std::span<double> numbers = entry.second;
    registry.add(
        "app_" + entry.first, [numbers] { return std::vector(numbers.begin(), numbers.end()); },
        [numbers, name = entry.first](std::span<const double> stored) {
          if (stored.size() != numbers.size())
            throw InputError("does not match this run in the size of " + inQuotes(name));
          std::ranges::copy(stored, numbers.begin());
        });
  }
}

void AppReadings::requireNewNames(Words columns, Words entries) const {
  columns.insert(columns.begin(), {"step", "time"});
  requireDistinct(std::move(columns), history, "history.csv");
  entries.insert(entries.end(), {"status", "version", "device", "ranks", "threads", "setup_seconds", "steps", "mlups",
                                 "time", "cells", "digest", "divergence"});
  requireDistinct(std::move(entries), summary, "summary.json");
}

}  // namespace coppice::detail
