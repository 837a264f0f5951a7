#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "coppice/app/scenario/words.hpp"
#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// The numbers that an app adds to its results and checkpoints.
struct AppReadings {
  struct Reading {
    std::string name;
    std::function<double()> value;
  };

  /// Throws a UsageError for a name that is taken, or unfit.
  void addState(const std::string& name, std::span<double> numbers);
  void registerState(StateRegistry& registry) const;
  /// Throws a UsageError if a name would stand twice in history.csv or summary.json, which have these already.
  void requireNewNames(Words columns, Words entries) const;

  std::vector<Reading> history;
  std::vector<Reading> summary;
  std::vector<std::pair<std::string, std::span<double>>> state;
};

}  // namespace coppice::detail
