#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include <vector>
#include "coppice/app/scenario/expression.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/app/scenario/value.hpp"
#include "coppice/app/scenario/words.hpp"

namespace coppice::detail {

/// A scenario with what its reader has learnt so far. All its `Setting`s share it.
struct Document {
  std::filesystem::path file;
  Value root;  ///< Defaults are filled in as they are used.
  /// The same defaults by dotted name, and at a restart those of the run before, which go first.
  std::map<std::string, Value> defaults;
  std::optional<std::map<std::string, Value>> earlierDefaults;
  Parameters parameters;
  Tables tables;
  std::map<std::string, std::filesystem::path> files;  ///< Those that the app reads, by dotted name.
  std::vector<std::filesystem::path> otherInputs;      ///< Those that a restart does not compare with its checkpoint.
  std::optional<Setting::Space> space;
  bool lacksInitialState = false;
  /// Those that only `--set` defines, until an expression uses them. One that stays here is a slip.
  std::set<std::string> unusedNewParameters;
  /// For the path of each table, the keys that the app has asked for.
  std::map<Words, std::set<std::string>> knownKeys;
};

}  // namespace coppice::detail
