#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/app/scenario/setting.hpp"

namespace coppice::detail {

/// The checksums of the files that a scenario names, by which a checkpoint knows its problem. Not collective.
class InputContents {
 public:
  static constexpr const char* stateName = "run.input_files";

  /// Reads the files now, as they may be edited while the run goes on. A large one waits until it is asked for.
  explicit InputContents(const Setting& scenario);

  /// Three numbers for each file: the checksum of its key, its length, and the checksum of its content.
  std::vector<double> values(const Words& freeKeys);
  /// The first file outside `freeKeys` that is not as `earlier` values knew it, in words.
  std::optional<std::string> firstChange(std::span<const double> earlier, const Words& freeKeys);

 private:
  struct Input {
    std::string key;
    std::filesystem::path path;
    std::int64_t bytes = 0;
    std::optional<std::int64_t> checksum{};

    double keyChecksum() const;
    double contentChecksum();
  };

  std::vector<Input> inputs_;
};

}  // namespace coppice::detail
