#include "coppice/io/paraview/vtk_xml.hpp"

#include <fmt/format.h>
#include <vtkAOSDataArrayTemplate.h>
#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLPolyDataWriter.h>
#include <vtkXMLUtilities.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <sstream>
#include <system_error>

#include "coppice/core/error.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice::detail {
namespace {

std::string escaped(const std::string& text) {
  std::ostringstream stream;
  vtkXMLUtilities::EncodeString(text.c_str(), VTK_ENCODING_UTF_8, stream, VTK_ENCODING_UTF_8, /*special_entities=*/1);
  return stream.str();
}

/// VTK counts points, so that neighbouring pieces share a face.
std::array<int, 6> extentOf(const CellInterval& cells) {
  const auto first = cells.min.as<int>();
  const auto last = (cells.max + Cell{1, 1, 1}).as<int>();
  return {first.x, last.x, first.y, last.y, first.z, last.z};
}

/// `data` borrows the values.
template <class T>
void attach(const std::string& name, int components, std::span<const std::byte> values, vtkFieldData& data) {
  const vtkNew<vtkAOSDataArrayTemplate<T>> view;
  view->SetName(escaped(name).c_str());  // VTK's writer copies names into the XML as they are.
  view->SetNumberOfComponents(components);
  view->SetVoidArray(const_cast<std::byte*>(values.data()), values.size() / sizeof(T), /*save=*/1);
  data.AddArray(view);
}

const char* typeName(ElementType type) {
  return visitElementType(type, [](auto zero) { return vtkTypeTraits<decltype(zero)>::SizedName(); });
}

/// Makes the first array with this many components the one that ParaView's filters take by default.
std::string activeAttribute(const char* role, int components, const std::vector<CellArray>& arrays) {
  const auto found = std::ranges::find(arrays, components, &CellArray::components);
  return found == arrays.end() ? "" : fmt::format(" {}=\"{}\"", role, escaped(found->name));
}

std::string document(const char* type, const std::string& content) {
  return fmt::format("<?xml version=\"1.0\"?>\n<VTKFile type=\"{}\" version=\"1.0\">\n{}</VTKFile>\n", type, content);
}

/// Puts blanks before the `_` that starts the raw data. With libexpat 2.6 or later, the readers of VTK 9.1 and 9.2, as
/// in ParaView 5.11, parse one block of 4 KiB beyond that of the opening tag, and refuse the file if that is not XML.
template <class Writer>
class Padding final : public Writer {
 public:
  static Padding* New() { VTK_STANDARD_NEW_BODY(Padding); }  // NOLINT(readability-identifier-naming)

 private:
  int WriteHeader() override {
    if (Writer::WriteHeader() == 0) return 0;
    this->Stream->seekp(-1, std::ios::cur) << std::string(2 * std::size_t{4096}, ' ') << '_' << std::flush;
    this->AppendedDataPosition = this->Stream->tellp();
    if (this->Stream->fail()) this->SetErrorCode(vtkErrorCode::OutOfDiskSpaceError);
    return this->Stream->fail() ? 0 : 1;
  }
};

void run(vtkXMLWriter& writer, const std::filesystem::path& file) {
  writer.SetHeaderTypeToUInt64();
  writer.EncodeAppendedDataOff();
  writer.SetCompressorTypeToLZ4();
  writer.SetCompressionLevel(9);
  // VTK prints the errors that nothing observes.
  const vtkNew<vtkCallbackCommand> silence;
  writer.AddObserver(vtkCommand::ErrorEvent, silence);
  writer.GetExecutive()->AddObserver(vtkCommand::ErrorEvent, silence);

  errno = 0;
  if (writer.Write() == 0 || writer.GetErrorCode() != vtkErrorCode::NoError) {
    // VTK's own code calls any failed write a full disk.
    const std::error_code cause(errno != 0 ? errno : EIO, std::generic_category());
    throw Error(fmt::format("cannot write {}: {}", file.string(), cause.message()));
  }
}

}  // namespace

void writeVti(const std::filesystem::path& file, const Grid& grid, const CellInterval& cells,
              const std::vector<CellArray>& arrays, int level) {
  const vtkNew<vtkImageData> image;
  image->SetExtent(extentOf(cells).data());
  image->SetOrigin(grid.origin.x, grid.origin.y, grid.origin.z);
  const double spacing = std::ldexp(grid.spacing, -level);
  // In 2-D, all levels fill the same slab.
  image->SetSpacing(spacing, spacing, grid.cells.z == 1 ? grid.spacing : spacing);
  for (const CellArray& array : arrays) {
    visitElementType(array.type, [&](auto zero) {
      attach<decltype(zero)>(array.name, array.components, array.values, *image->GetCellData());
    });
  }

  const vtkNew<Padding<vtkXMLImageDataWriter>> writer;
  writer->SetInputData(image);
  writer->SetFileName(file.c_str());
  run(*writer, file);
}

