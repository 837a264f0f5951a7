#include "coppice/io/image_file.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "coppice/io/image/image_pages.hpp"
#include "image_files.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ImageFile = FormatTest;
using Values = std::vector<float>;

Raster read(const fs::path& file) { return readImage(file); }
RasterSize sizeOf(const fs::path& file) { return imageSize(file); }

void expectImage(const fs::path& file, const RasterSize& size, const Values& values, float tolerance = 1e-6) {
  EXPECT_EQ(imageSize(file), size);
  const Raster image = readImage(file);
  EXPECT_EQ(image.size, size);
  ASSERT_EQ(image.values.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(image.values[i], values[i], tolerance) << "value " << i;
}

Values repeated(const Values& colour, int pixels) {
  Values values;
  for (int i = 0; i < pixels; ++i) values.insert(values.end(), colour.begin(), colour.end());
  return values;
}

/// One strip of 8-bit grey, whatever its header says. The directory comes first.
std::string plainTiff(int width, int height, int compression, const std::string& strip) {
  std::string bytes = "II" + packed(std::uint16_t{42}, 8, std::uint16_t{7});
  for (const auto& [tag, value] : std::initializer_list<std::array<int, 2>>{{256, width},
                                                                            {257, height},
                                                                            {258, 8},
                                                                            {259, compression},
                                                                            {262, 1},
                                                                            {273, 98},
                                                                            {279, static_cast<int>(strip.size())}}) {
    bytes += packed(tag | TIFF_LONG << 16, 1, value);
  }
  return bytes + packed(0) + strip;
}

TEST_F(ImageFile, KnowsImagesByExtensionAndReadsThemByContent) {
  for (const char* name : {"a.png", "b.JPG", "c.Jpeg", "d.e.tif", "f.TIFF"}) EXPECT_TRUE(isImageFile(name)) << name;
  for (const char* name : {"png", "a.png.txt", "b.npy", "c.png/d"}) EXPECT_FALSE(isImageFile(name)) << name;
  expectImage(write("a.png", plainTiff(1, 1, COMPRESSION_NONE, "\x33")), {1, 1, 1}, {0.2});
  EXPECT_EQ(imageSize(write("a.tif", jpegFile({0}))), (RasterSize{24, 16, 1}));
}

TEST_F(ImageFile, ReadsPngOfEveryDepthAndColourType) {
  Random random(1);
  for (const auto& [colourType, samples, channels] :
       std::initializer_list<std::array<char, 3>>{{PNG_COLOR_TYPE_GRAY, 1, 1},
                                                  {PNG_COLOR_TYPE_GA, 2, 1},
                                                  {PNG_COLOR_TYPE_RGB, 3, 3},
                                                  {PNG_COLOR_TYPE_RGBA, 4, 3}}) {
    for (char bits = samples == 1 ? 1 : 8; bits <= 16; bits *= 2) {
      PngFile png{5, 3, bits, colourType};
      const int white = (1 << bits) - 1;
      Values expected;
      while (png.rows.size() < png.height) {
        std::vector<unsigned> row(png.width * samples);
        for (int i = 0; i < std::ssize(row); ++i) {
          row[i] = random.integer(0, white);
          if (i % samples < channels) expected.push_back(static_cast<float>(row[i]) / static_cast<float>(white));
        }
        png.rows.push_back(packedBits(row, bits));
      }
      expectImage(write("a", png.bytes()), {5, 3, channels}, expected);
    }
  }
}

TEST_F(ImageFile, ReadsPngWithAPaletteOrInterlacing) {
  const std::string palette = pngChunk("PLTE", "\xFF\x33\x66\x99\xCC\xFF") + pngChunk("tRNS", "\x01");
  expectImage(write("a", PngFile{2, 1, 2, PNG_COLOR_TYPE_PALETTE, {"\x40"}, palette}.bytes()), {2, 1, 3},
              {0.6, 0.8, 1, 1, 0.2, 0.4});
  expectImage(write("a", PngFile{2, 2, 8, 0, {"\x33", "\x66", "\x99\xCC"}, "", true}.bytes()), {2, 2, 1},
              {0.2, 0.4, 0.6, 0.8});
}

TEST_F(ImageFile, ReadsJpegAsGreyRgbOrCmyk) {
  for (const bool progressive : {false, true}) {
    expectImage(write("a", jpegFile({51}, progressive)), {24, 16, 1}, Values(384, 0.2));
    expectImage(write("a", jpegFile({51, 102, 204}, progressive)), {24, 16, 3}, repeated({0.2, 0.4, 0.8}, 384), 0.01);
    expectImage(write("a", jpegFile({255, 51, 0, 153}, progressive)), {24, 16, 3}, repeated({0.6, 0.12, 0}, 384));
  }
  expectImage(write("a", jpegFile({51}).insert(20, "padding")), {24, 16, 1}, Values(384, 0.2));
}

TEST_F(ImageFile, ReadsTiffOfAnyLayout) {
  Random random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const auto oneOf = [&](auto... choices) {
      return std::array{choices...}[random.integer(0, sizeof...(choices) - 1)];
    };
    TiffPage page{{random.integer(1, 40), random.integer(1, 40), random.integer(1, 4)}};
    const int channels = page.size.channels < 3 ? 1 : 3;
    page.bits = oneOf(1, 2, 4, 8, 12, 16, 32);
    page.model = channels == 3 ? PHOTOMETRIC_RGB : oneOf(PHOTOMETRIC_MINISBLACK, PHOTOMETRIC_MINISWHITE);
    page.compression = oneOf(COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS);
    page.planar = random.coin();
    page.tiled = random.coin();
    Values expected;
    for (int i = 0; i < page.size.valueCount(); ++i) {
      page.samples.push_back(random.engine()() >> (32 - page.bits));
      const auto share = static_cast<float>(page.samples.back() / (std::ldexp(1, page.bits) - 1));
      if (i % page.size.channels < channels)
        expected.push_back(page.model == PHOTOMETRIC_MINISWHITE ? 1 - share : share);
    }
    SCOPED_TRACE(trial);
    expectImage(writeTiff(path("a"), {page}, oneOf("w", "wb", "w8", "wb8")),
                {page.size.width, page.size.height, channels}, expected);
  }
}

