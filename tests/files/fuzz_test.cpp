#include "support/fuzz.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/app/scenario/curve.hpp"
#include "coppice/app/scenario/expression.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/io/image/orientation.hpp"
#include "coppice/io/image_file.hpp"
#include "coppice/io/npy_file.hpp"
#include "coppice/io/pvp_file.hpp"
#include "coppice/io/voxel_file.hpp"
#include "io/image_files.hpp"

// Damaged input is read or refused, and the `sanitize` preset sees what happens on the way. Meshes and checkpoints have
// such tests beside their others.
namespace coppice::test {
namespace {

class Fuzz : public FormatTest {
 protected:
  void fuzzFile(const std::filesystem::path& file, const std::function<void()>& read) const {
    fuzz(readFile(file), [&](const std::string& bytes) {
      write(file.filename(), bytes);
      read();
    });
  }

  /// A small file may rightly describe more values than a test can hold.
  static constexpr std::int64_t mostValues = 1 << 16;
};

TEST_F(Fuzz, Tables) {
  for (const char* sample : {"time,flow\n0,-1.5\n0.25,\"1,200\"\n0.5,3e-2\n",
                             "\uFEFFPump 3;\r\n;\r\nZeit;Fluss\r\n0;\u22121,5\r\n0,25;1.200,0\r\nSumme;1198,5\r\n",
                             "# q t\n 2 1'000\n 1 .5\n"}) {
    fuzz(sample, [](const std::string& text) {
      const detail::Curve curve = detail::parseCurve(text);
      ASSERT_EQ(curve.times.size(), curve.values.size());
      EXPECT_TRUE(std::ranges::is_sorted(curve.times));
      EXPECT_EQ(curve(curve.times.back()), curve.values.back());
    });
  }
}

TEST_F(Fuzz, Expressions) {
  const detail::Tables tables{{"q", std::make_shared<detail::Curve>(detail::Curve{{0, 1}, {2, 3}, 1.5})}};
  fuzz("x >= 0.5 && t != 2 ? q(t / H) * max(1, y, 3e2) : -sin(pi * z)^2", [&](const std::string& text) {
    const detail::Expression expression(text, {{"H", 0.41}}, tables);
    const double value = expression({1, 2, 3}, 4);
    EXPECT_THAT(detail::Expression(expression)({1, 2, 3}, 4), ::testing::NanSensitiveDoubleEq(value));
  });
}

constexpr const char* fuzzedScenario = R"toml(# A "case".
[parameters]
H = 0.41
L = "2 * H"
[boundary]
x_min = { type = 'velocity', velocity = ["""y * L""", -1e-3] }
[[body]]
name = "a.b \"é\""
sphere.center = [1, 2]
)toml";

/// A restart depends on it.
void expectToReadBack(const detail::Setting& scenario) {
  const std::string text = detail::toToml(scenario.value());
  EXPECT_NO_THROW(EXPECT_EQ(detail::toToml(detail::parseToml(text, "as run")), text));
}

TEST_F(Fuzz, Scenarios) {
  fuzz(fuzzedScenario, [](const std::string& text) { expectToReadBack(detail::parseScenario(text, "a.toml")); });
}

TEST_F(Fuzz, Overrides) {
  for (const char* sample :
       {R"(body."a.b \"\u00e9\"".sphere={ radius = 1 })", "output.fields=[velocity, solid]", "parameters.H=0.5 * pi"}) {
    fuzz(sample, [](const std::string& text) {
      const detail::Setting scenario = detail::parseScenario(fuzzedScenario, "a.toml", {text});
      // Bare words may be a path in any encoding, which TOML cannot hold.
      if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 128; })) expectToReadBack(scenario);
    });
  }
}

