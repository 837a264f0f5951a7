#include <vtkCellData.h>
#include <vtkIdList.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkShortArray.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLPolyDataReader.h>

#include "coppice/geometry/complement.hpp"
#include "coppice/geometry/connectivity.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/io/mesh_file.hpp"
#include "coppice/io/surface_file.hpp"
#include "coppice/io/voxel_file.hpp"
#include "image_files.hpp"

// Volumes, the groups of meshes, and surfaces for ParaView.
namespace coppice {
namespace {

using test::packed;
using test::throwsWith;
using GeometryFiles = test::FormatTest;
using Bits = std::vector<bool>;

auto reading(const VoxelFileOptions& options) {
  return [options](const std::filesystem::path& file) { return readVoxels(file, options); };
}

/// Every file that is shorter by `spare` bytes or more.
void expectTruncationsRefused(const std::filesystem::path& file, const VoxelFileOptions& options, std::size_t spare) {
  for (std::size_t length = std::filesystem::file_size(file) - spare; length > 7; length -= 7) {
    std::filesystem::resize_file(file, length);
    ASSERT_THROW(readVoxels(file, options), InputError) << length;
  }
}

TEST_F(GeometryFiles, RawVolumesHaveTheGivenTypeAndSize) {
  const auto words = write("a.raw", packed<std::int16_t, std::int16_t, std::int16_t, std::int16_t>(-5, 0, 300, -5));
  EXPECT_EQ(readVoxels(words, {{-5, 7}, Cell{2, 1, 2}, "int16"}).solid, (Bits{true, false, false, true}));
  EXPECT_EQ(readVoxels(words, {{65531, 300}, Cell{4, 1, 1}, "uint16"}).solid, (Bits{true, false, true, true}));
  EXPECT_EQ(readVoxels(write("b", packed(0.1F, 1.0F)), {{0.1}, Cell{2, 1, 1}, "float32"}).solid, (Bits{true, false}));

  const auto read = reading({{1}, Cell{4, 3, 2}});
  expectRefusal(read, std::string(48, 1), "take 24 bytes, but the file has 48; that fits the type uint16 or int16");
  expectRefusal(read, std::string(27, 1), "fits the size 3 x 3 x 3");
  expectRefusal(read, std::string(36, 1), "fits the size 4 x 3 x 3");
  expectRefusal(read, std::string(23, 1), "truncated");
  expectRefusal(read, std::string(29, 1), "a header of 5 bytes");
  expectRefusal(read, std::string(12, '\xff') + std::string(12, 0), "solid values [1]; the file holds 0, 255");
  expectRefusal(read, "abcdefghijklmnopqrstuvwx", "112 and more, up to 120");
  expectRefusal(reading({{1}}), "a", "needs a size");
  expectRefusal(reading({{1}, Cell{1, 1, 1}, "byte"}), "a", "one of uint8, int8");
}

TEST_F(GeometryFiles, TiffStacksGiveTheirStoredValues) {
  test::Random random(1);
  for (const int bits : {1, 8, 16}) {
    std::vector<test::TiffPage> pages(3, {.size = {19, 18, 1}, .bits = bits, .model = PHOTOMETRIC_MINISWHITE});
    Bits expected;
    for (test::TiffPage& page : pages) {
      page.tiled = random.coin();
      page.compression = random.coin() ? COMPRESSION_LZW : COMPRESSION_NONE;
      for (std::int64_t i = 0; i < page.size.valueCount(); ++i) {
        expected.push_back(random.coin());
        page.samples.push_back(expected.back() ? 1 : 0);
      }
    }
    const auto file = test::writeTiff(path("a.TIF"), pages, "wb");
    const VoxelImage image = readVoxels(file, {{1}});
    EXPECT_EQ(image.size, (Cell{19, 18, 3}));
    EXPECT_EQ(image.solid, expected);
    EXPECT_THAT([&] { readVoxels(file, {{1}, Cell{3, 18, 19}}); }, throwsWith<InputError>("holds 19 x 18 x 3"));
    expectTruncationsRefused(file, {{1}}, 5);
  }
  const auto uneven = test::writeTiff(path("b.tif"), {{{2, 1, 1}, {1, 1}}, {{1, 1, 1}, {1}}});
  EXPECT_THAT([&] { readVoxels(uneven, {{1}}); }, throwsWith<InputError>("page 2 has 1 x 1"));
}

TEST_F(GeometryFiles, ImageJsUnlistedPagesAreRead) {
  using test::bigEndian;
  const std::string description("ImageJ=1.53\nimages=3\nslices=3\n\0", 31);
  const auto entry = [](int tag, int value) { return bigEndian(tag << 16 | 4) + bigEndian(1) + bigEndian(value); };
  constexpr int textAt = 8 + 2 + 7 * 12 + 4;
  std::string bytes = "MM" + bigEndian(42, 2) + bigEndian(8) + bigEndian(7, 2) + entry(256, 2) + entry(257, 1) +
                      entry(258, 16) + entry(262, 1) + bigEndian(270 << 16 | 2) + bigEndian(31) + bigEndian(textAt) +
                      entry(273, textAt + 31) + entry(279, 4) + bigEndian(0) + description;
  for (const int value : {1, 0, 256, 1, 1, 1}) bytes += bigEndian(value, 2);
  EXPECT_EQ(readVoxels(write("a.tif", bytes), {{1}}).solid, (Bits{true, false, false, true, true, true}));
  expectTruncationsRefused(path("a.tif"), {{1}}, 1);
}

TEST_F(GeometryFiles, VtiVolumesHoldPointOrCellData) {
  const vtkNew<vtkImageData> data;
  data->SetExtent(2, 4, 0, 1, 0, 1);
  data->SetOrigin(1, 0, 0);
  data->SetSpacing(0.5, 1, 2);
  const auto add = [](vtkFieldData& to, const char* name, int count) {
    const vtkNew<vtkShortArray> array;
    array->SetName(name);
    for (int i = 0; i < count; ++i) array->InsertNextValue(static_cast<short>(i));
    to.AddArray(array);
  };
  const auto file = path("a.vti");
  const vtkNew<vtkXMLImageDataWriter> writer;
  writer->SetInputData(data);
  writer->SetFileName(file.c_str());
  add(*data->GetCellData(), "phase", 2);
  writer->Write();
  const VoxelImage cells = readVoxels(file, {{1}});
  EXPECT_EQ(cells.solid, (Bits{false, true}));
  EXPECT_EQ(cells.origin, (Point{2, 0, 0}));
  EXPECT_EQ(cells.spacing, (Point{0.5, 1, 2}));

  add(*data->GetPointData(), "grey", 12);
  writer->EncodeAppendedDataOff();
  writer->Write();
  EXPECT_THAT([&] { readVoxels(file, {{1}}); }, throwsWith<InputError>(R"(holds "phase", "grey")"));
  const VoxelFileOptions grey{.solid = {7}, .array = "grey"};
  const VoxelImage points = readVoxels(file, grey);
  EXPECT_EQ(points.size, (Cell{3, 2, 2}));
  EXPECT_EQ(points.origin, (Point{1.75, -0.5, -1}));
  EXPECT_EQ(std::ranges::find(points.solid, true) - points.solid.begin(), 7);

  std::string text = test::readFile(file);
  text.replace(text.find("AppendedData encoding") + 40, 40, 40, 'x');
  EXPECT_THROW(readVoxels(write("b.vti", text), grey), InputError);
  expectTruncationsRefused(file, grey, 2);
}

/// The connected porosity is that of Mosser, Dubrule and Blunt (2017), arXiv:1704.03225.
TEST_F(GeometryFiles, BereaSandstoneHasItsPublishedPorosity) {
  const auto file = test::dataFile("rock/berea_128x128x128_uint8.raw");
  if (!file) GTEST_SKIP() << "COPPICE_TEST_DATA has no rock/berea_128x128x128_uint8.raw";
  const Grid grid{{128, 128, 128}, 5.345e-6, {}};
  VoxelImage image = readVoxels(*file, {{255}, grid.cells});
  image.spacing = {grid.spacing, grid.spacing, grid.spacing};
  const VoxelShape rock(image);
  const Connectivity pores = findConnectivity(grid, std::array<const Shape*, 1>{&rock}, {});
  EXPECT_NEAR(static_cast<double>(pores.fluidCells) * 0x1p-21, 0.206915, 5e-7);
  EXPECT_NEAR(static_cast<double>(pores.connectedCells) * 0x1p-21, 0.205763, 5e-7);
}

TEST_F(GeometryFiles, TheAortasComplementLeavesItsVolume) {
  const auto file = test::dataFile("meshes/aorta3d.stl");
  if (!file) GTEST_SKIP() << "COPPICE_TEST_DATA has no meshes/aorta3d.stl";
  const Complement wall(std::make_shared<MeshShape>(readMesh(*file)));
  const Grid grid{{92, 324, 60}, 0.5, {199, 89, 11}};
  const Connectivity blood = findConnectivity(grid, std::array<const Shape*, 1>{&wall}, {.axis = 1});
  EXPECT_NEAR(static_cast<double>(blood.fluidCells) / 8 / 30260.2, 1, 2e-3);
  EXPECT_FALSE(blood.connects());
}

TEST_F(GeometryFiles, TheAortaHasThreeEnds) {
  const auto file = test::dataFile("meshes/aorta3d.stl");
  if (!file) GTEST_SKIP() << "COPPICE_TEST_DATA has no meshes/aorta3d.stl";
  const MeshShape aorta(readMesh(*file), {}, {OpenParts::Kind::vessel});
  const std::vector<VesselEnd>& ends = aorta.vesselEnds();
  ASSERT_EQ(ends.size(), 3);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(ends[i].center.y, i == 0 ? aorta.bounds().max.y : aorta.bounds().min.y, 0.1);
    EXPECT_NEAR(ends[i].normal.y, i == 0 ? -1 : 1, 1e-3);
  }
  EXPECT_NEAR(ends[0].center.x, 218.01, 0.1);
}

TEST_F(GeometryFiles, MeshesKeepTheirGroups) {
  const auto groupsOf = [&](const std::string& name, const std::string& content) {
    std::string text;
    for (const MeshGroup& group : readMesh(write(name, content)).groups) {
      text += group.name + ':' + std::to_string(group.begin) + '-' + std::to_string(group.end) + ' ';
    }
    return text;
  };
  EXPECT_EQ(groupsOf("a.obj",
                     "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\no my car\ng empty\ng door # note\nf 1 2 3 4\n"
                     "g a b\nf 1 1 2\ng\nf 1 2 3\n"),
            "door:1-3 a:3-4 b:3-4 a b:3-4 my car:1-5 ");
  const std::string facet =
      "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
  EXPECT_EQ(groupsOf("a.stl", "solid in let\r\n" + facet + facet + "endsolid\nsolid\n" + facet +
                                  "endsolid\nsolid wall\n" + facet + "endsolid wall\n"),
            "in let:0-2 wall:3-4 ");
}

TEST_F(GeometryFiles, VtkReadsASurface) {
  const TriangleMesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1.1, 0}, {0, 0, 1}}, {{0, 1, 2}, {3, 2, 1}}};
  const std::vector<SurfaceArray> arrays{{"p <\"é\"> & q", 1, {1, 2, 3, 0.1}}, {"pairs", 2, {0, 1, 2, 3, 4, 5, 6, 7}}};
  writeSurface(path("a.vtp"), mesh, arrays);
  EXPECT_EQ(fileCount(), 1);
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName(path("a.vtp").c_str());
  reader->Update();
  vtkPolyData& surface = *reader->GetOutput();
  ASSERT_EQ(surface.GetNumberOfPolys(), 2);
  EXPECT_EQ(surface.GetPoint(2)[1], 1.1);
  const vtkNew<vtkIdList> corners;
  surface.GetCellPoints(1, corners);
  EXPECT_THAT(std::vector(corners->begin(), corners->end()), ::testing::ElementsAre(3, 2, 1));
  for (const SurfaceArray& array : arrays) {
    vtkDataArray* const values = surface.GetPointData()->GetArray(array.name.c_str());
    ASSERT_NE(values, nullptr);
    EXPECT_EQ(values->GetComponent(3, array.components - 1), array.values.back());
  }

  writeSurface(path("b.vtp"), {}, std::vector<SurfaceArray>{{"p"}});
  reader->SetFileName(path("b.vtp").c_str());
  reader->Update();
  EXPECT_EQ(reader->GetErrorCode(), 0);
  EXPECT_EQ(reader->GetOutput()->GetNumberOfPoints(), 0);
  EXPECT_THROW(writeSurface(path("c.vtp"), {}, arrays), UsageError);
  EXPECT_THAT([&] { writeSurface(path("no/c.vtp"), mesh, arrays); }, throwsWith<Error>("no/c.vtp"));
}

}  // namespace
}  // namespace coppice
