#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "coppice/app/scenario/value.hpp"
#include "coppice/app/scenario/words.hpp"

// Which files of a folder Coppice has written. Names are relative to the folder, and patterns are extended shell
// patterns of such names. Nothing here is collective.
namespace coppice::detail {

using FileNames = std::set<std::string>;

inline constexpr const char* checkpointPattern = "checkpoint_+([0-9]).h5";

/// All that a run of this scenario may write, but for its copy of the scenario. `appResults` are the app's own
/// patterns.
Words resultPatterns(const Value& scenario, Words appResults);

/// With the names that such files have while they grow, and once they are superseded.
FileNames filesMatching(const std::filesystem::path& folder, const Words& patterns);

/// The hidden file in which a results folder lists its results.
struct ResultRecord {
  static constexpr const char* fileName = ".coppice-results";

  /// Tells whether a file was changed, also in a copy of its folder.
  struct Fingerprint {
    std::int64_t bytes = 0;
    std::int64_t checksum = 0;

    static Fingerprint of(const std::filesystem::path& folder, const std::string& name);
    bool operator==(const Fingerprint&) const = default;
  };

  static std::optional<ResultRecord> read(const std::filesystem::path& folder);
  void write(const std::filesystem::path& folder) const;
  /// At a run's end, puts the files that it has written in the place of its patterns.
  static void close(const std::filesystem::path& folder);

  Words patterns{};  ///< Of a run that goes on, or was killed.
  std::map<std::string, Fingerprint> files{};
};

}  // namespace coppice::detail
