#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "coppice/app/platform/resources.hpp"
#include "coppice/app/scenario/words.hpp"

namespace coppice::detail {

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
};

/// Throws InputError.
CommandLine parseCommandLine(int argc, const char* const* argv);

}  // namespace coppice::detail
