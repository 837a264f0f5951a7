#pragma once

#include <cstddef>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

struct CellOfLevel {
  Cell cell;
  int level = 0;
};

/// Brings the values of scattered cells to all ranks, bit for bit.
class CellGather {
 public:
  /// `cells` lie in the domain, may repeat, and are the same on all ranks.
  CellGather(Forest forest, std::vector<CellOfLevel> cells);

  const Forest& forest() const { return forest_; }
  /// The components of each cell in turn. Collective.
  std::vector<double> operator()(const CellData& data) const;

 private:
  /// Nearby cells of one local block, read at once, as each read from a GPU has a fixed cost.
  struct Patch {
    int block = 0;
    CellInterval interval;
    std::vector<std::size_t> members;  ///< Indices into `cells_`.
  };

  Forest forest_;
  std::vector<CellOfLevel> cells_;
  std::vector<Patch> patches_;
  std::vector<std::size_t> absent_;  ///< Those in blocks that the forest leaves out.
};

}  // namespace coppice::detail
