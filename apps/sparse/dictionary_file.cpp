#include "dictionary_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/image_file.hpp"
#include "coppice/io/npy_file.hpp"
#include "coppice/io/pvp_file.hpp"
#include "dictionary_picture.hpp"
#include "image_source.hpp"

namespace coppice::coding {
namespace {

namespace fs = std::filesystem;

sparse::Weights shaped(const fs::path& file, std::int64_t features, std::int64_t height, std::int64_t width,
                       std::int64_t channels) {
  const auto [least, most] = std::minmax({features, height, width, channels});
  if (least < 1 || most > (1 << 24)) {
    throw InputError(
        fmt::format("{} holds {} patches of {} x {} x {}", file.string(), features, width, height, channels));
  }
  return {.patch = {static_cast<int>(width), static_cast<int>(height)},
          .channels = static_cast<int>(channels),
          .patches = features};
}

/// Other programs save (y, x, feature) or (y, x, channel, feature). Refuses a shape that reads well either way.
bool hasFeaturesLast(const fs::path& file, const std::vector<std::int64_t>& shape, const ExpectedDictionary& expected) {
  const auto fits = [&](std::int64_t features, std::int64_t height, std::int64_t width) {
    return expected.features.value_or(features) == features &&
           (!expected.patch || (expected.patch->x == width && expected.patch->y == height));
  };
  const bool fitsFirst = fits(shape[0], shape[1], shape[2]);
  const bool fitsLast = fits(shape.back(), shape[0], shape[1]);
  if (!fitsFirst || !fitsLast) return fitsLast;

  constexpr std::int64_t mostColours = 4;
  const bool patchLeads = shape[0] == shape[1] || shape.back() > 2 * std::max(shape[0], shape[1]);
  const bool endsOddly = shape.size() == 3 || (shape[2] <= mostColours && shape[3] > mostColours);
  if (expected.wasReadBefore || !patchLeads || !endsOddly || shape[1] == shape[2] || shape[1] == 1) return false;
  const char* const channel = shape.size() == 4 ? ", channel" : "";
  throw InputError(
      fmt::format("{0} has the shape ({1}), whose axes may be (y, x{2}, feature) or (feature, y, x{2}); say which with "
                  "dictionary.features = {3} or {4}",
                  file.string(), fmt::join(shape, ", "), channel, shape.back(), shape[0]));
}

sparse::Weights readFeaturesLast(const fs::path& file, NpyReader& reader) {
  const std::vector<std::int64_t>& shape = reader.shape();
  sparse::Weights weights = shaped(file, shape.back(), shape[0], shape[1], shape.size() == 4 ? shape[2] : 1);
  std::vector<float> stored(reader.valueCount());
  reader.read(0, stored);
  weights.values.resize(stored.size());
  for (std::int64_t i = 0; i < std::ssize(stored); ++i) {
    weights.values[i % weights.patches * weights.patchSize() + i / weights.patches] = stored[i];
  }
  return weights;
}

sparse::Weights readNpy(const fs::path& file, const ExpectedDictionary& expected) {
  NpyReader reader(file);
  const std::vector<std::int64_t>& shape = reader.shape();
  if (shape.size() != 3 && shape.size() != 4) {
    throw InputError(fmt::format("{} has the shape ({}), and a dictionary is (feature, y, x, channel)", file.string(),
                                 fmt::join(shape, ", ")));
  }
  if (hasFeaturesLast(file, shape, expected)) return readFeaturesLast(file, reader);
  sparse::Weights weights = shaped(file, shape[0], shape[1], shape[2], shape.size() == 4 ? shape[3] : 1);
  weights.values.resize(reader.valueCount());
  reader.read(0, weights.values);
  return weights;
}

sparse::Weights readPvp(const fs::path& file) {
  const PvpWeightShape shape = pvpWeightSummary(file).shape;
  if (!shape.shared) throw InputError(file.string() + " holds weights that are not shared, as a dictionary's are");
  if (shape.arbors != 1) {
    throw InputError(fmt::format("{} holds {} arbors, and a dictionary has one", file.string(), shape.arbors));
  }
  sparse::Weights weights = shaped(file, shape.patchCount, shape.patch.height, shape.patch.width, shape.patch.channels);
  weights.values = readPvpWeights(file).values;
  return weights;
}

}  // namespace

sparse::Weights readDictionaryFile(const fs::path& file, const ExpectedDictionary& expected) {
  if (!isArrayFile(file)) throw InputError(file.string() + " is neither a .pvp nor a .npy file");
  sparse::Weights weights = detail::extensionOf(file) == ".npy" ? readNpy(file, expected) : readPvp(file);
  const auto bad = std::ranges::find_if_not(weights.values, [](float value) { return std::isfinite(value); });
  if (bad != weights.values.end()) {
    throw InputError(fmt::format("{} holds a value that is not finite: {} in feature {}", file.string(), *bad,
                                 (bad - weights.values.begin()) / weights.patchSize()));
  }
  return weights;
}

void writeDictionaryFiles(const fs::path& folder, const sparse::Weights& dictionary, double time) {
  const RasterSize patch{dictionary.patch.x, dictionary.patch.y, dictionary.channels};
  writePvpWeights(folder / "dictionary.pvp", PvpWeights{.shape = {.patch = patch, .patchCount = dictionary.patches},
                                                        .values = dictionary.values,
                                                        .time = time});
  NpyWriter array(folder / "dictionary.npy", {patch.height, patch.width, patch.channels});
  array.append(dictionary.values);
  array.finish();
  writePng(folder / "dictionary.png", dictionaryPicture(dictionary));
}

}  // namespace coppice::coding
