#include <fmt/format.h>

#include <cstdlib>

#include "coppice/app/scenario/curve.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "coppice/io/voxel_file.hpp"
#include "io/format_test.hpp"
#include "io/image_files.hpp"

// Files as people and their programs save them.
namespace coppice::test {
namespace {

using SavedForms = FormatTest;

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST_F(SavedForms, AScenariosErrorNamesWhatAnEditorOrALocalePutThere) {
  for (const auto& [text, cause] : {std::pair{"a = 1\nb = 0,5", "decimals are written with a point"},
                                    {R"(mesh = "C:\Users\me\car.stl")", "/ in place of \\"},
                                    {R"(mesh = "meshes\car.stl")", "/ in place of \\"},
                                    {"a = 1\nmesh = \u201Ccar.stl\u201D\n", "typographic quotes"},
                                    {"a = \u22121", "typographic quotes or dashes"},
                                    {"a\u00A0= 1", "no-break space"},
                                    {"a = 1 # 20 \xb0\n", "save the file as UTF-8"},
                                    {"a = 1\rb = 2\r", "LF or CRLF"},
                                    {R"(mesh = "meshes\truck.stl")", "/ in place of \\"},
                                    {R"(mesh = 'meshes\car.stl')", "/ in place of \\"}}) {
    EXPECT_THAT([text = text] { detail::parseScenario(text, "a.toml")["mesh"].file(); }, throwsWith<InputError>(cause));
  }
  const auto wide = write("a.toml", std::string("\xff\xfe#\0\n\0", 6));
  EXPECT_THAT([&] { detail::readScenarioText(wide); }, throwsWith<InputError>("not UTF-16"));
  const auto mesh = write("car.stl", std::string(84, '\0'));
  EXPECT_THAT([&] { detail::readScenarioText(mesh); }, throwsWith<InputError>("name a mesh"));
}

TEST_F(SavedForms, AFolderOfSlicesIsStackedByTheirNumbers) {
  std::filesystem::create_directory(path("scan"));
  const auto read = [&] { return readVoxels(path("scan"), {.solid = {1}}); };
  const auto add = [&](const std::string& name, unsigned a, unsigned b) {
    writeTiff(path("scan/" + name), {{{2, 1, 1}, {a, b}}});
  };
  EXPECT_THAT(read, throwsWith<InputError>("holds no .tif"));
  add("core7_9.tif", 1, 0);
  add("core7_11.TIFF", 1, 1);
  EXPECT_THAT(read, throwsWith<InputError>("core7_9.tif is followed by core7_11.TIFF"));
  add("Core7_010.tif", 0, 0);
  write("scan/._core7_9.tif", "left by macOS");
  write("scan/core7.log", "the scanner's settings");
  EXPECT_EQ(read().size, (Cell{2, 1, 3}));
  EXPECT_EQ(read().solid, (std::vector{true, false, false, false, true, true}));
  EXPECT_FALSE(isRawVoxelFile(path("scan")));

  writeTiff(path("scan/core7_12.tif"), {{{1, 2, 1}, {0, 1}}});
  EXPECT_THAT(read, throwsWith<InputError>("core7_12.tif: it has 1 x 2 pixels"));
  add("mask_13.tif", 0, 0);
  EXPECT_THAT(read, throwsWith<InputError>("followed by mask_13.tif"));
  std::filesystem::remove_all(path("scan"));
  std::filesystem::create_directory(path("scan"));
  for (const char* name : {"top.tif", "bottom.tif"}) add(name, 1, 0);
  EXPECT_THAT(read, throwsWith<InputError>("bottom.tif: the name has no number"));
}

TEST_F(SavedForms, OnlyTheDotsOfKeysCountAsNesting) {
  const std::string dots(5000, '.');
  const std::string text = fmt::format("#{0}\na = ['{0}\\', \"\\\"{0}\", '''\n'{0}'''', 1.5]\n", dots);
  EXPECT_EQ(detail::parseScenario(text, "a.toml")["a"].items().size(), 4);
  for (const std::string& deep :
       {repeated("\",\".", 200'000) + "b = 1", fmt::format("[{}b]", repeated("'#'.", 200'000)),
        repeated(repeated("b.", 2000) + "c = { d = 1, ", 200) + "e = 1" + repeated("}", 200)}) {
    EXPECT_THAT([&] { detail::parseScenario(text + deep, "a.toml"); },
                throwsWith<InputError>("a.toml:4: tables and lists may nest at most 16 deep"));
  }
}

TEST_F(SavedForms, ATableMayHaveDecimalCommasBetweenSpaces) {
  for (const char* text : {"0,0 0,5\n0,25 1,75\n", "0, 0.5\n0.25, 1.75\n", "0 ,0.5\n0.25 ,1.75\n"}) {
    const detail::Curve curve = detail::parseCurve(text);
    EXPECT_EQ(curve.times, (std::vector{0.0, 0.25})) << text;
    EXPECT_EQ(curve.values, (std::vector{0.5, 1.75})) << text;
  }
}

TEST_F(SavedForms, ATableInRowsOrPastTheLimitIsRefused) {
  EXPECT_THAT([] { detail::parseCurve("time" + repeated(";1", 1000)); },
              throwsWith<InputError>("more than two columns"));
  std::filesystem::resize_file(write("q.csv", "0,1\n"), (64 << 20) + 1);
  EXPECT_THAT([&] { detail::parseScenario("table.q.file = 'q.csv'", path("a.toml"))["table"].defineTables(); },
              throwsWith<InputError>("at most 64 MiB"));
}

/// ImageJ saved it big-endian and with white as zero. The raw file holds its corner.
TEST_F(SavedForms, TheWholeBereaScanHasItsPorosityAndItsCorner) {
  const auto archive = dataFile("rock/berea.zip");
  const auto cornerFile = dataFile("rock/berea_128x128x128_uint8.raw");
  if (!archive || !cornerFile) GTEST_SKIP() << "COPPICE_TEST_DATA holds no rock";
  std::filesystem::create_symlink(*archive, path("a.zip"));
  ASSERT_EQ(std::system(("cd '" + path("").string() + "' && '" COPPICE_CMAKE "' -E tar xf a.zip").c_str()), 0);
  const VoxelImage scan = readVoxels(path("berea.tif"), {.solid = {255}});
  ASSERT_EQ(scan.size, (Cell{400, 400, 400}));
  EXPECT_NEAR(static_cast<double>(std::count(scan.solid.begin(), scan.solid.end(), false)) / 64e6, 0.196453, 5e-7);

  const std::string corner = readFile(*cornerFile);
  int differences = 0;
  const CellInterval box = CellInterval::ofSize({128, 128, 128});
  box.forEach([&](const Cell& cell) {
    differences += scan.solid[cell.x + 400 * (cell.y + 400 * cell.z)] != (corner[box.indexOf(cell)] != 0) ? 1 : 0;
  });
  EXPECT_EQ(differences, 0);
}

}  // namespace
}  // namespace coppice::test