TEST_F(ImageFile, ReadsTiffOfOtherSamplesAndColours) {
  const auto fileOf = [&](const TiffPage& page) { return writeTiff(path("a"), {page}, "wb"); };
  expectImage(fileOf({{1, 1, 1}, {std::bit_cast<unsigned>(-2.5F)}, 32, PHOTOMETRIC_MINISBLACK, SAMPLEFORMAT_IEEEFP}),
              {1, 1, 1}, {-2.5});
  expectImage(fileOf({{2, 1, 1}, {0x8000, 0x7FFF}, 16, PHOTOMETRIC_MINISBLACK, SAMPLEFORMAT_INT}), {2, 1, 1}, {0, 1});
  expectImage(fileOf({{1, 1, 4}, {0, 204, 255, 102}, 8, PHOTOMETRIC_SEPARATED}), {1, 1, 3}, {0.6, 0.12, 0});
  for (const std::uint16_t white : {255, 65535}) {
    TiffPage page{{2, 1, 1}, {1, 0}, 1, PHOTOMETRIC_PALETTE};
    std::array<std::uint16_t, 6> levels{white, 0, 0, 0, 0, white};
    page.addTags = [&](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_COLORMAP, &levels[0], &levels[2], &levels[4]); };
    expectImage(fileOf(page), {2, 1, 3}, {0, 0, 1, 1, 0, 0});
  }
  TiffPage page{{2, 1, 3}, {51, 102, 204, 51, 102, 204}, 8, PHOTOMETRIC_YCBCR, SAMPLEFORMAT_UINT, COMPRESSION_JPEG};
  page.addTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB); };
  expectImage(fileOf(page), {2, 1, 3}, repeated({0.2, 0.4, 0.8}, 2), 0.02);
}

