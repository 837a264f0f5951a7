#pragma once

#include <array>
#include <span>
#include <vector>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

class SectionPlane;

/// The part of an opening's disk that has fluid before it, on a square grid of nodes that is finer than the lattice.
/// Lengths are in cells. In 2-D it is one row of nodes. It is the same on every rank.
class CrossSection {
 public:
  using Values = std::vector<double>;  ///< One for each node.

  /// A value, and its gradient in the disk's plane.
  struct Sample {
    double value = 0;
    Point gradient;
  };

  CrossSection(const FlowProblem& problem, const Opening& opening);

  std::size_t nodes() const { return nodes_.size(); }
  double areaOfNode() const { return isFlat_ ? spacing_ : spacing_ * spacing_; }

  /// Solves −∇²u = source, with u = 0 on walls and on the disk's rim, and no gradient across slip and periodic faces.
  Values solvePoisson(const Values& source) const;

  /// Each of `fields`, from the quadratic that fits the nodes around an offset from the disk's centre. So it goes on
  /// smoothly beyond a wall.
  std::vector<Sample> sample(std::span<const Values> fields, const Point& offset) const;

 private:
  struct Node {
    std::array<int, 2> place{};
    std::array<int, 4> neighbours{-1, -1, -1, -1};
    double diagonal = 0;  ///< Of the Laplacian, times the spacing squared.
  };

  Point offsetOf(int i, int j) const;
  void findNodes(SectionPlane& plane, double radius);
  void linkNodes(const SectionPlane& plane);
  int nodeAt(int i, int j) const;
  Values applyLaplacian(const Values& u) const;
  std::vector<int> nodesAround(double i, double j) const;

  bool isFlat_;
  std::array<Point, 2> axes_;
  double spacing_ = 1;
  std::array<int, 2> reach_{};  ///< Places run from minus this to plus this.
  std::vector<int> nodeOfPlace_;
  std::vector<Node> nodes_;
};

}  // namespace coppice::lbm::detail
