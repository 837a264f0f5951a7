#include "preparation.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <variant>

namespace coppice::coding {
namespace {

using detail::Setting;
using detail::Value;

double pixelsOf(const std::vector<Series>& series) {
  double pixels = 0;
  for (const auto& [size, count] : series) {
    pixels += static_cast<double>(size.width) * static_cast<double>(size.height) * static_cast<double>(count);
  }
  return pixels;
}

void readCrops(const Setting& input, Task task, const Catalogue& catalogue, sparse::Extent patch,
               Preparation& preparation) {
  const auto side = [](int patchSide) { return std::max(32, 4 * patchSide); };
  const bool byDefault = task == Task::learn && !catalogue.holdsOnlyArrays();
  const Setting crop = input["crop"].orElse(byDefault ? Value::list({side(patch.x), side(patch.y)}) : "none");
  const auto* const word = std::get_if<std::string>(&crop.value().scalar);
  if (word != nullptr && detail::lowerCase(*word) == "none") {
    if (input["crops"].exists()) input["crops"].integer(1, 1 << 20);
    return;
  }
  preparation.crop = readExtent(crop, 1 << 30);

  // Enough to cover an image, but not so many that one image takes over the dictionary.
  constexpr double mostByDefault = 64;
  const double covering = pixelsOf(catalogue.series()) / pixelsOf(preparation.seriesAfter(catalogue.series()));
  const int crops = task == Task::learn ? static_cast<int>(std::min(covering, mostByDefault)) : 1;
  preparation.crops = input["crops"].orElse(crops).integer(1, 1 << 20);

  const std::vector<Series> series = preparation.seriesAfter(catalogue.series());
  if (task != Task::learn || series.size() > 1) return;
  constexpr std::int64_t mostPooledValues = 1 << 21;
  preparation.pool = std::clamp<std::int64_t>(mostPooledValues / series.front().size.valueCount(), 1, 512);
}

Normalize readNormalize(const Setting& key, Task task, const Catalogue& catalogue) {
  const char* const forPictures = task == Task::encode ? "standardize" : "whiten";
  const std::string word =
      key.orElse(catalogue.holdsOnlyArrays() ? "none" : forPictures).choice({"none", "standardize", "whiten"});
  if (word == "none") return Normalize::none;
  return word == "whiten" ? Normalize::whiten : Normalize::standardize;
}

double readLowPass(const Setting& key, Task task, Normalize normalize) {
  constexpr double usual = 4;
  constexpr double widest = 1000;
  const bool byDefault = normalize == Normalize::whiten || task == Task::denoise ||
                         (task == Task::learn && normalize == Normalize::standardize);
  const double width = key.orElse(byDefault ? usual : 0).nonNegative();
  if (width > widest) key.refuse("must be at most 1000 pixels");
  if (width == 0 && normalize == Normalize::whiten) key.refuse(R"(must be positive with normalize = "whiten")");
  return width;
}

}  // namespace

RasterSize Preparation::sizeAfter(const RasterSize& size) const {
  if (!crop) return size;
  return {std::min<std::int64_t>(size.width, crop->x), std::min<std::int64_t>(size.height, crop->y), size.channels};
}

std::vector<Series> Preparation::seriesAfter(const std::vector<Series>& series) const {
  std::vector<Series> after;
  for (const auto& [size, count] : series) addImages(after, sizeAfter(size), count * crops);
  return after;
}

Preparation readPreparation(const Setting& input, Task task, const Catalogue& catalogue, sparse::Extent patch) {
  Preparation preparation;
  readCrops(input, task, catalogue, patch, preparation);
  preparation.normalize = readNormalize(input["normalize"], task, catalogue);
  preparation.standardizeWhole = task == Task::learn;
  preparation.keepsFlatAreas = task == Task::denoise;
  preparation.lowPass = readLowPass(input["low_pass"], task, preparation.normalize);
  if (input["noise"].exists() && input["noise"].nonNegative() > 0) preparation.noise = input["noise"].number();
  return preparation;
}

}  // namespace coppice::coding
