#include "coppice/io/volume/voxel_segmenter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

constexpr std::size_t mostValuesListed = 16;

}  // namespace

SolidValues::SolidValues(const std::filesystem::path& file, const VoxelFileOptions& options)
    : listed_(options.solid.begin(), options.solid.end()) {
  if (!options.threshold) return;
  const auto threshold = static_cast<float>(*options.threshold);
  const auto lower = std::ranges::count_if(listed_, [&](float value) { return value < threshold; });
  if (lower > 0 && lower < std::ssize(listed_)) {
    throw InputError(fmt::format("{}: the solid values [{}] lie on both sides of the threshold {}", file.string(),
                                 fmt::join(listed_, ", "), threshold));
  }
  threshold_ = threshold;
  below_ = lower > 0;
}

bool SolidValues::operator()(float value) const {
  if (threshold_) return below_ ? value < *threshold_ : value >= *threshold_;
  return std::ranges::find(listed_, value) != listed_.end();
}

std::string SolidValues::text() const {
  if (threshold_) return fmt::format("a value {} the threshold {}", below_ ? "below" : "at or above", *threshold_);
  return fmt::format("one of the solid values [{}]", fmt::join(listed_, ", "));
}

void VoxelSegmenter::add(std::span<const float> values) {
  std::size_t index = bits_.size();
  bits_.resize(index + values.size());
  bool wasSolid = false;
  // Segmented volumes have long runs of one value.
  for (auto begin = values.begin(); begin != values.end();) {
    const float value = *begin;
    const auto end = std::find_if(begin + 1, values.end(), [&](float next) { return next != value; });
    const bool solid = isSolid_(value);
    if (solid) {
      anySolid_ = true;
      std::fill_n(bits_.begin() + static_cast<std::ptrdiff_t>(index), end - begin, true);
    } else {
      note(value);
    }
    if (begin != values.begin() && solid != wasSolid) ++changesAtWalls_;
    if (begin != values.begin() && !solid && !wasSolid) ++changesInFluid_;
    wasSolid = solid;
    index += end - begin;
    begin = end;
  }
}

void VoxelSegmenter::note(float value) {
  if (std::isnan(value)) return;
  highestValue_ = lowestValues_.empty() ? value : std::max(highestValue_, value);
  if (lowestValues_.size() == mostValuesListed && value >= *lowestValues_.rbegin()) return;
  lowestValues_.insert(value);
  if (lowestValues_.size() > mostValuesListed) lowestValues_.erase(std::prev(lowestValues_.end()));
}

/// A volume whose pores are numbered has many values too, but they change mostly at walls.
bool VoxelSegmenter::seemsGrey() const {
  const bool manyValues = !lowestValues_.empty() && highestValue_ > *lowestValues_.rbegin();
  return !isSolid_.hasThreshold() && manyValues && changesInFluid_ > changesAtWalls_;
}

std::vector<bool> VoxelSegmenter::finish(const std::filesystem::path& file) {
  if (anySolid_ && !seemsGrey()) {
    bits_.shrink_to_fit();
    return std::move(bits_);
  }
  std::string found = lowestValues_.empty() ? "no numbers" : fmt::format("{}", fmt::join(lowestValues_, ", "));
  if (!lowestValues_.empty() && highestValue_ > *lowestValues_.rbegin()) {
    found += fmt::format(" and more, up to {}", highestValue_);
  }
  if (seemsGrey()) {
    throw InputError(fmt::format(R"({}: this is a grey scan that is not segmented: it holds {}. Give the "threshold" )"
                                 "from which a voxel is solid",
                                 file.string(), found));
  }
  throw InputError(fmt::format("{}: no voxel has {}; the file holds {}", file.string(), isSolid_.text(), found));
}

}  // namespace coppice::detail
