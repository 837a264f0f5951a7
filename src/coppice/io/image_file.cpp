#include "coppice/io/image_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/image/image_pages.hpp"
#include "coppice/io/image/png_encoder.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice {
namespace {

template <class Sample>
std::string encodeAs(const Raster& image) {
  const auto level = [](float value) {
    return static_cast<Sample>(value > 0 ? std::lround(std::min(value, 1.0F) * std::numeric_limits<Sample>::max()) : 0);
  };
  std::vector<Sample> samples(image.values.size());
  const std::int64_t rowValues = image.size.width * image.size.channels;
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    std::ranges::transform(std::span(image.values).subspan(y * rowValues, rowValues),
                           &samples[(image.size.height - 1 - y) * rowValues], level);
  }
  return detail::encodePng(image.size, std::as_bytes(std::span(samples)));
}

}  // namespace

bool isImageFile(const std::filesystem::path& file) {
  const std::string extension = detail::extensionOf(file);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" || extension == ".tif" ||
         extension == ".tiff";
}

std::int64_t imageCount(const std::filesystem::path& file) { return detail::ImagePages(file).count(); }

RasterSize imageSize(const std::filesystem::path& file, std::int64_t page) {
  return detail::ImagePages(file).size(page);
}

Raster readImage(const std::filesystem::path& file, std::int64_t page) { return detail::ImagePages(file).read(page); }

void writePng(const std::filesystem::path& file, const Raster& image, int bits) {
  const auto [width, height, channels] = image.size;
  constexpr std::int64_t longestSide = 1'000'000;  // libpng's default, which VTK's writer and most viewers keep.
  if (std::max(width, height) > longestSide) {
    throw InputError(fmt::format("{}: a PNG file has up to {} pixels a side, not {} x {}", file.string(), longestSide,
                                 width, height));
  }
  if (width < 1 || height < 1 || (channels != 1 && channels != 3) ||
      std::ssize(image.values) != image.size.valueCount()) {
    throw UsageError(fmt::format("{}: {} values as {} x {} x {} are no grey or RGB image", file.string(),
                                 image.values.size(), width, height, channels));
  }
  if (bits != 8 && bits != 16) throw UsageError(fmt::format("a PNG file is written in 8 or 16 bits, not {}", bits));
  detail::writeWholeFile(file, bits == 8 ? encodeAs<std::uint8_t>(image) : encodeAs<std::uint16_t>(image));
}

}  // namespace coppice
