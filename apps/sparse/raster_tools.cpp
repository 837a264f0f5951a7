#include "raster_tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace coppice::coding {
namespace {

std::int64_t mirrored(std::int64_t index, std::int64_t count) {
  const std::int64_t folded = (index % (2 * count) + 2 * count) % (2 * count);
  return folded < count ? folded : 2 * count - 1 - folded;
}

std::vector<float> gaussianTaps(double width) {
  const auto reach = static_cast<int>(std::ceil(3 * width));
  std::vector<float> taps;
  for (int i = -reach; i <= reach; ++i) taps.push_back(static_cast<float>(std::exp(-0.5 * std::pow(i / width, 2))));
  const auto sum = static_cast<float>(std::accumulate(taps.begin(), taps.end(), 0.0));
  for (float& tap : taps) tap /= sum;
  return taps;
}

void addScaled(float* sums, const float* values, std::int64_t count, float factor) {
  for (std::int64_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

}  // namespace

std::string sizeText(const RasterSize& size) {
  return fmt::format("{} x {} x {}", size.width, size.height, size.channels);
}

Raster withChannels(Raster image, int channels) {
  const int given = image.size.channels;
  if (given == channels) return image;
  Raster result{{image.size.width, image.size.height, channels}, {}};
  result.values.reserve(result.size.valueCount());
  for (auto pixel = image.values.begin(); pixel != image.values.end(); pixel += given) {
    const double grey = given == 3 ? 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]
                                   : std::accumulate(pixel, pixel + given, 0.0) / given;
    result.values.insert(result.values.end(), channels, static_cast<float>(grey));
  }
  return result;
}

Raster cropped(const Raster& image, std::int64_t left, std::int64_t top, const RasterSize& size) {
  Raster part{size, {}};
  part.values.reserve(size.valueCount());
  for (std::int64_t y = top; y < top + size.height; ++y) {
    const auto row = image.values.begin() + (y * image.size.width + left) * size.channels;
    part.values.insert(part.values.end(), row, row + size.width * size.channels);
  }
  return part;
}

Raster difference(Raster a, const Raster& b) {
  std::ranges::transform(a.values, b.values, a.values.begin(), std::minus{});
  return a;
}

Raster blurred(const Raster& image, double width) {
  const std::vector<float> taps = gaussianTaps(width);
  const std::int64_t reach = std::ssize(taps) / 2;
  const RasterSize& size = image.size;
  const std::int64_t rowLength = size.width * size.channels;
  Raster result{size, std::vector<float>(image.values.size())};
#pragma omp parallel for
  for (std::int64_t y = 0; y < size.height; ++y) {
    std::vector<float> padded(rowLength + 2 * reach * size.channels);
    float* const row = &padded[reach * size.channels];
    for (std::int64_t tap = 0; tap <= 2 * reach; ++tap) {
      addScaled(row, &image.values[mirrored(y + tap - reach, size.height) * rowLength], rowLength, taps[tap]);
    }
    for (std::int64_t beyond = 0; beyond < reach; ++beyond) {
      for (const std::int64_t x : {-1 - beyond, size.width + beyond}) {
        std::copy_n(row + mirrored(x, size.width) * size.channels, size.channels, row + x * size.channels);
      }
    }
    for (std::int64_t tap = 0; tap <= 2 * reach; ++tap) {
      addScaled(&result.values[y * rowLength], &padded[tap * size.channels], rowLength, taps[tap]);
    }
  }
  return result;
}

Moments momentsOf(std::span<const float> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

double meanSquaredDifference(const Raster& a, const Raster& b) {
  const auto square = [](double first, double second) { return (first - second) * (first - second); };
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0, std::plus{}, square) /
         static_cast<double>(a.values.size());
}

}  // namespace coppice::coding
