#include <set>

#include "sparse_runner.hpp"

namespace coppice::test {
namespace {

constexpr std::int64_t tileEdge = 48;

/// Two grey levels on a slope, at `brightness` times those of a picture, in a margin of one level.
Raster framedTile(std::int64_t margin, float background, float brightness, float noise) {
  const std::int64_t edge = tileEdge + 2 * margin;
  Raster image{{edge, edge, 1}, std::vector(edge * edge, background)};
  std::mt19937 engine(4);
  std::normal_distribution<float> normal;
  for (std::int64_t y = 0; y < tileEdge; ++y) {
    for (std::int64_t x = 0; x < tileEdge; ++x) {
      const float clean = (std::hypot(x - 20, y - 26) < 12 ? 0.6F : 0.3F) + 0.002F * static_cast<float>(x);
      image.values[(y + margin) * edge + x + margin] = brightness * (clean + noise * normal(engine));
    }
  }
  return image;
}

class SavedInputs : public SparseTest {
 protected:
  Raster denoised(const Raster& image, int bits) {
    writePng(place("noisy.png"), image, bits);
    return readImage(runToEnd("task = 'denoise'\ninput.path = 'noisy.png'\n").folder / "reconstruction_0000_noisy.png");
  }

  /// In dB, within the margin.
  double gain(std::int64_t margin, float background, float brightness = 1, int bits = 8) {
    const Raster clean = framedTile(margin, background, brightness, 0);
    const Raster noisy = framedTile(margin, background, brightness, 0.06F);
    const auto tile = [&](const Raster& image) {
      std::vector<float> values;
      for (std::int64_t y = margin; y < margin + tileEdge; ++y) {
        const auto row = image.values.begin() + y * image.size.width + margin;
        values.insert(values.end(), row, row + tileEdge);
      }
      return values;
    };
    return psnrOf(tile(denoised(noisy, bits)), tile(clean)) - psnrOf(tile(noisy), tile(clean));
  }
};

TEST_F(SavedInputs, AreDenoisedWithinAFlatMargin) {
  const double alone = gain(0, 0);
  EXPECT_GT(alone, 5);
  EXPECT_NEAR(gain(21, 0), alone, 0.7);
  EXPECT_NEAR(gain(35, 1), alone, 0.7);
}

TEST_F(SavedInputs, StayAsTheyAreWithoutNoise) {
  const Raster drawing = framedTile(9, 1, 1, 0);
  EXPECT_GT(psnrOf(denoised(drawing, 8).values, drawing.values), 50);
}

TEST_F(SavedInputs, KeepTheGreyLevelsOfTwelveBits) {
  constexpr float brightness = 4095.0F / 65535;
  EXPECT_NEAR(gain(0, 0, brightness, 16), gain(0, 0), 0.3);
  const Raster result = denoised(framedTile(0, 0, brightness, 0.06F), 16);
  EXPECT_GT(std::set(result.values.begin(), result.values.end()).size(), 256);
}

TEST_F(SavedInputs, MayHaveTheirFeaturesLast) {
  constexpr std::int64_t features = 10;
  constexpr std::int64_t pixels = 16;
  const std::vector<float> first = randomImage({pixels, features, 1}).values;
  std::vector<float> last;
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (std::int64_t feature = 0; feature < features; ++feature) last.push_back(first[feature * pixels + pixel]);
  }
  const std::string scenario = "input.dead_leaves.size = 16\ndictionary.file = 'filters.npy'\ncoding.steps = 2\n";
  for (const auto& shape : {std::vector<std::int64_t>{4, 4, features}, {4, 4, 1, features}}) {
    saveArray("filters.npy", shape, last);
    expectRefusal(run(scenario), {"(y, x, ", "(feature, y, x", "dictionary.features = 10 or 4"});
    for (const char* key : {"dictionary.features=10", "dictionary.patch=4"}) {
      EXPECT_EQ(readArray(runToEnd(scenario, set({key})).folder / "dictionary.npy"), first);
    }
  }
  saveArray("filters.npy", {4, 4, features}, last);
  EXPECT_EQ(readArray(runToEnd(scenario, set({"dictionary.features=4"})).folder / "dictionary.npy"), last);
}

TEST_F(SavedInputs, ALearnedDictionaryOutlastsTheNextRun) {
  const std::string scenario = "input.dead_leaves.size = 16\ndictionary.features = 3\nlearning.epochs = 2\n";
  const std::string learned = runToEnd(scenario, {"--output", "out", "--set", "task=learn"}).file("dictionary.pvp");
  EXPECT_NE(runToEnd(scenario, {"--output", "out", "--set", "coding.steps=2"}).file("dictionary.pvp"), learned);
  EXPECT_EQ(readFile(scratch.path() / "out.1" / "dictionary.pvp"), learned);
}

}  // namespace
}  // namespace coppice::test
