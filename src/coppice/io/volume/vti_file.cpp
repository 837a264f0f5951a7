#include "coppice/io/volume/vti_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vtkCellData.h>
#include <vtkDataArraySelection.h>
#include <vtkExecutive.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPointData.h>
#include <algorithm>
#include <array>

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

std::array<vtkDataArraySelection*, 2> selectionsOf(vtkXMLImageDataReader& reader) {
  return {reader.GetCellDataArraySelection(), reader.GetPointDataArraySelection()};
}

}  // namespace

VtiFile::VtiFile(InputFile& file) : file_(&file) {
  requireWholeDocument(file);
  reader_->AddObserver(vtkCommand::ErrorEvent, complaints_.observer());
  reader_->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, complaints_.observer());
  reader_->SetReaderErrorObserver(complaints_.observer());
  reader_->SetParserErrorObserver(complaints_.observer());
  reader_->SetFileName(file.path().c_str());
  reader_->UpdateInformation();
  if (complaints_.any()) file.refuse(std::string(damaged) + ", or holds no image");
  for (vtkDataArraySelection* selection : selectionsOf(*reader_)) {
    for (int i = 0; i < selection->GetNumberOfArrays(); ++i) names_.emplace_back(selection->GetArrayName(i));
  }
  if (names_.empty()) file.refuse("the file holds no array");
}

VtiArray VtiFile::read(const std::string& wanted) {
  const std::string name = wanted.empty() && names_.size() == 1 ? names_[0] : wanted;
  if (std::ranges::find(names_, name) == names_.end()) {
    file_->refuse(fmt::format("{}; the file holds \"{}\"",
                              wanted.empty() ? "name the array to read" : "there is no array \"" + wanted + '"',
                              fmt::join(names_, "\", \"")));
  }
  for (vtkDataArraySelection* selection : selectionsOf(*reader_)) {
    selection->DisableAllArrays();
    selection->EnableArray(name.c_str());
  }
  reader_->Update();
  vtkImageData& data = *reader_->GetOutput();
  VtiArray array{.values = data.GetCellData()->GetArray(name.c_str())};
  const bool atPoints = array.values == nullptr;
  if (atPoints) array.values = data.GetPointData()->GetArray(name.c_str());
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t points = data.GetDimensions()[axis];
    array.cells.min[axis] = data.GetExtent()[2 * std::int64_t{axis}];
    array.cells.max[axis] = array.cells.min[axis] + (atPoints || points == 1 ? points : points - 1) - 1;
    array.spacing[axis] = data.GetSpacing()[axis];
    array.origin[axis] = data.GetOrigin()[axis] - (atPoints ? array.spacing[axis] / 2 : 0);
  }
  if (complaints_.any() || array.values == nullptr || array.values->GetNumberOfTuples() != array.cells.cellCount())
    file_->refuse(damaged);
  if (!data.GetDirectionMatrix()->IsIdentity()) file_->refuse("an image with a Direction of its own is not read");
  return array;
}

}  // namespace coppice::detail
