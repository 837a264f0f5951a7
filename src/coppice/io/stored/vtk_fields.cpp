#include <vtkXMLDataElement.h>
#include <vtkXMLUtilities.h>
#include <algorithm>
#include <cmath>
#include "coppice/core/detail/lower_case.hpp"
#include "coppice/io/stored/stored_field.hpp"
#include "coppice/io/volume/vti_file.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

void collectPieceFiles(vtkXMLDataElement& element, const fs::path& folder, std::vector<fs::path>& files) {
  for (const char* attribute : {"Source", "file"}) {
    if (const char* const name = element.GetAttribute(attribute)) files.push_back(folder / name);
  }
  for (int i = 0; i < element.GetNumberOfNestedElements(); ++i)
    collectPieceFiles(*element.GetNestedElement(i), folder, files);
}

std::vector<fs::path> pieceFilesOf(const fs::path& file) {
  if (extensionOf(file) == ".vti") return {file};
  InputFile index(file);
  // VTK would print its own complaint.
  if (index.start(index.size()).find("</VTKFile>") == std::string::npos)
    index.refuse("the file is truncated, or not one of VTK's");
  const auto root = vtkSmartPointer<vtkXMLDataElement>::Take(vtkXMLUtilities::ReadElementFromFile(file.c_str()));
  std::vector<fs::path> files;
  if (root) collectPieceFiles(*root, file.parent_path(), files);
  if (files.empty()) index.refuse("the file is damaged, or lists no pieces");
  return files;
}

FieldPiece pieceOf(const VtiArray& array) {
  using Kind = SampleType::Kind;
  vtkSmartPointer<vtkDataArray> values = array.values;
  if (values->GetDataType() == VTK_BIT) {
    values = vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(VTK_FLOAT));
    values->DeepCopy(array.values);
  }
  const bool isReal = values->GetDataType() == VTK_FLOAT || values->GetDataType() == VTK_DOUBLE;
  const Kind kind = isReal ? Kind::real : (values->GetDataTypeMin() < 0 ? Kind::signedInteger : Kind::unsignedInteger);
  return packedPiece(0, array.cells, values->GetNumberOfComponents(),
                     {static_cast<const std::byte*>(values->GetVoidPointer(0)), [values](const std::byte*) {}},
                     {kind, values->GetDataTypeSize()});
}

std::vector<bool> solidCellsOf(VtiFile& file, const FieldPiece& piece, int components, bool withBodies) {
  const auto has = [&](const char* name) { return std::ranges::count(file.names(), name) > 0; };
  if (!has("solid") && !withBodies) return {};
  std::vector<bool> solid;
  piece.cells.forEach([&](const Cell& cell) { solid.push_back(piece.isZeroAt(cell, components)); });
  for (const char* name : has("solid") ? std::vector{"solid"} : std::vector{"velocity", "pressure"}) {
    if (!has(name) || std::ranges::count(solid, true) == 0) continue;
    const VtiArray array = file.read(name);
    if (array.cells != piece.cells) return {};
    const FieldPiece other = pieceOf(array);
    const bool isMask = has("solid");
    piece.cells.forEach([&](const Cell& cell) {
      if (other.isZeroAt(cell, array.values->GetNumberOfComponents()) == isMask)
        solid[piece.cells.indexOf(cell)] = false;
    });
  }
  return solid;
}

}  // namespace

std::vector<std::string> vtkFieldNames(const fs::path& file) {
  InputFile first(pieceFilesOf(file).front());
  return VtiFile(first).names();
}

StoredField readVtkField(const fs::path& file, const std::string& name, bool withBodies) {
  StoredField field{.files = {file}};
  for (const fs::path& path : pieceFilesOf(file)) {
    InputFile input(path);
    VtiFile image(input);
    const VtiArray array = image.read(name);
    if (!(std::min(array.spacing.x, array.spacing.y) > 0) || (array.cells.size().z > 1 && !(array.spacing.z > 0)))
      input.refuse("its spacing must be positive");
    // A list starts with its coarsest level.
    if (field.pieces.empty())
      field = {array.origin, array.spacing, array.cells, array.values->GetNumberOfComponents(), {}, field.files};
    FieldPiece& piece = field.pieces.emplace_back(pieceOf(array));
    piece.level = static_cast<int>(std::lround(std::log2(field.spacing.x / array.spacing.x)));
    if (array.origin != field.origin || piece.level < 0 || piece.level > 30 ||
        array.values->GetNumberOfComponents() != field.components)
      input.refuse("the pieces lie on no common grid, as those of a refined run with a stride do");
    piece.isSolid = solidCellsOf(image, piece, field.components, withBodies);
    const int alongZ = array.spacing.z == field.spacing.z ? 0 : piece.level;
    const auto coarse = [&](const Cell& cell) {
      return Cell{cell.x >> piece.level, cell.y >> piece.level, cell.z >> alongZ};
    };
    field.cells = {componentMin(field.cells.min, coarse(piece.cells.min)),
                   componentMax(field.cells.max, coarse(piece.cells.max))};
    field.files.push_back(path);
  }
  return field;
}

}  // namespace coppice::detail
