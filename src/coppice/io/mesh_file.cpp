#include "coppice/io/mesh_file.hpp"

#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolygon.h>

#include <limits>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/io/mesh/mesh_bytes.hpp"
#include "coppice/io/mesh/mesh_formats.hpp"

namespace coppice {
namespace {

constexpr std::size_t largestFileBytes = std::size_t{1} << 30;

/// Cuts ears off each polygon, which keeps a concave one's outline. Where that fails, its fan still leaves no hole.
void cutPolygons(detail::ParsedMesh& parsed) {
  const vtkNew<vtkPolygon> polygon;
  const vtkNew<vtkIdList> ears;
  for (const auto [begin, count] : parsed.fans) {
    const auto fan = std::span(parsed.mesh.triangles).subspan(begin, count);
    std::vector corners{fan[0][0], fan[0][1]};
    for (const auto& triangle : fan) corners.push_back(triangle[2]);
    polygon->GetPoints()->SetNumberOfPoints(std::ssize(corners));
    polygon->GetPointIds()->SetNumberOfIds(std::ssize(corners));
    for (vtkIdType i = 0; i < std::ssize(corners); ++i) {
      const Point offset = parsed.mesh.vertices[corners[i]] - parsed.mesh.vertices[corners[0]];
      polygon->GetPoints()->SetPoint(i, offset.x, offset.y, offset.z);
      polygon->GetPointIds()->SetId(i, i);
    }
    if (polygon->Triangulate(ears) == 0 || ears->GetNumberOfIds() != 3 * std::ssize(fan)) continue;
    for (vtkIdType i = 0; i < ears->GetNumberOfIds(); ++i) fan[i / 3][i % 3] = corners[ears->GetId(i)];
  }
}

auto parserFor(const std::filesystem::path& file) {
  std::string name = detail::lowerCase(file.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".stl")) return detail::parseStl;
  if (name.ends_with(".obj")) return detail::parseObj;
  if (name.ends_with(".ply")) return detail::parsePly;
  throw InputError("a mesh file's name must end in .stl, .obj or .ply, or in one of them and .gz");
}

TriangleMesh readByExtension(const std::filesystem::path& file) {
  const auto parse = parserFor(file);
  detail::ParsedMesh parsed = parse(detail::readMeshBytes(file, largestFileBytes));
  if (parsed.mesh.triangles.empty()) throw InputError("the file holds no triangles");
  for (const Point& vertex : parsed.mesh.vertices) {
    if (detail::sumOfMagnitudes(vertex) <= 3.0 * std::numeric_limits<float>::max()) continue;
    throw InputError("the vertex " + detail::toText(vertex) + " is not finite, or far out of range");
  }
  cutPolygons(parsed);
  return std::move(parsed.mesh);
}

}  // namespace

TriangleMesh readMesh(const std::filesystem::path& file) {
  try {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored)) throw InputError("this is a folder, not a mesh file");
    return readByExtension(file);
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
}

}  // namespace coppice