TEST_F(Fuzz, NpyFiles) {
  for (const std::string header : {"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 2), }",
                                   "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3, 4)}"}) {
    const auto length = static_cast<std::uint16_t>(header.size());
    const auto file = write("a.npy", "\x93NUMPY" + packed(std::uint16_t{1}, length) + header + std::string(48, '1'));
    fuzzFile(file, [&] {
      NpyReader reader(file);
      ASSERT_LE(reader.valueCount(), std::filesystem::file_size(file));
      std::vector<float> values(reader.valueCount());
      reader.read(0, values);
    });
  }
}

TEST_F(Fuzz, PvpActivities) {
  for (const PvpStorage storage : {PvpStorage::dense, PvpStorage::sparse}) {
    PvpWriter writer(path("a.pvp"), {3, 1, 2}, storage);
    for (const double time : {1, 2}) writer.append(time, std::vector<float>{0, 1, 0, 2, 3, 0});
    writer.finish();
    fuzzFile(path("a.pvp"), [&] {
      PvpReader reader(path("a.pvp"));
      ASSERT_LE(reader.frameCount(), std::filesystem::file_size(path("a.pvp")));
      std::vector<float> values(std::min(reader.size().valueCount(), mostValues));
      for (std::int64_t frame = 0; frame < reader.frameCount(); ++frame) reader.read(frame, 0, values);
    });
  }
}

TEST_F(Fuzz, PvpWeights) {
  for (const bool shared : {true, false}) {
    PvpWeights weights{.shape = {{2, 1, 1}, 2, 2, shared}, .values = {1, 2, 3, 4, 5, 6, 7, 8}};
    if (!shared) weights.byteRange = {0, 8};
    writePvpWeights(path("a.pvp"), std::vector{weights, weights});
    fuzzFile(path("a.pvp"), [&] {
      for (const PvpWeights& frame : readAllPvpWeights(path("a.pvp"))) {
        EXPECT_EQ(std::ssize(frame.values), frame.shape.valueCount());
      }
    });
  }
}

TEST_F(Fuzz, ExifData) {
  for (const bool big : {false, true}) {
    fuzz(exifData(6, big), [](const std::string& bytes) {
      const int orientation = detail::exifOrientation(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
      EXPECT_THAT(orientation, ::testing::AllOf(::testing::Ge(1), ::testing::Le(8)));
      if (orientation == 1) throw InputError("the tag is ignored");
    });
  }
}

/// The libraries decode, but the layout of their rows, strips and tiles in a raster is ours.
TEST_F(Fuzz, Images) {
  const std::vector<unsigned> samples(36, 1);
  for (const auto& file :
       {write("a.png", PngFile{2, 2, 8, 0, {"ab", "cd"}, pngChunk("eXIf", exifData(6, true))}.bytes()),
        write("a.jpg", jpegFile({10, 20, 30}, false, exifData(8, false))),
        writeTiff(path("bits.tif"), {{{9, 4, 1}, samples, 1}, {{4, 9, 1}, samples, 16}}),
        writeTiff(path("planes.tif"),
                  {{.size = {4, 3, 3}, .samples = samples, .model = PHOTOMETRIC_RGB, .planar = true}}),
        writeTiff(path("tiles.tif"), {{.size = {18, 2, 1}, .samples = samples, .bits = 2, .tiled = true}})}) {
    fuzzFile(file, [&] {
      for (std::int64_t page = 0; page < imageCount(file); ++page) {
        const RasterSize size = imageSize(file, page);
        if (size.valueCount() > mostValues) continue;
        EXPECT_EQ(std::ssize(readImage(file, page).values), size.valueCount());
      }
    });
  }
}

TEST_F(Fuzz, TiffStacks) {
  const auto describe = [](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1\nimages=2\nslices=2\n");
  };
  const TiffPage page{.size = {3, 2, 1}, .samples = {0, 1, 1, 0, 0, 1}, .addTags = describe};
  const auto file = writeTiff(path("a.tif"), {page, page});
  fuzzFile(file, [&] {
    const VoxelImage image = readVoxels(file, {.solid = {1}});
    EXPECT_EQ(std::ssize(image.solid), product(image.size));
  });
}

}  // namespace
}  // namespace coppice::test
