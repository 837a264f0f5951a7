#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "coppice/sparse/weights.hpp"

// Nothing here is collective.
namespace coppice::coding {

/// What a scenario says of its dictionary, which settles the order of an array's axes.
struct ExpectedDictionary {
  std::optional<std::int64_t> features{};
  std::optional<sparse::Extent> patch{};
  bool wasReadBefore = false;  ///< By the run that a restart continues.
};

/// The last frame of a .pvp file, or a .npy file of (feature, y, x, channel) or (feature, y, x). Throws InputError.
sparse::Weights readDictionaryFile(const std::filesystem::path& file, const ExpectedDictionary& expected);

/// Writes dictionary.pvp, dictionary.npy and dictionary.png.
void writeDictionaryFiles(const std::filesystem::path& folder, const sparse::Weights& dictionary, double time);

}  // namespace coppice::coding