void writeVtp(const std::filesystem::path& file, const TriangleMesh& mesh, std::span<const SurfaceArray> arrays) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Point& vertex : mesh.vertices) points->InsertNextPoint(vertex.x, vertex.y, vertex.z);
  const vtkNew<vtkCellArray> triangles;
  for (const auto& [a, b, c] : mesh.triangles) triangles->InsertNextCell(3, std::array<vtkIdType, 3>{a, b, c}.data());
  const vtkNew<vtkPolyData> surface;
  surface->SetPoints(points);
  surface->SetPolys(triangles);
  for (const SurfaceArray& array : arrays) {
    attach<double>(array.name, array.components, std::as_bytes(std::span(array.values)), *surface->GetPointData());
  }

  const vtkNew<Padding<vtkXMLPolyDataWriter>> writer;
  writer->SetInputData(surface);
  writer->WriteToOutputStringOn();
  run(*writer, file);
  writeWholeFile(file, writer->GetOutputString());
}

void writePvti(const std::filesystem::path& file, const Grid& grid, const std::vector<CellArray>& arrays,
               const std::vector<PieceEntry>& pieces) {
  std::string text = fmt::format(
      "  <PImageData WholeExtent=\"{0}\" GhostLevel=\"0\" Origin=\"{1} {2} {3}\" Spacing=\"{4} {4} {4}\">\n",
      fmt::join(extentOf(grid.interval()), " "), grid.origin.x, grid.origin.y, grid.origin.z, grid.spacing);
  text += "    <PCellData" + activeAttribute("Scalars", 1, arrays) + activeAttribute("Vectors", 3, arrays) + ">\n";
  for (const CellArray& array : arrays) {
    text += fmt::format("      <PDataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n", typeName(array.type),
                        escaped(array.name), array.components);
  }
  text += "    </PCellData>\n";
  for (const PieceEntry& piece : pieces) {
    text += fmt::format("    <Piece Extent=\"{}\" Source=\"{}\"/>\n", fmt::join(extentOf(piece.cells), " "),
                        escaped(piece.file));
  }
  writeWholeFile(file, document("PImageData", text + "  </PImageData>\n"));
}

void writeVtm(const std::filesystem::path& file, const std::vector<PieceEntry>& pieces) {
  std::string text = "  <vtkMultiBlockDataSet>\n";
  for (int level = 0; level <= std::ranges::max(pieces, {}, &PieceEntry::level).level; ++level) {
    // Not a <Piece>, which PyVista cannot open.
    text += fmt::format("    <Block index=\"{0}\" name=\"level {0}\">\n", level);
    int index = 0;
    for (const PieceEntry& piece : pieces) {
      if (piece.level != level) continue;
      text += fmt::format("      <DataSet index=\"{}\" file=\"{}\"/>\n", index++, escaped(piece.file));
    }
    text += "    </Block>\n";
  }
  writeWholeFile(file, document("vtkMultiBlockDataSet", text + "  </vtkMultiBlockDataSet>\n"));
}

void writePvd(const std::filesystem::path& file, const std::vector<TimeEntry>& steps) {
  std::string text = "  <Collection>\n";
  for (const TimeEntry& step : steps) {
    text += fmt::format("    <DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", step.time, escaped(step.file));
  }
  writeWholeFile(file, document("Collection", text + "  </Collection>\n"));
}

std::vector<TimeEntry> readPvd(const std::filesystem::path& file) {
  std::vector<TimeEntry> steps;
  if (!std::filesystem::is_regular_file(file)) return steps;
  const auto root = vtkSmartPointer<vtkXMLDataElement>::Take(vtkXMLUtilities::ReadElementFromFile(file.c_str()));
  vtkXMLDataElement* const list = root ? root->FindNestedElementWithName("Collection") : nullptr;
  for (int i = 0; list != nullptr && i < list->GetNumberOfNestedElements(); ++i) {
    const char* const name = list->GetNestedElement(i)->GetAttribute("file");
    double time = 0;
    if (name != nullptr && list->GetNestedElement(i)->GetScalarAttribute("timestep", time) != 0)
      steps.push_back({time, name});
  }
  return steps;
}

}  // namespace coppice::detail
