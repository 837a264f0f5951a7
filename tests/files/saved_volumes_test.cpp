#include <fmt/format.h>

#include <random>

#include "coppice/app/scenario/curve.hpp"
#include "coppice/io/voxel_file.hpp"
#include "io/format_test.hpp"
#include "io/image_files.hpp"

// Volumes and tables as scanners and other programs save them.
namespace coppice::test {
namespace {

class SavedVolumes : public FormatTest {
 protected:
  SavedVolumes() {
    std::mt19937 random(8);
    for (std::int64_t i = 0; i < product(size); ++i) solid.push_back(random() % 3 == 0);
  }

  /// With 255 for solid, in each of the `channels`.
  std::vector<TiffPage> pages(const std::string& description, int channels = 1) const {
    std::vector<TiffPage> all(
        size.z, {.size = {size.x, size.y, channels}, .model = channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK});
    for (std::int64_t i = 0; i < product(size); ++i) {
      std::vector<unsigned>& samples = all[i / (size.x * size.y)].samples;
      samples.insert(samples.end(), channels, solid[i] ? 255 : 0);
    }
    all[0].addTags = [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str()); };
    return all;
  }

  VoxelImage readStack(const std::vector<TiffPage>& stack) {
    return readVoxels(writeTiff(path("a.tif"), stack), {{255}});
  }

