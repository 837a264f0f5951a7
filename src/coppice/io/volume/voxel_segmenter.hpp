#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/voxel_file.hpp"

namespace coppice::detail {

/// Which stored values are solid.
class SolidValues {
 public:
  /// Refuses options that list solid values on both sides of their threshold.
  SolidValues(const std::filesystem::path& file, const VoxelFileOptions& options);

  bool operator()(float value) const;
  bool hasThreshold() const { return threshold_.has_value(); }
  /// "one of the solid values [1, 2]"
  std::string text() const;

 private:
  std::vector<float> listed_;
  std::optional<float> threshold_;
  bool below_ = false;
};

/// Turns a volume's values into bits as they are read.
class VoxelSegmenter {
 public:
  explicit VoxelSegmenter(SolidValues isSolid) : isSolid_(std::move(isSolid)) {}

  void add(std::span<const float> values);
  /// Whether the values so far are those of a scan that nobody has segmented.
  bool seemsGrey() const;
  /// Refuses the file if no voxel is solid, or if it `seemsGrey`.
  std::vector<bool> finish(const std::filesystem::path& file);

 private:
  void note(float value);

  SolidValues isSolid_;
  std::vector<bool> bits_;
  bool anySolid_ = false;
  std::set<float> lowestValues_;  ///< Of the voxels that are not solid.
  float highestValue_ = 0;
  /// How often the value changes from one voxel to the next.
  std::int64_t changesInFluid_ = 0;
  std::int64_t changesAtWalls_ = 0;
};

/// Gives the values to `segmenter`, and returns an image without them. `array` may be empty.
VoxelImage readVti(InputFile& file, const std::string& array, VoxelSegmenter& segmenter);

/// Whether a file starts as numbers in plain text do.
bool isTextVolume(InputFile& file);
/// Numbers between spaces, commas, semicolons or line ends, after any title, comments, or line with the size.
void readTextVolume(InputFile& file, const Cell& size, VoxelSegmenter& segmenter);

}  // namespace coppice::detail
