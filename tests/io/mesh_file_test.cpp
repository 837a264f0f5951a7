#include "coppice/io/mesh_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <random>

#include "coppice/core/error.hpp"
#include "coppice/io/mesh/mesh_bytes.hpp"
#include "support/fuzz.hpp"
#include "support/testing.hpp"

namespace coppice {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Corners = std::vector<Point>;

// Every sample holds this tetrahedron.
constexpr std::array<Point, 4> vertices{{{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}, {0, 0, -3}}};
constexpr std::array<std::array<int, 3>, 4> faces{{{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {0, 2, 3}}};
constexpr std::array<const char*, 4> vertexTexts{"0 0 0", "1.5 0 0", "0 2 0", "0 0 -3"};

Corners tetrahedron() {
  Corners corners;
  for (const auto& face : faces) {
    for (const int vertex : face) corners.push_back(vertices[vertex]);
  }
  return corners;
}

template <class Number>
std::string bytesOf(Number number, std::endian order = std::endian::little) {
  auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

std::string textStl() {
  std::string text = "solid part\n";
  for (const auto& face : faces) {
    text += "facet normal 0 0 1\n outer loop\n";
    for (const int vertex : face) text += std::string("  vertex ") + vertexTexts[vertex] + '\n';
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

std::string binaryStl(std::uint32_t count = 4, std::string title = "") {
  title.resize(80, ' ');
  std::string bytes = title + bytesOf(count);
  for (const auto& face : faces) {
    bytes.append(12, '\0');
    for (const int vertex : face) {
      for (int axis = 0; axis < 3; ++axis) bytes += bytesOf(static_cast<float>(vertices[vertex][axis]));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string obj() { return "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nv 0 0 -3\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 1 3 4\n"; }

std::string textPly() {
  return "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
         "element face 4\nproperty list uchar int vertex_indices\nend_header\n"
         "0 0 0\n1.5 0 0\n0 2 0\n0 0 -3\n3 0 1 2\n3 0 3 1\n3 1 3 2\n3 0 2 3\n";
}

/// With doubles, colours, texture coordinates, and an element between the vertices and the faces.
std::string binaryPly(std::endian order = std::endian::little) {
  std::string bytes = std::string("ply\nformat binary_") + (order == std::endian::little ? "little" : "big") +
                      "_endian 1.0\ncomment scanned\nelement vertex 4\nproperty float64 x\nproperty float64 y\n"
                      "property float64 z\nproperty uint8 red\nelement material 1\nproperty short shine\n"
                      "element face 4\nproperty list int uint vertex_index\nproperty list uchar float texcoord\n"
                      "end_header\n";
  for (const Point& vertex : vertices) {
    bytes += bytesOf(vertex.x, order) + bytesOf(vertex.y, order) + bytesOf(vertex.z, order) + '\n';
  }
  bytes += "ab";
  for (const auto& face : faces) {
    bytes += bytesOf(3, order);
    for (const int vertex : face) bytes += bytesOf(vertex, order);
    bytes += '\6' + std::string(24, 'x');
  }
  return bytes;
}

std::string gzipped(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

using Files = std::vector<std::pair<std::string, std::string>>;

Files textFiles() { return {{"a.stl", textStl()}, {"a.obj", obj()}, {"a.ply", textPly()}}; }

Files allFiles() {
  Files files = textFiles();
  files.insert(files.end(), {{"b.stl", binaryStl()}, {"b.ply", binaryPly()}, {"c.ply", binaryPly(std::endian::big)}});
  return files;
}

/// Also checks that nothing is printed.
class MeshFile : public ::testing::Test {
 protected:
  void SetUp() override { ::testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(::testing::internal::GetCapturedStderr(), ""); }

  Corners read(const std::string& name, const std::string& content) const {
    // Other ranks may still be reading a file of this name.
    test::world().barrier();
    const TriangleMesh mesh = readMesh(folder.write(name, content));
    Corners corners;
    for (const auto& triangle : mesh.triangles) {
      for (const std::int32_t vertex : triangle) corners.push_back(mesh.vertices.at(vertex));
    }
    return corners;
  }

  void expectRefusal(const std::string& name, const std::string& content, const std::string& cause) const {
    try {
      read(name, content);
      ADD_FAILURE() << name << " was read, in spite of: " << cause;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), AllOf(HasSubstr(name + ": "), HasSubstr(cause))) << content.size() << " bytes";
    }
  }

  test::ScratchFolder folder;
};

TEST_F(MeshFile, ReadsEveryFormatPlainAndPacked) {
  for (const auto& [name, content] : allFiles()) {
    EXPECT_EQ(read(name, content), tetrahedron()) << name;
    EXPECT_EQ(read(name + ".gz", gzipped(content)), tetrahedron()) << name;
  }
}

TEST_F(MeshFile, ReadsAnyNameAndLetterCase) {
  EXPECT_EQ(read("pièce 1.v2.STL", textStl()), tetrahedron());
  EXPECT_EQ(read("a.Obj.GZ", gzipped(obj())), tetrahedron());
  EXPECT_EQ(read("unpacked by a browser.ply.gz", textPly()), tetrahedron());
}

TEST_F(MeshFile, ReadsTextAsEditorsSaveIt) {
  for (const auto& [name, text] : textFiles()) {
    std::string upper = text;
    std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
    for (const std::string& variant :
         {"\xef\xbb\xbf" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), upper, text + '\x1a',
          replaced(text, "\n", " \n\n\t"), replaced(text, " ", std::string(300, ' ')), text.substr(0, text.size() - 1),
          replaced(text, "1.5", "+0.15E+001"), replaced(text, "part", "Gehäuse für Kühlöl " + std::string(300, 'x'))}) {
      EXPECT_EQ(read(name, variant), tetrahedron()) << variant;
    }
  }
}

TEST_F(MeshFile, ReadsDecimalCommasUnlessTheyMaySetOffThousands) {
  for (const auto& [name, text] : textFiles()) {
    EXPECT_EQ(read(name, replaced(text, "1.5", "1,5")), tetrahedron());
    EXPECT_EQ(read(name, replaced(text, "1.5 0 0", "1,500 0,000 0")), tetrahedron());
    expectRefusal(name, replaced(text, "1.5", "1,500"), "\"1,500\" has a comma that may set off decimals or thousands");
    expectRefusal(name, replaced(text, "1.5 0 0", "1,500 0.5 0"), "decimals or thousands");
    expectRefusal(name, replaced(text, "1.5 0 0", "1.5 0,5 0"), "another decimal mark");
  }
}

TEST_F(MeshFile, ReadsStlAsProgramsWriteIt) {
  EXPECT_EQ(read("a.stl", binaryStl(4, "solid part")), tetrahedron());
  EXPECT_EQ(read("a.stl", binaryStl(0)), tetrahedron());
  EXPECT_EQ(read("a.stl", binaryStl() + "\r\n"), tetrahedron());
  EXPECT_EQ(read("a.stl", replaced(textStl(), "normal 0 0 1", "normal nan -1.#IND 0")), tetrahedron());
  EXPECT_EQ(read("a.stl", replaced(textStl(), "endfacet\n", "endfacet\nendsolid\nsolid next\n")), tetrahedron());
}

TEST_F(MeshFile, ReadsStlWithSpacedKeywordsOrAttributeBytes) {
  EXPECT_EQ(read("a.stl", replaced(replaced(textStl(), "end", "end "), "outer loop", "outerloop")), tetrahedron());
  for (const std::uint16_t extra : {1, 12, 70}) {
    std::string counted = binaryStl().substr(0, 84);
    std::string coloured = counted;
    for (std::size_t at = 84; at < binaryStl().size(); at += 50) {
      coloured += binaryStl().substr(at, 48) + bytesOf(extra);
      counted += binaryStl().substr(at, 48) + bytesOf(extra) + std::string(extra, 'x');
    }
    EXPECT_EQ(read("a.stl", counted), tetrahedron());
    EXPECT_EQ(read("a.stl", coloured), tetrahedron());
  }
}

TEST_F(MeshFile, ReadsPlyTriangleStrips) {
  const std::string start = replaced(textPly().substr(0, textPly().find("3 0 1 2")), "face 4", "tristrips 1");
  const Corners expected{vertices[2], vertices[0], vertices[1], vertices[1], vertices[0],
                         vertices[3], vertices[1], vertices[3], vertices[2]};
  EXPECT_EQ(read("a.ply", start + "9 2 0 1 3 -1 1 3 2 -1\n"), expected);
  expectRefusal("a.ply", start + "3 0 1 -2\n", "uses vertex -2");
}

TEST_F(MeshFile, KeepsMapCoordinatesInDoublePrecision) {
  for (const auto& [name, text] : textFiles()) {
    EXPECT_EQ(read(name, replaced(text, "1.5", "6543210.123")).at(1).x, 6543210.123) << name;
  }
  EXPECT_EQ(read("a.ply", replaced(binaryPly(), bytesOf(1.5), bytesOf(6543210.123))).at(1).x, 6543210.123);
}

TEST_F(MeshFile, ReadsObjAsProgramsWriteIt) {
  EXPECT_EQ(read("a.obj",
                 "# made in C:\\cad\\\nmtllib missing.mtl\no part\nv 0 0 0 1\nv 1.5 0 0 0.5 0.5 0.5\nv 0 2 \\\n 0\n"
                 "vt 0 0\nvn 0 0 1\ng lid\nusemtl red\nf -3/1 -2/1 -1/1\nv 0 0 -3 # tip\ns off\nl 1 2\n"
                 "f 1//1 4//1 2//1\nf 2/9/9 4/9/9 3/9/9\nf 1 3 -1\n"),
            tetrahedron());
}

TEST_F(MeshFile, CutsConcavePolygonsWithinTheirOutline) {
  const Corners corners = read("l.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n");
  ASSERT_EQ(corners.size(), 12);
  double area = 0;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    const double part = cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]).z / 2;
    EXPECT_GE(part, 0);
    area += part;
  }
  EXPECT_EQ(area, 3);
}

TEST_F(MeshFile, KeepsPolygonsWithNoArea) {
  EXPECT_EQ(read("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nf 1 2 3 4\nf 1 1 1 1\n").size(), 12);
  EXPECT_EQ(read("a.ply", replaced(textPly(), "3 0 1 2", "4 0 1 1 2")).size(), 15);
}

TEST_F(MeshFile, RefusesFilesCutAtAnyByte) {
  // What is cut from the last line may be just a name or a line end. An OBJ file has no end to miss.
  const Files files{{"a.stl", textStl().substr(0, textStl().rfind(" part"))},
                    {"a.ply", textPly().substr(0, textPly().size() - 1)},
                    {"b.stl", binaryStl(4, "solid")},
                    {"b.ply", binaryPly()},
                    {"a.obj.gz", gzipped(obj())}};
  for (const auto& [name, content] : files) {
    for (std::size_t size = 0; size < content.size(); ++size) {
      expectRefusal(name, content.substr(0, size), size + 40 > content.size() ? "truncated" : "");
    }
  }
}

TEST_F(MeshFile, RefusesHeadersWithWrongCounts) {
  expectRefusal("a.stl", binaryStl(5), "promises 5 triangles but the file holds 4");
  expectRefusal("a.stl", binaryStl(3), "promises 3 triangles but the file holds 4");
  expectRefusal("a.stl", binaryStl(0xffffffff), "promises 4294967295 triangles");
  expectRefusal("a.ply", replaced(textPly(), "face 4", "face 4000000000000"), "less than its header promises");
  expectRefusal("a.ply", replaced(binaryPly(), "vertex 4", "vertex 2000000000"), "less than its header promises");
  expectRefusal("a.ply", replaced(textPly(), "face 4", "face 3"), "more than its header promises");
  expectRefusal("a.ply", replaced(binaryPly(), "face 4", "face 3"), "more than its header promises");
  expectRefusal("a.ply", replaced(textPly(), "face 4", "face -4"), "negative");
}

TEST_F(MeshFile, RefusesCoordinatesThatAreNotFiniteNumbers) {
  for (const auto& [name, text] : textFiles()) {
    for (const char* value : {"nan", "-inf", "1e39"}) expectRefusal(name, replaced(text, "1.5", value), "not a finite");
    for (const char* value : {"1,", "1,500.0", "1.5mm", "1.#QNAN"}) {
      expectRefusal(name, replaced(text, "1.5", value), std::string("\"") + value + "\" is not a number");
    }
    expectRefusal(name, replaced(text, "1.5 0 0", "1.5 0"), "line ");
  }
  expectRefusal("a.obj", replaced(replaced(obj(), "-3", "x"), "\n", "\r\n"), "line 4: ");
  expectRefusal("a.stl", replaced(binaryStl(), bytesOf(1.5F), bytesOf(NAN)), "not finite");
  expectRefusal("a.ply", replaced(binaryPly(), bytesOf(1.5), bytesOf(HUGE_VAL)), "not finite");
}

TEST_F(MeshFile, RefusesFacesThatCannotBeUsed) {
  for (const std::string vertex : {"5", "0", "-5", "99999999999"}) {
    expectRefusal("a.obj", obj() + "f 1 2 " + vertex, "uses vertex " + vertex);
  }
  expectRefusal("a.obj", obj() + "f 1 2", "line 9: a face needs 3");
  expectRefusal("a.ply", replaced(textPly(), "3 0 1 2", "3 0 1 4"), "uses vertex 4");
  expectRefusal("a.ply", replaced(textPly(), "3 0 1 2", "3 0 1 -1"), "uses vertex -1");
  expectRefusal("a.ply", replaced(textPly(), "3 0 1 2", "300 0 1 2"), "3 to 255 corners");
  expectRefusal("a.ply", replaced(binaryPly(), bytesOf(2) + '\6', bytesOf(7) + '\6'), "uses vertex 7");
}

TEST_F(MeshFile, RefusesFilesWithNoSurface) {
  for (const char* name : {"a.stl", "a.obj", "a.ply"}) expectRefusal(name, "", "empty");
  expectRefusal("a.stl.gz", gzipped(""), "empty");
  expectRefusal("a.stl", "solid\nendsolid\n", "no triangles");
  expectRefusal("a.stl", binaryStl(0).substr(0, 84), "no triangles");
  expectRefusal("a.obj", "v 0 0 0\n", "no triangles");
  expectRefusal("a.ply", replaced(textPly(), "face 4", "face 0"), "no triangles");
  expectRefusal("a.ply", replaced(textPly(), "float z", "float w"), "needs one property \"z\"");
}

TEST_F(MeshFile, RefusesForeignFiles) {
  const std::string page = "<!DOCTYPE html>\n<html>" + std::string(200, ' ') + "</html>\n";
  expectRefusal("a.stl", page, "not an STL file");
  expectRefusal("a.obj", page, "not an OBJ");
  expectRefusal("a.ply", page, "not a PLY file");
  expectRefusal("a.obj", binaryStl(), "not an OBJ");
  expectRefusal("a.stl", binaryPly(), "not an STL file");
  expectRefusal("a.step", textStl(), "must end in .stl, .obj or .ply");
  for (const auto& [name, text] : textFiles()) {
    std::string wide = "\xff\xfe";
    for (const char letter : text) wide += {letter, '\0'};
    expectRefusal(name, wide, "UTF-16");
  }
  std::string damaged = gzipped(obj());
  damaged[damaged.size() - 6] ^= 1;
  expectRefusal("a.obj.gz", damaged, "damaged");
}

TEST_F(MeshFile, RefusesFoldersAndMissingFiles) {
  EXPECT_THAT([&] { readMesh(folder.path()); }, test::throwsWith<InputError>("is a folder"));
  EXPECT_THAT([&] { readMesh(folder.path() / "lost.stl"); },
              test::throwsWith<InputError>("lost.stl: cannot read the file: No such file"));
}

TEST_F(MeshFile, RefusesFilesPastTheLimit) {
  const std::filesystem::path sparse = folder.write("large.stl", "");
  std::filesystem::resize_file(sparse, (std::uintmax_t{1} << 30) + 1);
  EXPECT_THAT([&] { readMesh(sparse); }, test::throwsWith<InputError>("more than the limit of 1 GiB"));

  const std::filesystem::path packed = folder.write("large.stl.gz", gzipped(std::string(1 << 20, ' ')));
  EXPECT_EQ(detail::readMeshBytes(packed, 1 << 20).size(), 1 << 20);
  EXPECT_THAT([&] { detail::readMeshBytes(packed, (1 << 20) - 1); }, test::throwsWith<InputError>("unpacks to more"));
}

TEST_F(MeshFile, ReadsOrRefusesRandomlyDamagedFiles) {
  for (const auto& [name, content] : allFiles()) {
    test::fuzz(content, [&, &name = name](const std::string& damaged) {
      for (const Point& corner : read(name, damaged)) EXPECT_TRUE(std::isfinite(corner.x + corner.y + corner.z));
    });
  }
}

}  // namespace
}  // namespace coppice
