#include "coppice/lbm/faces/inlet_gains.hpp"

#include <utility>

namespace coppice::lbm::detail {

InletGains::InletGains(const FlowProblem& problem, int face, const CellInterval& cells)
    : problem_(&problem), axis_(face / 2) {
  const Face& given = problem.faces[face];
  if (given.type == FaceType::velocity && !given.velocity.variesInSpace()) labels_.emplace(problem, cells.grown(1));
}

double InletGains::operator()(const Cell& cell, const std::array<double, directionCount>& weights) const {
  if (!labels_) return 1;
  double all = 0;
  double lost = 0;
  for (int direction = 0; direction < directionCount; ++direction) {
    Cell step = directionAt(direction).as<std::int64_t>();
    if (std::exchange(step[axis_], 0) != 1) continue;
    all += weights[direction];
    if (step != Cell{} && holdsStill(cell + step)) lost += weights[direction];
  }
  return all / (all - lost);
}

bool InletGains::holdsStill(const Cell& cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (problem_->periodic[axis] || (cell[axis] >= 0 && cell[axis] < problem_->grid.cells[axis])) continue;
    const Face& face = problem_->faces[2 * axis + (cell[axis] < 0 ? 0 : 1)];
    if (face.type == FaceType::wall && face.velocity.isZero()) return true;
  }
  const int label = labels_.value()(cell);
  return label != 0 && problem_->bodies[label - 1].velocity.isZero() && !problem_->bodies[label - 1].wallModel;
}

}  // namespace coppice::lbm::detail
