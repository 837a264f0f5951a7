#include "catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "coppice/app/platform/restart.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/files/file_mark.hpp"
#include "coppice/io/files/same_file.hpp"
#include "dead_leaves.hpp"
#include "keys.hpp"

namespace coppice::coding {
namespace {

namespace fs = std::filesystem;
using detail::Setting;

constexpr int mostChannels = 1 << 20;

bool isGreyOrColour(int channels) { return channels == 1 || channels == 3; }

std::vector<double> checksumsOf(const std::vector<fs::path>& files) {
  std::vector<double> checksums;
  for (const fs::path& file : files) {
    // What cannot be read is refused by its own reader, with the cause.
    std::error_code ignored;
    const auto bytes = static_cast<std::int64_t>(fs::file_size(file, ignored));
    checksums.push_back(static_cast<double>(detail::checksumOfFile(file, 0, bytes).value_or(0)));
  }
  return checksums;
}

}  // namespace

void addImages(std::vector<Series>& series, const RasterSize& size, std::int64_t count) {
  if (series.empty() || series.back().size != size) series.push_back({size, 0});
  series.back().count += count;
}

Range checkValues(const ImageSource& source) {
  Range range;
  for (std::int64_t number = 0; number < source.count; ++number) {
    const Raster image = source.read(number);
    const auto bad = std::ranges::find_if_not(image.values, [](float value) { return std::isfinite(value); });
    if (bad != image.values.end()) {
      const std::int64_t pixel = (bad - image.values.begin()) / image.size.channels;
      throw InputError(fmt::format("{} holds a value that is not finite: {} at x = {}, y = {} of image {}", source.name,
                                   *bad, pixel % image.size.width, pixel / image.size.width, number));
    }
    const auto [low, high] = std::ranges::minmax(image.values);
    range = {std::min(range.low, low), std::max(range.high, high)};
  }
  return range;
}

Catalogue::Catalogue(const detail::Invocation& invocation, std::optional<int> dictionaryChannels)
    : key_(invocation.scenario["input"].oneOf({"path", "dead_leaves"})),
      seed_(invocation.scenario["input"]["seed"].orElse(1).integer(0, largestSeed)) {
  const Setting channelsKey = invocation.scenario["input"]["channels"];
  std::optional<int> wanted;
  if (channelsKey.exists()) wanted = static_cast<int>(channelsKey.integer(1, mostChannels));
  expectedChannels_ = wanted ? wanted : dictionaryChannels;

  fs::path path;
  if (key_.key() == "path") {
    path = key_.file();
  } else {
    const sparse::Extent size = readExtent(key_["size"].orElse(128), 1 << 20);
    leaves_ = {{size.x, size.y, expectedChannels_.value_or(1)}, key_["count"].orElse(1).integer(1, 1 << 24)};
  }
  readOnFirstRank(invocation, key_, [&] {
    if (!leaves_) listFiles(invocation.scenario, path);
    readSizes(wanted);
  });
  invocation.world.broadcast(series_);
  channels_ = series_.front().size.channels;
  channelsKey.replace(channels_);
  onlyArrays_ = fromFirstRank<int>(invocation.world, !leaves_ && std::ranges::all_of(files_, isArrayFile)) != 0;
}

void Catalogue::listFiles(const Setting& scenario, const fs::path& path) {
  files_ = listImageFiles(path);
  if (!fs::is_directory(path)) return;
  for (const fs::path& named : namedArrayFiles(scenario)) {
    std::erase_if(files_, [&](const fs::path& file) { return detail::isSameFile(file, named); });
  }
  if (files_.empty()) throw InputError(path.string() + " holds no images");
}

void Catalogue::readSizes(std::optional<int> wantedChannels) {
  std::vector<Series> found;
  std::map<int, std::string> firstWithChannels;
  std::int64_t images = 0;
  for (std::size_t number = 0; number < sourceCount(); ++number) {
    const ImageSource source = open(number);
    firstImages_.push_back(std::exchange(images, images + source.count));
    for (std::int64_t image = 0; image < source.count; ++image) {
      const RasterSize size = source.size(image);
      addImages(found, size, 1);
      firstWithChannels.try_emplace(size.channels, source.name);
    }
  }
  const int channels = wantedChannels.value_or(firstWithChannels.rbegin()->first);
  for (const auto& [given, name] : firstWithChannels) {
    if (given == channels || (isGreyOrColour(given) && isGreyOrColour(channels))) continue;
    throw InputError(fmt::format("{} has {}, and the input has {}; only grey and colour are converted", name,
                                 detail::counted(given, "channel"), channels));
  }
  for (const auto& [size, count] : found) addImages(series_, {size.width, size.height, channels}, count);
}

void Catalogue::checkImages(const detail::Invocation& invocation) {
  const auto stored = [&](const std::string& name) {
    return (invocation.restart ? invocation.restart->values(name) : std::nullopt).value_or(std::vector<double>());
  };
  const std::vector<double> checksums = stored("input.checksums");
  const std::vector<double> namedChecksums = stored("input.named_checksums");
  const std::vector<double> ranges = stored("input.ranges");
  const std::vector<fs::path> named = namedArrayFiles(invocation.scenario);
  std::string difference;
  readOnFirstRank(invocation, key_, [&] {
    checksums_ = checksumsOf(files_);
    namedChecksums_ = checksumsOf(named);
    difference = differenceFrom(checksums, namedChecksums, named);
    if (!difference.empty()) return;
    if (leaves_) ranges_.emplace_back();
    for (std::size_t source = 0; source < files_.size(); ++source) {
      ranges_.push_back(source < checksums.size() ? Range{static_cast<float>(ranges.at(2 * source)),
                                                          static_cast<float>(ranges.at(2 * source + 1))}
                                                  : checkValues(open(source)));
    }
  });
  invocation.world.broadcast(difference);
  if (!difference.empty()) invocation.restart->refuse(difference);
}

std::string Catalogue::differenceFrom(const std::vector<double>& checksums, const std::vector<double>& namedChecksums,
                                      const std::vector<fs::path>& named) const {
  if (const std::size_t same = std::ranges::mismatch(checksums_, checksums).in1 - checksums_.begin();
      same < checksums.size()) {
    if (same == files_.size())
      return fmt::format("belongs to other images: it had {} files, not {}", checksums.size(), same);
    return fmt::format(
        "belongs to other images: its file number {} was not {} as that is now. Further files must come "
        "last by name",
        same + 1, files_[same].string());
  }
  // Another number of these shows in the scenario.
  if (namedChecksums.size() != named.size() || namedChecksums == namedChecksums_) return {};
  const fs::path& file = named[std::ranges::mismatch(namedChecksums_, namedChecksums).in1 - namedChecksums_.begin()];
  return fmt::format("does not match this run: {} is not the file that it started from", file.string());
}

void Catalogue::registerState(StateRegistry& state) const {
  state.add("input.checksums", [this] { return checksums_; });
  state.add("input.named_checksums", [this] { return namedChecksums_; });
  state.add("input.ranges", [this] {
    std::vector<double> values;
    for (const Range& range : ranges_) values.insert(values.end(), {range.low, range.high});
    return values;
  });
}

std::pair<std::size_t, std::int64_t> Catalogue::placeOf(std::int64_t image) const {
  const auto source = std::ranges::upper_bound(firstImages_, image) - 1;
  return {source - firstImages_.begin(), image - *source};
}

ImageSource Catalogue::open(std::size_t source) const {
  if (!leaves_) return openImages(files_.at(source), expectedChannels_);
  return {"dead_leaves", leaves_->count, [size = leaves_->size](std::int64_t) { return size; },
          [size = leaves_->size, seed = seed_](std::int64_t number) { return deadLeaves(size, seed, number); }};
}

}  // namespace coppice::coding
