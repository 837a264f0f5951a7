#pragma once

#include <cstdint>

#include "coppice/io/files/input_file.hpp"

namespace coppice::detail {

/// The start of every .pvp file, and of every frame of weights, byte for byte. The defaults are what is written.
struct PvpHeader {
  // The values of `fileType`.
  static constexpr std::int32_t sparseBinary = 2;
  static constexpr std::int32_t nonSharedWeights = 3;
  static constexpr std::int32_t dense = 4;
  static constexpr std::int32_t sharedWeights = 5;
  static constexpr std::int32_t sparseValues = 6;
  // The values of `dataType`.
  static constexpr std::int32_t byteData = 1;
  static constexpr std::int32_t integerData = 2;
  static constexpr std::int32_t floatData = 3;
  static constexpr std::int32_t sparseData = 4;

  std::int32_t headerBytes = 80;
  std::int32_t headerWords = 20;
  std::int32_t fileType = dense;
  std::int32_t width = 0;
  std::int32_t height = 0;
  std::int32_t features = 0;
  std::int32_t records = 1;
  std::int32_t recordSize = 0;  ///< Writers disagree on its meaning.
  std::int32_t dataBytes = 4;
  std::int32_t dataType = floatData;
  std::int32_t ranksX = 1;
  std::int32_t ranksY = 1;
  std::int32_t extendedWidth = 0;
  std::int32_t extendedHeight = 0;
  std::int32_t originX = 0;
  std::int32_t originY = 0;
  std::int32_t batch = 1;
  std::int32_t bands = 0;  ///< Frames of activity, or arbors of weights.
  double time = 0;

  bool holdsWeights() const { return fileType == sharedWeights || fileType == nonSharedWeights; }
};
static_assert(sizeof(PvpHeader) == 80);

/// Follows the header in a frame of weights.
struct PvpPatchHeader {
  std::int32_t width = 0;
  std::int32_t height = 0;
  std::int32_t features = 0;
  float lowestWeight = 0;
  float highestWeight = 0;
  std::int32_t patchCount = 0;
};
static_assert(sizeof(PvpPatchHeader) == 24);

inline constexpr std::int32_t pvpWeightHeaderBytes = sizeof(PvpHeader) + sizeof(PvpPatchHeader);

/// Refuses what is no header of a known type, with positive sizes.
PvpHeader readPvpHeader(InputFile& file, std::int64_t position);

}  // namespace coppice::detail
