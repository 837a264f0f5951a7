#include "coppice/io/image/png_encoder.hpp"

#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGWriter.h>
#include <vtkUnsignedCharArray.h>

#include <cstring>

#include "coppice/core/error.hpp"

namespace coppice::detail {

std::string encodePng(const RasterSize& size, std::span<const std::byte> samples) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(static_cast<int>(size.width), static_cast<int>(size.height), 1);
  image->AllocateScalars(std::ssize(samples) == size.valueCount() ? VTK_UNSIGNED_CHAR : VTK_UNSIGNED_SHORT,
                         size.channels);
  std::memcpy(image->GetScalarPointer(), samples.data(), samples.size());

  const vtkNew<vtkPNGWriter> writer;
  writer->SetInputData(image);
  writer->WriteToMemoryOn();
  writer->Write();
  vtkUnsignedCharArray* const bytes = writer->GetResult();
  if (writer->GetErrorCode() != 0 || bytes == nullptr) throw Error("VTK cannot encode the picture as a PNG");
  return {bytes->Begin(), bytes->End()};
}

}  // namespace coppice::detail
