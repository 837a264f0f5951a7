#include "dictionary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "coppice/sparse/detail/checks.hpp"
#include "dictionary_file.hpp"
#include "memory.hpp"

namespace coppice::coding {
namespace {

using detail::Setting;
using detail::Value;
using sparse::Extent;
using sparse::Weights;

constexpr int largestPatch = sparse::detail::maxPatchEdge;
constexpr int mostFeatures = sparse::detail::maxFeatures;

/// The basis of the discrete cosine transform over y, x and channel, and its negative, as a code is not negative.
Weights cosineDictionary(Extent patch, int channels) {
  Weights weights{.patch = patch, .channels = channels};
  weights.patches = 2 * weights.patchSize();
  weights.values.reserve(weights.patches * weights.patchSize());
  const Cell size{channels, patch.x, patch.y};
  const CellInterval all = CellInterval::ofSize(size);
  for (const double sign : {1, -1}) {
    all.forEach([&](const Cell& frequency) {
      all.forEach([&](const Cell& place) {
        double value = sign;
        for (int axis = 0; axis < 3; ++axis) {
          value *= std::cos(std::numbers::pi * static_cast<double>(frequency[axis] * (2 * place[axis] + 1)) /
                            static_cast<double>(2 * size[axis]));
        }
        weights.values.push_back(static_cast<float>(value));
      });
    });
  }
  sparse::normalize(weights);
  return weights;
}

/// Keys that describe a built-in dictionary give way to a file from `--set`, and must otherwise agree with the file.
void checkAgainstFile(const Setting& table, const Weights& loaded) {
  if (table["file"].value().line == Value::fromCommandLine) {
    for (const char* key : {"kind", "features", "patch", "seed"}) {
      if (table[key].exists() && table[key].value().line != Value::fromCommandLine) table.atMostOneOf({"file", key});
    }
  }
  table.atMostOneOf({"file", "kind"});
  if (table["features"].exists() && table["features"].integer(1, mostFeatures) != loaded.patches) {
    table["features"].refuse(fmt::format("differs from the {} of {}", loaded.patches, table["file"].text()));
  }
  if (table["patch"].exists() && readExtent(table["patch"], largestPatch) != loaded.patch) {
    table["patch"].refuse(
        fmt::format("differs from the [{}, {}] of {}", loaded.patch.x, loaded.patch.y, table["file"].text()));
  }
}

ExpectedDictionary expectedOf(const detail::Invocation& invocation) {
  const Setting table = invocation.scenario["dictionary"];
  const auto describesFile = [&](const char* key) {
    return table[key].exists() &&
           (table[key].value().line == Value::fromCommandLine || table["file"].value().line != Value::fromCommandLine);
  };
  ExpectedDictionary expected{.wasReadBefore = invocation.restart != nullptr};
  if (describesFile("features")) expected.features = table["features"].integer(1, mostFeatures);
  if (describesFile("patch")) expected.patch = readExtent(table["patch"], largestPatch);
  return expected;
}

void checkChannels(const Setting& file, int dictionaryChannels, int inputChannels) {
  if (dictionaryChannels == inputChannels) return;
  const bool convertible = dictionaryChannels * std::int64_t{inputChannels} == 3;
  file.refuse(fmt::format("has patches of {} in {}, and the input has {}{}",
                          detail::counted(dictionaryChannels, "channel"), file.text(), inputChannels,
                          convertible ? fmt::format("; input.channels = {} converts it", dictionaryChannels)
                                      : "; an array's axes are (feature, y, x, channel)"));
}

}  // namespace

std::optional<Weights> loadDictionary(const detail::Invocation& invocation) {
  const Setting key = invocation.scenario["dictionary"]["file"];
  if (!key.exists()) return std::nullopt;
  const std::filesystem::path file = key.file();
  const Communicator& world = invocation.world;
  const ExpectedDictionary expected = expectedOf(invocation);
  Weights weights;
  readOnFirstRank(invocation, key, [&] { weights = readDictionaryFile(file, expected); });
  weights.patch = fromFirstRank(world, weights.patch);
  weights.channels = fromFirstRank(world, weights.channels);
  weights.patches = fromFirstRank(world, weights.patches);
  world.broadcast(weights.values);
  checkAgainstFile(invocation.scenario["dictionary"], weights);
  return weights;
}

Weights chooseDictionary(const detail::Invocation& invocation, Task task, const Catalogue& catalogue,
                         std::optional<Weights> loaded) {
  const Setting table = invocation.scenario["dictionary"];
  const int channels = catalogue.channels();
  if (loaded) {
    checkChannels(table["file"], loaded->channels, channels);
    return *std::move(loaded);
  }
  const bool cosineByDefault = task == Task::denoise && !table["features"].exists();
  const bool cosine =
      table["kind"].orElse(cosineByDefault ? "cosine" : "random").choice({"random", "cosine"}) == "cosine";
  const Extent patch = readExtent(table["patch"].orElse(8), largestPatch);
  const double patchSize = static_cast<double>(patch.x) * patch.y * channels;
  if (cosine) {
    requireDictionaryFits(invocation, table["patch"], 2 * patchSize * patchSize);
    return cosineDictionary(patch, channels);
  }
  const auto features = static_cast<int>(table["features"].orElse(64).integer(1, mostFeatures));
  requireDictionaryFits(invocation, table["features"], features * patchSize);
  return sparse::randomDictionary(features, patch, channels, table["seed"].orElse(1).integer(0, largestSeed));
}

Extent readStride(const Setting& table, const Weights& dictionary) {
  const Extent patch = dictionary.patch;
  const Setting key = table["stride"].orElse(std::min({2, patch.x, patch.y}));
  const Extent stride = readExtent(key, largestPatch);
  if (patch.x < stride.x || patch.y < stride.y) {
    key.refuse(fmt::format("is {}, and the patch of {} x {} is smaller than its stride, so it would leave pixels out",
                           key.shown(), patch.x, patch.y));
  }
  return stride;
}

}  // namespace coppice::coding
