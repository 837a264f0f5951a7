#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkDataArraySelection.h>
#include <vtkExecutive.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkXMLImageDataReader.h>

#include <algorithm>

#include "coppice/io/files/vtk_complaints.hpp"
#include "coppice/io/volume/voxel_segmenter.hpp"

namespace coppice::detail {
namespace {

constexpr const char* damaged = "the .vti file is truncated or damaged";

/// VTK reads on into whatever is missing, so the end is checked first.
void requireWholeDocument(InputFile& file) {
  if (file.start(4096).find("<VTKFile") == std::string::npos) file.refuse("this is not a .vti file");
  std::string end(std::min<std::int64_t>(file.size(), 256), '\0');
  file.read(file.size() - std::ssize(end), std::as_writable_bytes(std::span(end)));
  if (end.find("</VTKFile>") == std::string::npos) file.refuse(damaged);
}

/// Has the reader load that array alone.
std::string chooseArray(const InputFile& file, vtkXMLImageDataReader& reader, const std::string& wanted) {
  const std::array selections{reader.GetCellDataArraySelection(), reader.GetPointDataArraySelection()};
  std::vector<std::string> names;
  for (vtkDataArraySelection* selection : selections) {
    for (int i = 0; i < selection->GetNumberOfArrays(); ++i) names.emplace_back(selection->GetArrayName(i));
    selection->DisableAllArrays();
  }
  if (names.empty()) file.refuse("the file holds no array");
  std::string name = wanted.empty() && names.size() == 1 ? names[0] : wanted;
  if (std::ranges::find(names, name) == names.end()) {
    file.refuse(fmt::format("{}; the file holds \"{}\"",
                            wanted.empty() ? "name the array to read" : "there is no array \"" + wanted + '"',
                            fmt::join(names, "\", \"")));
  }
  for (vtkDataArraySelection* selection : selections) selection->EnableArray(name.c_str());
  return name;
}

/// A point's value fills the voxel around it.
VoxelImage layoutOf(vtkImageData& data, bool atPoints) {
  VoxelImage image;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t first = data.GetExtent()[2 * std::int64_t{axis}];
    const std::int64_t points = data.GetDimensions()[axis];
    image.size[axis] = atPoints || points == 1 ? points : points - 1;
    image.spacing[axis] = data.GetSpacing()[axis];
    image.origin[axis] =
        data.GetOrigin()[axis] + (static_cast<double>(first) - (atPoints ? 0.5 : 0)) * image.spacing[axis];
  }
  return image;
}

}  // namespace

VoxelImage readVti(InputFile& file, const std::string& array, VoxelSegmenter& segmenter) {
  requireWholeDocument(file);
  VtkComplaints complaints;
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->AddObserver(vtkCommand::ErrorEvent, complaints.observer());
  reader->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, complaints.observer());
  reader->SetReaderErrorObserver(complaints.observer());
  reader->SetParserErrorObserver(complaints.observer());
  reader->SetFileName(file.path().c_str());
  reader->UpdateInformation();
  if (complaints.any()) file.refuse(std::string(damaged) + ", or holds no image");
  const std::string name = chooseArray(file, *reader, array);
  reader->Update();

  vtkImageData& data = *reader->GetOutput();
  vtkDataArray* values = data.GetCellData()->GetArray(name.c_str());
  const bool atPoints = values == nullptr;
  if (atPoints) values = data.GetPointData()->GetArray(name.c_str());
  VoxelImage image = layoutOf(data, atPoints);
  if (complaints.any() || values == nullptr || values->GetNumberOfTuples() != product(image.size)) file.refuse(damaged);
  if (values->GetNumberOfComponents() != 1) {
    file.refuse(fmt::format("the array \"{}\" has {} components, not one", name, values->GetNumberOfComponents()));
  }
  if (!data.GetDirectionMatrix()->IsIdentity()) file.refuse("an image with a Direction of its own is not read");

  std::vector<float> row(image.size.x);
  for (vtkIdType index = 0; index < values->GetNumberOfTuples();) {
    for (float& value : row) value = static_cast<float>(values->GetComponent(index++, 0));
    segmenter.add(row);
  }
  return image;
}

}  // namespace coppice::detail
