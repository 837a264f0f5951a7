#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/files/partial_file.hpp"
#include "coppice/io/files/sample_type.hpp"
#include "coppice/io/raster.hpp"

// PetaVision's files of activities and of weights. Nothing here is collective, and a file that cannot be read throws
// InputError with its name and the cause.
namespace coppice {

/// Reads an activity file, dense or sparse, one frame at a time.
class PvpReader {
 public:
  /// Checks that the file holds all the frames that it promises.
  explicit PvpReader(const std::filesystem::path& file);

  /// Of one frame. A small sparse file may describe frames that no memory holds, so look before you read.
  const RasterSize& size() const { return size_; }
  std::int64_t frameCount() const { return frameCount_; }
  bool isSparse() const { return entryBytes_ != 0; }

  double time(std::int64_t frame);
  Raster read(std::int64_t frame);
  /// Fills `values` with a run of the frame's dense values, from the one numbered `first`.
  void read(std::int64_t frame, std::int64_t first, std::span<float> values);

 private:
  std::int64_t startOf(std::int64_t frame) const;
  template <class Visit>
  void forEachEntry(std::int64_t frame, const Visit& visit);

  detail::InputFile file_;
  RasterSize size_;
  std::int64_t frameCount_ = 0;
  detail::SampleType denseType_;
  int entryBytes_ = 0;                      ///< Of a sparse file: an index, with or without a value.
  std::vector<std::int64_t> sparseStarts_;  ///< In bytes. The last is where the last frame ends.
};

enum class PvpStorage : std::uint8_t { dense, sparse };

/// Writes an activity file. It gets its name in `finish`: until then, and without it, an earlier file stays as it is.
class PvpWriter {
 public:
  /// Throws InputError for a size that the format cannot hold, such as a sparse frame of over 2^32 values.
  /// With a mark from `settle`, it goes on from there.
  PvpWriter(const std::filesystem::path& file, const RasterSize& size, PvpStorage storage,
            const std::optional<detail::FileMark>& mark = std::nullopt);

  /// Adds a frame's dense values, or the next run of them, such as a band of rows. A frame ends when it is full, and
  /// has the time of its first run.
  void append(double time, std::span<const float> values);
  void finish();
  /// For a checkpoint, between two frames. The file so far stays on the disk even without `finish`.
  detail::FileMark settle();

 private:
  void appendEntries(std::span<const float> values);

  RasterSize size_;
  PvpStorage storage_;
  detail::PartialFile file_;
  std::int64_t frameCount_ = 0;
  std::int64_t filled_ = 0;         ///< Dense values of the open frame.
  std::int64_t entries_ = 0;        ///< Those of them that are not zero.
  std::int64_t countPosition_ = 0;  ///< Where in the file their number goes.
};

/// What all frames of a weight file have in common.
struct PvpWeightShape {
  RasterSize patch;
  std::int64_t patchCount = 0;  ///< In each arbor.
  int arbors = 1;
  bool shared = true;  ///< Otherwise each presynaptic neuron has a patch, those of the halo too.
  /// Shared weights: the kernels along x and y, and the presynaptic features. Otherwise the presynaptic layer, with its
  /// halo. It has `patchCount` values. For writing, none means 1 x 1 x `patchCount`.
  RasterSize patchGrid = {};
  std::array<std::int64_t, 2> haloCells = {};  ///< Of `patchGrid` along x and y, both sides together.

  std::int64_t valueCount() const { return arbors * patchCount * patch.valueCount(); }
  bool operator==(const PvpWeightShape&) const = default;
};

/// One frame of a weight file.
struct PvpWeights {
  PvpWeightShape shape;
  std::vector<float> values;  ///< By arbor, patch, y, x and channel, the last fastest.
  double time = 0;
  /// If set, the file holds a byte for each weight: one of 256 levels from the first of these values to the second.
  std::optional<std::array<float, 2>> byteRange = {};
};

struct PvpWeightSummary {
  PvpWeightShape shape;
  std::int64_t frameCount = 0;
};

/// Whether a .pvp file holds weights, and not activities.
bool holdsPvpWeights(const std::filesystem::path& file);
/// Reads and checks the headers alone.
PvpWeightSummary pvpWeightSummary(const std::filesystem::path& file);
/// A negative `frame` counts from the end, so the default is the last.
PvpWeights readPvpWeights(const std::filesystem::path& file, std::int64_t frame = -1);
std::vector<PvpWeights> readAllPvpWeights(const std::filesystem::path& file);

/// Replaces the file in one step, so that a failure leaves an earlier one as it is.
void writePvpWeights(const std::filesystem::path& file, std::span<const PvpWeights> frames);
void writePvpWeights(const std::filesystem::path& file, const PvpWeights& weights);

}  // namespace coppice
