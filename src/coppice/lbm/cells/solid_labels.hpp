#pragma once

#include <cstdint>
#include <vector>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// For each cell of a box, 0 for fluid, or one more than the index of the body that holds it.
/// The box may reach one cell past the domain, where it wraps periodic axes and mirrors the others: a body that a
/// face cuts goes on behind it.
class SolidLabels {
 public:
  SolidLabels(const FlowProblem& problem, const CellInterval& cells);

  /// False if no body comes near. The box then takes no memory.
  bool hasSolid() const { return !labels_.empty(); }
  std::uint16_t operator()(const Cell& cell) const { return hasSolid() ? labels_[cells_.indexOf(cell)] : 0; }
  /// In the order of `CellInterval::indexOf`; empty without solids.
  const std::vector<std::uint16_t>& all() const { return labels_; }

 private:
  CellInterval cells_;
  std::vector<std::uint16_t> labels_;
};

/// For such a box, 1 for at least each cell with a link that a surface or an opening may cut. Empty if there is none.
std::vector<std::uint8_t> nearSurfaces(const FlowProblem& problem, const CellInterval& cells);

/// Whether a shape would hold a cell of this spacing whose centre is `point`.
bool isInside(const Shape& shape, const Point& point, double spacing);

/// The cells of the domain that a box reaches.
CellInterval cellsTouching(const Grid& grid, const BoundingBox& box);
/// The cells of the domain whose centres may lie in a body.
CellInterval cellsNear(const Grid& grid, const Body& body);

/// The cell of the domain that a cell at most one past it stands for.
Cell cellStoodFor(const FlowProblem& problem, Cell cell);

}  // namespace coppice::lbm::detail
