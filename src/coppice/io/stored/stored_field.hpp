#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>
#include "coppice/core/grid.hpp"
#include "coppice/io/files/sample_type.hpp"

// Fields that files hold, in physical units. Nothing here is collective, and every fault is an InputError.
namespace coppice::detail {

/// A box of cells on one level.
struct FieldPiece {
  int level = 0;
  CellInterval cells;
  std::shared_ptr<const std::byte> data;
  SampleType type;
  Cell strides;  ///< In samples, as is that of the components.
  std::int64_t componentStride = 1;
  std::vector<bool> isSolid{};  ///< By `cells.indexOf`. Empty if none is.

  double at(const Cell& cell, int component) const;
  bool isZeroAt(const Cell& cell, int components) const;
};

/// With x running fastest, after the components.
FieldPiece packedPiece(int level, const CellInterval& cells, int components, std::shared_ptr<const std::byte> data,
                       const SampleType& type);

/// Values at the centres of cells. Each level halves the cells, but for a single layer along z.
struct StoredField {
  Point origin;  ///< The lowest corner of cell (0, 0, 0).
  Point spacing{1, 1, 1};
  CellInterval cells;  ///< Of level 0.
  int components = 1;
  std::vector<FieldPiece> pieces{};
  std::vector<std::filesystem::path> files{};

  BoundingBox bounds() const;
  /// Stretches it over a box.
  void span(const BoundingBox& box);
};

/// A `.npy` array by z, y, x and component, which is mapped and not read. A scalar needs no axis of components, and a
/// plane none along z. With any other number of axes, it has no cells.
StoredField mapNpyField(const std::filesystem::path& file, bool isVector);
std::vector<std::int64_t> npyShape(const std::filesystem::path& file);

/// The arrays of a `.vti` file, or of the pieces that a `.pvti` or `.vtm` file lists.
std::vector<std::string> vtkFieldNames(const std::filesystem::path& file);
/// Cells are solid where the array "solid" says so and the field is zero. In a flow `withBodies` but without that
/// array, they are where its velocity and its pressure are zero too.
StoredField readVtkField(const std::filesystem::path& file, const std::string& name, bool withBodies);

/// A checkpoint's fields, and those that follow from a flow's state.
std::vector<std::string> checkpointFieldNames(const std::filesystem::path& file);
StoredField readCheckpointField(const std::filesystem::path& file, const std::string& name);

}  // namespace coppice::detail
