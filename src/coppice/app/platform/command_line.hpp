#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "coppice/app/platform/resources.hpp"
#include "coppice/app/scenario/value.hpp"
#include "coppice/app/scenario/words.hpp"

namespace coppice::detail {

/// Lets an app start from another kind of file in place of a scenario, with an option for the one key that it lacks.
struct Shorthand {
  std::string usage;  ///< Such as "MESH --speed U".
  std::string option, valueName, key, help;
  /// Nothing for a file of another kind.
  std::function<std::optional<Value>(const std::filesystem::path&)> scenarioFor;
};

/// The options of every app that runs a scenario.
struct CommandLine {
  std::filesystem::path scenario;
  Words overrides;
  std::filesystem::path output;
  DeviceChoice device = DeviceChoice::automatic;
  std::optional<int> threads;
  /// Empty for the newest checkpoint in `output`.
  std::optional<std::filesystem::path> restart;
  bool overwrite = false;
  bool check = false;
  bool quiet = false;
  /// For --help and --version: what to print in place of a run.
  std::optional<std::string> answer;
  std::optional<Value> shorthandScenario;  ///< What `scenario` stands for, if it is no scenario file.
};

/// Throws InputError.
CommandLine parseCommandLine(int argc, const char* const* argv, const Shorthand* shorthand = nullptr);

}  // namespace coppice::detail