TEST_F(ImageFile, CountsPagesButNotThumbnails) {
  TiffPage thumbnail{{1, 1, 1}, {0}};
  thumbnail.addTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE); };
  const fs::path file = writeTiff(path("a"), {thumbnail, {{2, 1, 1}, {0, 255}}, thumbnail, {{1, 2, 1}, {255, 0}}});
  EXPECT_EQ(imageCount(file), 2);
  expectImage(file, {2, 1, 1}, {0, 1});
  EXPECT_EQ(imageSize(file, 1), (RasterSize{1, 2, 1}));
  EXPECT_EQ(readImage(file, 1).values, (Values{1, 0}));
  EXPECT_THAT([&] { readImage(file, 2); }, throwsWith<InputError>("no page 2: the file has 2"));
  expectRefusal(imageCount, readFile(file).substr(0, fs::file_size(file) - 20), "truncated");
  EXPECT_EQ(imageCount(write("b", jpegFile({0}))), 1);
  EXPECT_THAT([&] { readImage(path("b"), 1); }, throwsWith<InputError>("no page 1"));
}

TEST_F(ImageFile, FindsKnownPagesWithoutTheHeadersBeforeThem) {
  TiffPage thumbnail{{1, 1, 1}, {0}};
  thumbnail.addTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE); };
  const auto pageOf = [](unsigned level) { return TiffPage{{1, 1, 1}, {level}}; };
  for (const char* mode : {"w", "wb", "w8", "wb8"}) {
    const fs::path file =
        writeTiff(path("a"), {thumbnail, pageOf(0), pageOf(1), thumbnail, pageOf(2), pageOf(3)}, mode);
    detail::ImagePages pages(file);
    for (const int page : {1, 0, 3, 2, 1}) EXPECT_FLOAT_EQ(pages.read(page).values.at(0) * 255, page);
    EXPECT_THAT([&] { pages.read(4); }, throwsWith<InputError>("no page 4: the file has 4"));

    TIFF* tiff = TIFFOpen(file.c_str(), "r");
    TIFFSetDirectory(tiff, 2);
    const std::uint64_t secondPage = TIFFCurrentDirOffset(tiff);
    TIFFClose(tiff);
    write("a", readFile(file).replace(secondPage, 2, "\xFF\xFF"));
    EXPECT_THROW(readImage(file, 3), InputError);
    EXPECT_FLOAT_EQ(pages.read(3).values.at(0) * 255, 3);
  }
}

TEST_F(ImageFile, TurnsImagesUpright) {
  // The stored rows are 012 and 345.
  const std::array<std::string, 8> upright{"012345", "210543", "543210", "345012",
                                           "031425", "304152", "524130", "251403"};
  for (std::uint16_t orientation = 1; orientation <= 8; ++orientation) {
    SCOPED_TRACE(orientation);
    Values expected;
    for (const char digit : upright[orientation - 1]) expected.push_back(static_cast<float>(digit) / 255);
    const RasterSize size = orientation < 5 ? RasterSize{3, 2, 1} : RasterSize{2, 3, 1};
    TiffPage page{{3, 2, 1}, {'0', '1', '2', '3', '4', '5'}};
    page.addTags = [&](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation); };
    expectImage(writeTiff(path("a"), {page}), size, expected);
    for (const bool big : {false, true}) {
      const std::string exif = exifData(orientation, big);
      expectImage(write("a", PngFile{3, 2, 8, 0, {"012", "345"}, pngChunk("eXIf", exif)}.bytes()), size, expected);
      EXPECT_EQ(read(write("a", jpegFile({0}, false, exif))).size.width, orientation < 5 ? 24 : 16);
      EXPECT_EQ(read(write("a", jpegFile({0}, false, exif.substr(0, 19)))).size.width, 24);
    }
  }
}

TEST_F(ImageFile, RefusesEveryTruncation) {
  expectRefusalOfEveryTruncation(read, PngFile{3, 2, 8, 0, {"012", "345"}}.bytes());
  expectRefusalOfEveryTruncation(read, jpegFile({1, 2, 3}));
  expectRefusalOfEveryTruncation(read, jpegFile({1, 2, 3}, true));
  expectRefusalOfEveryTruncation(read, plainTiff(3, 2, COMPRESSION_NONE, "012345"));
  // Its palette comes last, and libtiff would take a file without one for grey.
  TiffPage page{{1, 1, 1}, {0}, 8, PHOTOMETRIC_PALETTE};
  std::array<std::uint16_t, 256> levels{};
  page.addTags = [&](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_COLORMAP, levels.data(), levels.data(), levels.data()); };
  expectRefusalOfEveryTruncation(read, readFile(writeTiff(path("a"), {page})));
}

