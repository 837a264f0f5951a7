#include <fmt/format.h>
#include "coppice/io/volume/voxel_segmenter.hpp"
#include "coppice/io/volume/vti_file.hpp"

namespace coppice::detail {

VoxelImage readVti(InputFile& file, const std::string& array, VoxelSegmenter& segmenter) {
  const auto [values, cells, spacing, origin] = VtiFile(file).read(array);
  if (values->GetNumberOfComponents() != 1) {
    file.refuse(
        fmt::format("the array \"{}\" has {} components, not one", values->GetName(), values->GetNumberOfComponents()));
  }
  VoxelImage image;
  image.size = cells.size();
  image.spacing = spacing;
  for (int axis = 0; axis < 3; ++axis)
    image.origin[axis] = origin[axis] + static_cast<double>(cells.min[axis]) * spacing[axis];
  std::vector<float> row(image.size.x);
  for (vtkIdType index = 0; index < values->GetNumberOfTuples();) {
    for (float& value : row) value = static_cast<float>(values->GetComponent(index++, 0));
    segmenter.add(row);
  }
  return image;
}

}  // namespace coppice::detail
