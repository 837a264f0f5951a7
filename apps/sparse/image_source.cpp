#include "image_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "coppice/app/scenario/words.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/image/image_pages.hpp"
#include "coppice/io/image_file.hpp"
#include "coppice/io/npy_file.hpp"
#include "coppice/io/pvp_file.hpp"

namespace coppice::coding {
namespace {

namespace fs = std::filesystem;
using detail::extensionOf;

/// The array's shape as (image, y, x, channel).
std::vector<std::int64_t> fullShape(const fs::path& file, const std::vector<std::int64_t>& shape,
                                    std::optional<int> channels) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("{} has the shape ({}), {}", file.string(), fmt::join(shape, ", "), cause));
  };
  if (shape.size() < 2 || shape.size() > 4) {
    throw refusal("and images are (y, x), (y, x, channel), (image, y, x) or (image, y, x, channel)");
  }
  if (std::ranges::count(shape, 0) > 0) throw refusal("which holds no pixels");
  if (shape.size() == 2) return {1, shape[0], shape[1], 1};

  constexpr std::int64_t mostColours = 4;
  const bool channelsLast = shape.back() <= mostColours || (channels && shape.back() == *channels);
  if (shape.size() == 4) {
    if (shape[3] > std::numeric_limits<int>::max()) throw refusal("which has too many channels");
    if (channelsLast || shape[1] > mostColours) return shape;
    throw refusal("which seems to have its channels first; save it as (image, y, x, channel)");
  }
  if (channelsLast) return {1, shape[0], shape[1], shape[2]};
  if (shape[0] == 3 && channels != 1) {
    throw refusal("which may be three grey images or one in colour; set input.channels = 1, or save it as (y, x, 3)");
  }
  return {shape[0], shape[1], shape[2], 1};
}

ImageSource openNpy(const fs::path& file, std::optional<int> channels) {
  const auto reader = std::make_shared<NpyReader>(file);
  const std::vector<std::int64_t> shape = fullShape(file, reader->shape(), channels);
  const RasterSize size{shape[2], shape[1], static_cast<int>(shape[3])};
  const auto read = [reader, size](std::int64_t image) {
    Raster raster{size, std::vector<float>(size.valueCount())};
    reader->read(image * size.valueCount(), raster.values);
    return raster;
  };
  return {file.string(), shape[0], [size](std::int64_t) { return size; }, read};
}

ImageSource openPvp(const fs::path& file) {
  const auto reader = std::make_shared<PvpReader>(file);
  if (reader->frameCount() == 0) throw InputError(file.string() + " holds no frames");
  return {file.string(), reader->frameCount(), [reader](std::int64_t) { return reader->size(); },
          [reader](std::int64_t frame) { return reader->read(frame); }};
}

bool holdsImages(const fs::directory_entry& entry) {
  const fs::path& file = entry.path();
  // macOS leaves a hidden "._name.jpg" beside each picture that it copies.
  if (file.filename().string().starts_with('.') || !entry.is_regular_file()) return false;
  if (extensionOf(file) == ".pvp") return !holdsPvpWeights(file);
  return isImageFile(file) || isArrayFile(file);
}

}  // namespace

bool isArrayFile(const fs::path& file) { return extensionOf(file) == ".npy" || extensionOf(file) == ".pvp"; }

ImageSource openImages(const fs::path& file, std::optional<int> channels) {
  if (extensionOf(file) == ".npy") return openNpy(file, channels);
  if (extensionOf(file) == ".pvp") return openPvp(file);
  const auto pages = std::make_shared<detail::ImagePages>(file);
  return {file.string(), pages->count(), [pages](std::int64_t page) { return pages->size(page); },
          [pages](std::int64_t page) { return pages->read(page); }};
}

std::vector<fs::path> listImageFiles(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (holdsImages(entry)) files.push_back(entry.path());
  }
  if (files.empty()) throw InputError(path.string() + " holds no PNG, JPEG, TIFF, .npy or .pvp images");
  std::ranges::sort(files);
  return files;
}

}  // namespace coppice::coding