  const Cell size{7, 5, 6};
  std::vector<bool> solid;
};

TEST_F(SavedVolumes, AStacksOneAxisIsZWhateverItsLabel) {
  for (const char* description : {"ImageJ=1.11a\nimages=6\nchannels=6\nhyperstack=true\n", "ImageJ=1.5\nframes=6\n",
                                  R"({"shape": [6, 5, 7]})", R"(<OME><Pixels SizeC="1" SizeT="6" SizeZ="1">)"}) {
    EXPECT_EQ(readStack(pages(description)).solid, solid) << description;
  }
  for (const char* description :
       {"ImageJ=1.5\nimages=6\nchannels=2\nslices=3\n", R"(<OME><Pixels SizeC="1" SizeT="2" SizeZ="3">)"}) {
    EXPECT_THAT([&] { readStack(pages(description)); }, throwsWith<InputError>("hyperstack"));
  }
}

TEST_F(SavedVolumes, TifffilesUnlistedPagesAreRead) {
  const std::string description = std::string(R"({"shape": [6, 5, 7], "truncated": true})") + '\0';
  const auto entry = [](int tag, std::size_t value) {
    return bigEndian(tag << 16 | 4) + bigEndian(1) + bigEndian(value);
  };
  constexpr int textAt = 8 + 2 + 7 * 12 + 4;
  std::string bytes = "MM" + bigEndian(42, 2) + bigEndian(8) + bigEndian(7, 2) + entry(256, 7) + entry(257, 5) +
                      entry(258, 8) + entry(262, 1) + bigEndian(270 << 16 | 2) + bigEndian(description.size()) +
                      bigEndian(textAt) + entry(273, textAt + description.size()) + entry(279, 35) + bigEndian(0) +
                      description;
  for (const bool voxel : solid) bytes += voxel ? '\1' : '\0';
  const VoxelImage image = readVoxels(write("a.tif", bytes), {{1}});
  EXPECT_EQ(image.size, size);
  EXPECT_EQ(image.solid, solid);
  bytes.pop_back();
  EXPECT_THAT([&] { readVoxels(write("a.tif", bytes), {{1}}); }, throwsWith<InputError>("truncated"));
}

TEST_F(SavedVolumes, AMaskMayBeSavedInColourButMayNotHaveAny) {
  for (const int channels : {2, 3, 4}) EXPECT_EQ(readStack(pages("", channels)).solid, solid) << channels;
  std::vector<TiffPage> tinted = pages("", 3);
  tinted[4].samples[10] = 128;
  EXPECT_THAT([&] { readStack(tinted); }, throwsWith<InputError>("holds colours"));
}

TEST_F(SavedVolumes, APreviewAmongSlicesIsLeftOutWithANote) {
  std::filesystem::create_directory(path("core"));
  const std::vector<TiffPage> slices = pages("");
  for (int z = 0; z < size.z; ++z) writeTiff(path(fmt::format("core/core2_{}.tif", z + 7)), {slices[z]});
  for (const char* name : {"core/core2_spr.tif", "core/overview.tif"}) writeTiff(path(name), {{{2, 1, 1}, {9, 9}}});
  std::string note;
  EXPECT_EQ(readVoxels(path("core"), {.solid = {255}, .note = [&](const std::string& text) { note = text; }}).solid,
            solid);
  EXPECT_THAT(note, ::testing::HasSubstr("without core2_spr.tif, overview.tif"));
}

TEST_F(SavedVolumes, TextIsReadAsNumbers) {
  for (const std::string start : {"", "7 5 6\n", "\xEF\xBB\xBF# from savetxt\r\n", "Core 12, phases\n"}) {
    for (const std::string gap : {"\n", "\r\n", " ", ",", ".000e+00\t"}) {
      std::string text = start;
      for (const bool voxel : solid) text += (voxel ? "1" : "0") + gap;
      EXPECT_EQ(mapVoxels(write("a.dat", text), {{1}, size}).solid, solid) << start << gap;
    }
  }
  const auto read = [](const std::filesystem::path& file) { return mapVoxels(file, {{1}, Cell{2, 2, 1}}); };
  expectRefusal(read, "0 1 1 0 1\n", "text with 5 numbers");
  expectRefusal(read, "0 1\n1 x\n", R"(line 2 holds "x")");
}

TEST_F(SavedVolumes, AGreyScanNeedsAThresholdAndNumberedPoresDoNot) {
  std::mt19937 random(2);
  std::string grey;
  for (const bool voxel : solid) grey += static_cast<char>(voxel ? 255 - random() % 40 : random() % 90);
  grey[std::ranges::find(solid, true) - solid.begin()] = '\xff';
  const auto file = write("a.raw", grey);
  for (const auto read : {readVoxels, mapVoxels}) {
    EXPECT_THAT([&] { read(file, {{255}, size}); }, throwsWith<InputError>("not segmented"));
  }
  std::vector<bool> inverse = solid;
  inverse.flip();
  EXPECT_EQ(readVoxels(file, {.size = size, .threshold = 150}).solid, solid);
  EXPECT_EQ(readVoxels(file, {.solid = {0}, .size = size, .threshold = 150}).solid, inverse);
  const VoxelImage mapped = mapVoxels(file, {.solid = {255}, .size = size, .threshold = 150});
  for (std::int64_t i = 0; i < product(size); ++i) EXPECT_EQ(mapped.lookUp(i), solid[i]);

  std::string numbered;
  int pore = 1;
  for (const bool voxel : solid) {
    pore += voxel ? 1 : 0;
    numbered += static_cast<char>(voxel ? 0 : pore);
  }
  EXPECT_EQ(readVoxels(write("b.raw", numbered), {{0}, size}).solid, solid);
}

TEST(SavedTables, MayStartWithALineThatCountsTheRows) {
  for (const std::string count : {"3 10\n", "3\n", "# flow\n3 2\n"}) {
    const detail::Curve curve = detail::parseCurve(count + "0 4\n0.4 7\n0.8 5\n");
    EXPECT_EQ(curve.times, (std::vector{0.0, 0.4, 0.8}));
    EXPECT_EQ(curve.values, (std::vector{4.0, 7.0, 5.0}));
  }
  EXPECT_EQ(detail::parseCurve("2 5\n1 6\n0 7\n").times.size(), 3);
  EXPECT_EQ(detail::parseCurve("2 5\n3 6\n4 7\n").times.size(), 3);
  EXPECT_THAT([] { detail::parseCurve("9 10\n0 4\n0.4 7\n"); }, throwsWith<InputError>("if line 1 counts the rows, 2"));
}

}  // namespace
}  // namespace coppice::test
