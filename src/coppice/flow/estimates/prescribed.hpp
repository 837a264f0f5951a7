#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/core/formula.hpp"
#include "coppice/core/magnitude.hpp"

// The size of what a scenario prescribes, found by sampling its formulas.
namespace coppice::flow {

/// Of the finite samples. All zero if there are none.
struct Range {
  double least = 0;
  double most = 0;
  double mean = 0;

  double magnitude() const { return std::max(-least, most); }
  double middle() const { return (least + most) / 2; }
  double width() const { return most - least; }
  /// It has no mean.
  Range joined(const Range& other) const { return {std::min(least, other.least), std::max(most, other.most)}; }
};

template <class Value>
Dependence dependenceOf(const Formula<Value>& formula) {
  return {formula.variesInSpace(), formula.variesInTime()};
}

/// Both ends, and times between them that no periodic signal can fall in step with. They are in no order.
std::vector<double> sampleTimes(double from, double until, int count = 256);

/// The middles of equal parts of a box, which may be flat: few enough to be sampled at many times.
std::vector<Point> pointsIn(const BoundingBox& region, const detail::Domain& domain);

/// What is not finite counts as zero.
Point meanOver(std::span<const Point> points, const Formula<Point>& velocity, double time);

/// Over a box, which may be flat, and an interval of time. The number of samples is bounded, and all ranks take the
/// same ones.
Range sample(const Formula<double>& formula, const BoundingBox& region, const detail::Domain& domain, double from,
             double until);

Range sample(const Formula<double>& formula, std::span<const Point> points, double from, double until);

inline Range sampleAtStart(const Formula<double>& formula, const detail::Domain& domain) {
  return sample(formula, domain.grid.bounds(), domain, 0, 0);
}

/// Faces are numbered as in `FlowProblem`.
BoundingBox faceRegion(const detail::Domain& domain, int face);

/// Has `sample` take only the middle of a box. It refers to `formula`.
inline Formula<double> inMiddle(const Formula<double>& formula) {
  return {std::cref(formula), {.space = false, .time = formula.variesInTime()}};
}

Formula<double> speed(const Formula<Point>& velocity);
Formula<double> component(const Formula<Point>& velocity, int axis);

}  // namespace coppice::flow
