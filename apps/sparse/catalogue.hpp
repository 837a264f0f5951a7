#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/field/state_registry.hpp"
#include "image_source.hpp"

namespace coppice::coding {

/// Consecutive images of one size.
struct Series {
  RasterSize size;
  std::int64_t count = 0;
};

void addImages(std::vector<Series>& series, const RasterSize& size, std::int64_t count);

/// What counts as black and as white.
struct Range {
  float low = 0;
  float high = 1;

  double peak() const { return double{high} - low; }
};

/// Reads every image, and refuses values that are not finite. The range is 0 to 1 unless a value lies outside it.
Range checkValues(const ImageSource& source);

/// The input's sources and the sizes of their images. It holds no pixels.
class Catalogue {
 public:
  /// Reads headers alone. Collective.
  Catalogue(const detail::Invocation& invocation, std::optional<int> dictionaryChannels);

  /// The key that names the input.
  const detail::Setting& key() const { return key_; }
  int channels() const { return channels_; }
  /// With `channels`, whatever the files have.
  const std::vector<Series>& series() const { return series_; }
  bool holdsOnlyArrays() const { return onlyArrays_; }
  std::int64_t seed() const { return seed_; }

  /// Reads each image once, so that a damaged one does not end a long run halfway. At a restart the files must
  /// begin with those that the checkpoint knew, which are not decoded again. Collective.
  void checkImages(const detail::Invocation& invocation);
  /// What that needs of a checkpoint.
  void registerState(StateRegistry& state) const;

  // For rank 0.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  ImageSource open(std::size_t source) const;
  /// The source of an image, and its number there.
  std::pair<std::size_t, std::int64_t> placeOf(std::int64_t image) const;
  /// After `checkImages`.
  Range range(std::size_t source) const { return ranges_.at(source); }

 private:
  std::size_t sourceCount() const { return leaves_ ? 1 : files_.size(); }
  void listFiles(const detail::Setting& scenario, const std::filesystem::path& path);
  void readSizes(std::optional<int> wantedChannels);
  std::string differenceFrom(const std::vector<double>& checksums, const std::vector<double>& namedChecksums,
                             const std::vector<std::filesystem::path>& named) const;

  detail::Setting key_;
  std::int64_t seed_;
  std::optional<int> expectedChannels_;
  std::optional<Series> leaves_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::int64_t> firstImages_;  ///< Of each source.
  std::vector<double> checksums_;
  std::vector<double> namedChecksums_;  ///< Of the dictionary's and the initial potential's files.
  std::vector<Range> ranges_;
  std::vector<Series> series_;
  int channels_ = 1;
  bool onlyArrays_ = false;
};

}  // namespace coppice::coding
