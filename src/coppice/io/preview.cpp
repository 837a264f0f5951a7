#include "coppice/io/preview.hpp"

#include <fmt/format.h>

#include "coppice/core/error.hpp"
#include "coppice/io/image/pictures.hpp"
#include "coppice/io/paraview/grid_check.hpp"

namespace coppice {
namespace {

int viewingAxis(const Cell& cells, int normal) {
  if (normal < 0 || normal > 2) throw UsageError(fmt::format("a preview's normal axis is 0, 1 or 2, not {}", normal));
  for (const int axis : {2, 1, 0}) {
    if (cells[axis] == 1) return axis;
  }
  return normal;
}

}  // namespace

void writePreview(const std::filesystem::path& file, const Forest& forest, const Grid& grid, const CellData& field,
                  const PreviewOptions& options) {
  detail::checkGrid(grid, forest);
  detail::writeSlicePicture(file, forest, grid,
                            {.title = options.title, .colouring = field, .box = grid.bounds(), .solid = options.solid},
                            viewingAxis(grid.cells, options.normalAxis));
}

}  // namespace coppice
