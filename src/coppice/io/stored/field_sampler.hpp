#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>
#include "coppice/io/stored/stored_field.hpp"

namespace coppice::detail {

/// A stored field at any point: trilinear on the finest level there, and so exact for a linear field and at the centres
/// of its cells. Solid cells, and those beyond its edge, take their values from the fluid beside them. Any number of
/// threads may use it at once.
class FieldSampler {
 public:
  struct Options {
    std::array<bool, 3> periodic{};
    /// Into solids and beyond the edge, linearly. Otherwise no value lies outside the range of the stored ones.
    bool extrapolates = false;
  };

  FieldSampler(StoredField field, const Options& options);
  FieldSampler(const FieldSampler&) = delete;
  FieldSampler& operator=(const FieldSampler&) = delete;

  int components() const { return field_.components; }
  double operator()(const Point& position, int component) const;

 private:
  using Sample = std::optional<double>;

  /// A level's pieces, by the cubes of cells that they touch.
  struct Level {
    CellInterval cells;
    CellInterval bins;
    std::unordered_map<std::int64_t, std::vector<const FieldPiece*>> pieces;
  };

  const FieldPiece* pieceAt(int level, const Cell& cell) const;
  /// Places are in cells of level 0.
  Cell cellAt(int level, const Point& place) const;
  Sample interpolated(int level, const Point& place, int component) const;
  /// As it is stored, or from a finer or a coarser level. None in a solid.
  Sample fluidValue(int level, Cell cell, int component) const;
  /// Never from a coarser level.
  Sample storedValue(int level, const Cell& cell, int component) const;
  Sample meanOfChildren(int level, const Cell& cell, int component) const;
  Sample continuedValue(int level, const Cell& cell, int component) const;

  StoredField field_;
  Options options_;
  std::vector<Level> levels_;
  double deepValue_;  ///< For points deep in a solid: the mean of the fluid, or zero for a vector.
};

}  // namespace coppice::detail
