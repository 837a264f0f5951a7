#include "coppice/io/surface_file.hpp"

#include <set>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/io/paraview/vtk_xml.hpp"

namespace coppice {

void writeSurface(const std::filesystem::path& file, const TriangleMesh& mesh, std::span<const SurfaceArray> arrays) {
  std::set<std::string> names;
  for (const SurfaceArray& array : arrays) {
    if (array.name.empty() || !names.insert(array.name).second) {
      throw UsageError("each array of a surface needs a name of its own, not \"" + array.name + '"');
    }
    if (array.components < 1 || array.values.size() != array.components * mesh.vertices.size()) {
      throw UsageError("the array \"" + array.name + "\" does not hold its components for each vertex");
    }
  }
  detail::writeVtp(file, mesh, arrays);
}

}  // namespace coppice
