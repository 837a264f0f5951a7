#include "noise.hpp"

#include <algorithm>
#include <cmath>

#include "raster_tools.hpp"

namespace coppice::coding {
namespace {

constexpr std::int64_t noiseTile = 8;

/// The sizes of a tile's diagonal Haar wavelets. Flat pixels give none, and nor does a tile that is mostly smooth.
void addFinestDetail(const Raster& image, std::int64_t left, std::int64_t top, std::vector<float>& sizes) {
  const auto [width, height, channels] = image.size;
  const std::size_t before = sizes.size();
  std::int64_t roughOverSmooth = 0;
  for (std::int64_t y = top; y < std::min(top + noiseTile, height - 1); y += 2) {
    const float* const upper = &image.values[y * width * channels];
    const float* const lower = upper + width * channels;
    for (std::int64_t i = left * channels; i < std::min(left + noiseTile, width - 1) * channels; ++i) {
      const float size = std::abs((upper[i] - upper[i + channels]) - (lower[i] - lower[i + channels])) / 2;
      const bool isSmooth = size <= 1e-6F * std::abs(upper[i]);
      roughOverSmooth += isSmooth ? -1 : 1;
      if (!isSmooth || upper[i] != lower[i] || upper[i] != upper[i + channels]) sizes.push_back(size);
    }
  }
  if (roughOverSmooth <= 0) sizes.resize(before);
}

}  // namespace

double estimateNoise(const Raster& image) {
  constexpr double medianOfUnitGaussian = 0.6745;
  std::vector<float> sizes;
  for (std::int64_t top = 0; top + 1 < image.size.height; top += noiseTile) {
    for (std::int64_t left = 0; left + 1 < image.size.width; left += noiseTile)
      addFinestDetail(image, left, top, sizes);
  }
  // The few busy tiles of a clean drawing are corners, and not noise.
  if (sizes.empty() || 200 * sizes.size() < image.values.size()) return 0;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  return *median / medianOfUnitGaussian;
}

std::vector<bool> flatAreas(const Raster& image) {
  constexpr std::int64_t side = 4;
  const std::int64_t channels = image.size.channels;
  const std::int64_t rowLength = image.size.width * channels;
  std::vector<std::int64_t> square;
  for (std::int64_t i = 0; i < side * side; ++i) square.push_back(i / side * rowLength + i % side * channels);
  std::vector<bool> flat(image.values.size());
  for (std::int64_t y = 0; y + side <= image.size.height; ++y) {
    for (std::int64_t first = y * rowLength; first + (side - 1) * channels < (y + 1) * rowLength; ++first) {
      const auto isSame = [&](std::int64_t offset) { return image.values[first + offset] == image.values[first]; };
      if (!std::ranges::all_of(square, isSame)) continue;
      for (const std::int64_t offset : square) flat[first + offset] = true;
    }
  }
  return flat;
}

Raster blurredAround(const Raster& image, double width, const std::vector<bool>& kept) {
  if (std::ranges::find(kept, true) == kept.end()) return blurred(image, width);
  Raster sums = image;
  Raster weights{image.size, std::vector<float>(kept.size(), 1)};
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) sums.values[i] = weights.values[i] = 0;
  }
  sums = blurred(sums, width);
  weights = blurred(weights, width);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    sums.values[i] = kept[i] ? image.values[i] : sums.values[i] / weights.values[i];
  }
  return sums;
}

}  // namespace coppice::coding
