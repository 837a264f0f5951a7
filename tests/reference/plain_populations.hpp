#pragma once

#include <vector>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::reference {

/// BGK, TRT and MRT as a textbook writes them: whole populations in two arrays, on one thread, with halfway
/// bounce-back. Its problem is in lattice units with the origin at 0, and has no outflow, ramp, opening or heat.
class PlainPopulations {
 public:
  /// `start` has each cell's populations less their weights, as the library's state lists them.
  PlainPopulations(lbm::FlowProblem problem, const std::vector<double>& start);

  void step();
  /// In the form of `start`.
  std::vector<double> state() const;
  /// What the last step passed to each body.
  const std::vector<Point>& forces() const { return forces_; }

 private:
  using Cells = std::vector<std::vector<double>>;

  std::vector<double> collide(const std::vector<double>& f) const;
  /// The population that reaches a fluid cell in direction q. `wallGain` gathers the mass that moving walls give.
  double arriving(const Cells& sent, const Cell& cell, int q, double& wallGain);
  int numberOf(const Cell& direction) const;
  Cell inside(Cell cell) const;
  /// The body that a link ends in, or whose voxel it touches, counted from 1. It is 0 if there is none.
  int bodyBetween(const Cell& cell, const Cell& other) const;
  Point onFace(const Cell& cell, int face) const;
  /// Of the weights of a cell's links through a uniform face, the share that does not end on a wall at rest.
  double openShare(const Cell& cell, int face) const;

  lbm::FlowProblem problem_;
  std::vector<Cell> directions_;
  std::vector<double> weights_;
  std::vector<std::uint16_t> body_;
  Cells cells_;
  std::vector<Point> forces_;
  double time_ = 0.5;
};

}  // namespace coppice::reference
