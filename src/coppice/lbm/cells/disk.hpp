#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// Drops the part along a periodic axis of one cell, on which nothing can depend.
inline Point withinPlane(const FlowProblem& problem, Point vector) {
  for (int axis = 0; axis < 3; ++axis) {
    if (problem.periodic[axis] && problem.grid.cells[axis] == 1) vector[axis] = 0;
  }
  return vector;
}

/// Zero stays zero.
inline Point unitVector(const Point& vector) {
  return vector == Point{} ? vector : vector / std::sqrt(dot(vector, vector));
}

inline bool isFlat(const FlowProblem& problem) { return withinPlane(problem, {1, 1, 1}) != Point{1, 1, 1}; }

/// How far before a disk the cap of its vessel may lie. Both are in cells.
inline double capReach(double radius) { return std::max(2.0, radius / 4); }

/// The shape of an opening: a disk, or in 2-D a segment.
class Disk {
 public:
  Disk(const FlowProblem& problem, const Opening& opening)
      : problem_(&problem), opening_(&opening), normal_(unitVector(withinPlane(problem, opening.normal))) {}

  const Point& normal() const { return normal_; }
  double radius() const { return opening_->radius; }
  /// In 2-D, in the plane of the cells' centres.
  Point center() const {
    const Point first = problem_->grid.center({});
    return first + withinPlane(*problem_, opening_->center - first);
  }
  double area() const {
    return radius() * (isFlat(*problem_) ? 2 * problem_->grid.spacing : std::numbers::pi * radius());
  }
  /// Positive before the disk.
  double heightOf(const Point& point) const { return dot(point - opening_->center, normal_); }
  /// From the centre to the point's projection on the disk's plane.
  Point offsetOf(const Point& point) const {
    return withinPlane(*problem_, point - opening_->center) - normal_ * heightOf(point);
  }
  /// A disk just as wide as a channel must close it, whatever the rounding.
  bool covers(const Point& point) const {
    const Point offset = offsetOf(point);
    return dot(offset, offset) <= radius() * radius() * (1 + 1e-9);
  }

 private:
  const FlowProblem* problem_;
  const Opening* opening_;
  Point normal_;
};

}  // namespace coppice::lbm::detail
