#pragma once

#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include "runner/app_runner.hpp"

namespace coppice::test {

/// A run's surface.vtp, as VTK reads it.
class SurfaceFile {
 public:
  explicit SurfaceFile(const AppRun& run) {
    reader_->SetFileName((run.folder / "surface.vtp").c_str());
    reader_->Update();
  }

  vtkIdType size() const { return reader_->GetOutput()->GetNumberOfPoints(); }
  Point place(vtkIdType vertex) const {
    const double* const xyz = reader_->GetOutput()->GetPoint(vertex);
    return {xyz[0], xyz[1], xyz[2]};
  }
  double at(const char* array, vtkIdType vertex, int component = 0) const {
    return reader_->GetOutput()->GetPointData()->GetArray(array)->GetComponent(vertex, component);
  }

 private:
  vtkNew<vtkXMLPolyDataReader> reader_;
};

}  // namespace coppice::test