TEST_F(ImageFile, RefusesDamagedAndForeignFilesAndPrintsNothing) {
  ::testing::internal::CaptureStderr();
  expectRefusal(read, "", "empty");
  expectRefusal(read, "GIF89a", "not a PNG, JPEG or TIFF");
  std::string png = PngFile{3, 2, 8, 0, {"012", "345"}}.bytes();
  png[png.size() - 14] ^= 1;
  expectRefusal(read, png, "CRC error");
  expectRefusal(read, PngFile{3, 2, 8, 0, {"012"}}.bytes(), "damaged");
  const std::string jpeg = jpegFile({1, 2, 3});
  expectRefusal(read, jpeg.substr(0, jpeg.size() - 6) + "\xFF\xD9", "premature end of data");
  expectRefusal(read, plainTiff(3, 2, COMPRESSION_ADOBE_DEFLATE, "012345"), "damaged");
  expectRefusal(read, plainTiff(3, 2, COMPRESSION_PACKBITS, "\x01xy"), "damaged");
  expectRefusal(read, plainTiff(24, 16, COMPRESSION_JPEG, jpegFile({9}).substr(0, jpegFile({9}).size() - 5)),
                "damaged");
  expectRefusal(read, plainTiff(1, 1, 12345, "0"), "compression 12345");
  expectRefusal(read, readFile(writeTiff(path("a"), {{{1, 1, 3}, {1, 2, 3}, 8, PHOTOMETRIC_CIELAB}})),
                "colour model 8");
  expectRefusal(read, readFile(writeTiff(path("a"), {{{1, 1, 3}, {1, 2, 3}}})), "3 samples a pixel");
  expectRefusal(read, readFile(writeTiff(path("a"), {{{1, 1, 1}, {1}, 24}})), "24 bits");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(ImageFile, RefusesFromTheHeaderWhatIsTooLargeForTheLimitOrTheFile) {
  for (const auto& [side, cause] : {std::pair{32768U, "cannot hold 32768 x 32768"}, {32769U, "more than the limit"}}) {
    expectRefusal(sizeOf, PngFile{side, side, 8, 0, {"0"}}.bytes(), cause);
    std::string jpeg = jpegFile({0}, true);
    expectRefusal(sizeOf, jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, bigEndian(side << 16 | side)), cause);
    for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_CCITTFAX4}) {
      expectRefusal(sizeOf, plainTiff(static_cast<int>(side), static_cast<int>(side), compression, "0"), cause);
    }
  }
}

TEST_F(ImageFile, WritesPngRoundedAndClamped) {
  writePng(path("a"), {{2, 3, 1}, {-1, 2, NAN, INFINITY, 0.199, 0.401}});
  expectImage(path("a"), {2, 3, 1}, {0, 1, 0, 1, 0.2, 0.4});
  Random random(3);
  Raster image{{37, 21, 3}};
  while (std::ssize(image.values) < image.size.valueCount())
    image.values.push_back(static_cast<float>(random.real(0, 1)));
  writePng(path("a"), image);
  expectImage(path("a"), image.size, image.values, 0.501F / 255);

  EXPECT_THROW(writePng(path("a"), {{1, 1, 2}, {0, 0}}), UsageError);
  EXPECT_THROW(writePng(path("a"), {{2, 1, 1}, {0}}), UsageError);
  EXPECT_THAT([&] { writePng(path("a"), {{1'000'001, 1, 1}, Values(1'000'001)}); }, throwsWith<InputError>("a side"));
}

// The sums of the 8-bit samples are Pillow's. JPEG decoders may round differently.
TEST_F(ImageFile, ReadsPhotographs) {
  for (const auto& [name, size, sum, tolerance] :
       {std::tuple{"images/camera.png", RasterSize{512, 512, 1}, 33832495, 5},
        {"images/astronaut.png", {512, 512, 3}, 90124324, 10},
        {"images/rocket.jpg", {640, 427, 3}, 53516744, 50000}}) {
    const auto file = dataFile(name);
    if (!file) GTEST_SKIP() << name << " is not in COPPICE_TEST_DATA";
    const Raster image = readImage(*file);
    EXPECT_EQ(image.size, size);
    EXPECT_NEAR(255 * std::accumulate(image.values.begin(), image.values.end(), 0.0), sum, tolerance) << name;
  }
}

}  // namespace
}  // namespace coppice::test
