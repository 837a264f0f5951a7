#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "coppice/core/grid.hpp"
#include "coppice/field/cell_data.hpp"
#include "coppice/io/surface_file.hpp"

// VTK's XML formats for cell data on a grid, and for surfaces. Each function throws `Error` with the file and the
// cause.
namespace coppice::detail {

struct CellArray {
  std::string name;
  int components = 1;
  ElementType type = ElementType::float32;
  std::vector<std::byte> values;  ///< In the order of `CellData::read`.
};

struct PieceEntry {
  CellInterval cells;
  std::string file;  ///< Relative to the file that lists it.
  int level = 0;
};

struct TimeEntry {
  double time = 0;
  std::string file;  ///< Relative to the file that lists it.
};

/// Writes a box of a level's cells as a compressed `.vti`, in place. `grid` is that of level 0.
void writeVti(const std::filesystem::path& file, const Grid& grid, const CellInterval& cells,
              const std::vector<CellArray>& arrays, int level = 0);

/// Writes the `.vtm` that lists pieces by level, whole or not at all.
void writeVtm(const std::filesystem::path& file, const std::vector<PieceEntry>& pieces);

/// Writes the `.pvti` that joins pieces, whole or not at all. The arrays need no values.
void writePvti(const std::filesystem::path& file, const Grid& grid, const std::vector<CellArray>& arrays,
               const std::vector<PieceEntry>& pieces);

/// Writes a compressed `.vtp`, whole or not at all.
void writeVtp(const std::filesystem::path& file, const TriangleMesh& mesh, std::span<const SurfaceArray> arrays);

/// Writes the `.pvd` that lists a time series, whole or not at all.
void writePvd(const std::filesystem::path& file, const std::vector<TimeEntry>& steps);

/// Nothing if the file is missing or damaged.
std::vector<TimeEntry> readPvd(const std::filesystem::path& file);

}  // namespace coppice::detail
