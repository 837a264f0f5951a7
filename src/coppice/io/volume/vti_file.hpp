#pragma once

#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLImageDataReader.h>
#include <string>
#include <vector>
#include "coppice/core/cell_interval.hpp"
#include "coppice/io/files/input_file.hpp"
#include "coppice/io/files/vtk_complaints.hpp"

namespace coppice::detail {

/// An array of an image, by cell. A point's value fills the cell around it.
struct VtiArray {
  vtkSmartPointer<vtkDataArray> values;
  CellInterval cells;
  Point spacing;
  Point origin;  ///< The lowest corner of cell (0, 0, 0).
};

/// A `.vti` file. Every fault is an InputError that starts with its name.
class VtiFile {
 public:
  explicit VtiFile(InputFile& file);

  /// Of the cell data, and then of the point data.
  const std::vector<std::string>& names() const { return names_; }
  /// Loads that array alone. With no name, the file must have only one.
  VtiArray read(const std::string& wanted);

 private:
  const InputFile* file_;
  VtkComplaints complaints_;
  vtkNew<vtkXMLImageDataReader> reader_;
  std::vector<std::string> names_;
};

}  // namespace coppice::detail
