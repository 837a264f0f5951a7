#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "coppice/core/error.hpp"
#include "coppice/io/mesh/mesh_formats.hpp"
#include "coppice/io/mesh/mesh_text.hpp"

namespace coppice::detail {
namespace {

constexpr std::size_t titleBytes = 80;
constexpr std::size_t headerBytes = titleBytes + 4;
constexpr std::size_t triangleBytes = 50;

std::size_t promisedTriangles(std::string_view bytes) { return binaryNumber<std::uint32_t>(bytes.substr(titleBytes)); }

/// A binary file's title may start with "solid" too. Its size gives it away, or else a zero in its count or first
/// triangle.
bool isBinary(std::string_view bytes) {
  if (bytes.size() < headerBytes) return bytes.find('\0') != std::string_view::npos;
  if (bytes.size() == headerBytes + triangleBytes * promisedTriangles(bytes)) return true;
  const bool utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  return !utf16 && bytes.substr(0, headerBytes + triangleBytes).find('\0') != std::string_view::npos;
}

/// A record ends in a count of further bytes. Few programs write any, and many put a colour in the count's place.
std::size_t recordBytes(std::string_view record) {
  return triangleBytes + binaryNumber<std::uint16_t>(record.substr(triangleBytes - 2));
}

/// Whether the promised records, with the further bytes that they count, fill the file.
bool hasAttributeBytes(std::string_view bytes) {
  std::size_t at = headerBytes;
  for (std::size_t left = promisedTriangles(bytes); left > 0; --left) {
    if (at + triangleBytes > bytes.size()) return false;
    at += recordBytes(bytes.substr(at));
  }
  return at == bytes.size();
}

void addTriangle(const std::array<Point, 3>& corners, TriangleMesh& mesh) {
  const auto first = static_cast<std::int32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), corners.begin(), corners.end());
  mesh.triangles.push_back({first, first + 1, first + 2});
}

TriangleMesh parseBinary(std::string_view bytes) {
  if (bytes.size() < headerBytes) throw InputError("the file is truncated, or is not an STL file");
  const std::size_t promised = promisedTriangles(bytes);
  const bool attributes = hasAttributeBytes(bytes);
  const std::size_t held = attributes ? promised : (bytes.size() - headerBytes) / triangleBytes;
  // Programs that write a stream leave the count at zero.
  const bool uncounted = promised == 0 && bytes.size() == headerBytes + held * triangleBytes;
  if (held != promised && !uncounted) {
    throw InputError(fmt::format("the header promises {} triangles but the file holds {}; it is {}, or not an STL file",
                                 promised, held, held < promised ? "truncated" : "damaged"));
  }
  TriangleMesh mesh;
  mesh.vertices.reserve(3 * held);
  mesh.triangles.reserve(held);
  for (bytes.remove_prefix(headerBytes); mesh.triangles.size() < held;) {
    std::array<Point, 3> corners;
    // The normal comes first.
    for (std::size_t i = 0; i < 9; ++i)
      corners[i / 3][static_cast<int>(i % 3)] = binaryNumber<float>(bytes.substr(12 + 4 * i));
    addTriangle(corners, mesh);
    bytes.remove_prefix(attributes ? recordBytes(bytes) : triangleBytes);
  }
  return mesh;
}

/// Some programs write "end loop" for "endloop", or "outerloop" for "outer loop".
bool startsWithKeyword(const MeshLines& lines, std::string_view keyword) {
  if (lines.is(0, keyword)) return true;
  if (keyword == "outer") return lines.is(0, "outerloop");
  return keyword.starts_with("end") && lines.is(0, "end") && lines.is(1, keyword.substr(3));
}

void expectLine(MeshLines& lines, std::string_view keyword) {
  if (!lines.next()) lines.fail(fmt::format("the file is truncated; \"{}\" should follow", keyword));
  if (!startsWithKeyword(lines, keyword)) {
    lines.fail(fmt::format("expected \"{}\" but found {}", keyword, quotedWord(lines.words()[0])));
  }
}

/// Normals are dropped, as many programs write NaN for a sliver's.
std::array<Point, 3> readFacet(MeshLines& lines) {
  expectLine(lines, "outer");
  std::array<Point, 3> corners;
  for (Point& corner : corners) {
    expectLine(lines, "vertex");
    corner = lines.point(1);
    if (lines.words().size() > 4) lines.fail("a vertex has more than three coordinates");
  }
  expectLine(lines, "endloop");
  expectLine(lines, "endfacet");
  return corners;
}

TriangleMesh parseText(std::string_view text) {
  MeshLines lines(text);
  if (!lines.next() || !lines.is(0, "solid")) {
    throw InputError("this is not an STL file: it is not binary, and does not start with \"solid\"");
  }
  TriangleMesh mesh;
  bool inSolid = true;
  MeshGroup solid{lines.name()};
  while (lines.next()) {
    if (inSolid && lines.is(0, "facet")) {
      addTriangle(readFacet(lines), mesh);
      ++solid.end;
    } else if (startsWithKeyword(lines, inSolid ? "endsolid" : "solid")) {
      if (inSolid && !solid.name.empty() && solid.end > solid.begin) mesh.groups.push_back(solid);
      solid = {lines.name(), solid.end, solid.end};
      inSolid = !inSolid;
    } else if (!lines.is(0, "color")) {
      lines.fail(fmt::format("expected {} but found {}", inSolid ? R"("facet" or "endsolid")" : R"("solid")",
                             quotedWord(lines.words()[0])));
    }
  }
  if (inSolid) lines.fail("the file is truncated; \"endsolid\" should follow");
  return mesh;
}

}  // namespace

ParsedMesh parseStl(std::string_view bytes) { return {isBinary(bytes) ? parseBinary(bytes) : parseText(bytes), {}}; }

}  // namespace coppice::detail
