#include "coppice/flow/estimates/prescribed.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace coppice::flow {
namespace {

/// An even number of gaps along each axis, so that the middle, where profiles peak, is a sample.
Cell sampleGaps(const Point& size, const detail::Domain& domain, bool manyTimes) {
  const bool volume = domain.dimensions == 3 && product(size) > 0;
  const double most = volume ? 64 : (manyTimes && domain.dimensions == 3 ? 32 : 256);
  Cell gaps;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    gaps[axis] = std::llround(std::min(most, 2 * std::round(size[axis] / domain.grid.spacing)));
  }
  return gaps;
}

}  // namespace

std::vector<double> sampleTimes(double from, double until, int count) {
  if (!(until > from)) return {from};
  std::vector<double> times{from, until};
  for (int i = 1; i < count; ++i) times.push_back(from + (until - from) * std::fmod(i * std::numbers::phi, 1.0));
  return times;
}

std::vector<Point> pointsIn(const BoundingBox& region, const detail::Domain& domain) {
  const Point size = region.max - region.min;
  const bool isVolume = domain.dimensions == 3 && product(size) > 0;
  Cell counts{1, 1, 1};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (size[axis] > 0) counts[axis] = isVolume ? 15 : (domain.dimensions == 3 ? 21 : 63);
  }
  std::vector<Point> points;
  CellInterval::ofSize(counts).forEach([&](const Cell& part) {
    Point& position = points.emplace_back(region.min);
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] += size[axis] * (part.as<double>()[axis] + 0.5) / counts.as<double>()[axis];
    }
  });
  return points;
}

Point meanOver(std::span<const Point> points, const Formula<Point>& velocity, double time) {
  if (!velocity.variesInSpace()) points = points.first(1);
  Point sum;
  for (const Point& point : points) {
    if (const Point value = velocity(point, time); std::isfinite(magnitude(value))) sum = sum + value;
  }
  return sum / static_cast<double>(points.size());
}

Range sample(const Formula<double>& formula, std::span<const Point> points, double from, double until) {
  const std::vector<double> times = sampleTimes(from, formula.variesInTime() ? until : from);
  Range range;
  double count = 0;
  for (const Point& position : formula.variesInSpace() ? points : points.first(1)) {
    for (const double time : times) {
      const double value = formula(position, time);
      if (!std::isfinite(value)) continue;
      if (++count == 1) range = {value, value, value};
      range = {std::min(range.least, value), std::max(range.most, value), range.mean + (value - range.mean) / count};
    }
  }
  return range;
}

Range sample(const Formula<double>& formula, const BoundingBox& region, const detail::Domain& domain, double from,
             double until) {
  const Point size = region.max - region.min;
  const Cell gaps = formula.variesInSpace() ? sampleGaps(size, domain, formula.variesInTime() && until > from) : Cell{};
  std::vector<Point> points;
  CellInterval{{}, gaps}.forEach([&](const Cell& node) {
    Point& position = points.emplace_back(region.center());
    for (int axis = 0; axis < 3; ++axis) {
      if (gaps[axis] > 0) position[axis] = region.min[axis] + size[axis] * (node.as<double>()[axis] / gaps[axis]);
    }
  });
  return sample(formula, points, from, until);
}

BoundingBox faceRegion(const detail::Domain& domain, int face) {
  BoundingBox region = domain.grid.bounds();
  const int axis = face / 2;
  region.min[axis] = region.max[axis] = face % 2 == 0 ? region.min[axis] : region.max[axis];
  return region;
}

Formula<double> speed(const Formula<Point>& velocity) {
  const auto length = [velocity](const Point& position, double time) { return magnitude(velocity(position, time)); };
  return {length, dependenceOf(velocity)};
}

Formula<double> component(const Formula<Point>& velocity, int axis) {
  return {[velocity, axis](const Point& position, double time) { return velocity(position, time)[axis]; },
          dependenceOf(velocity)};
}

}  // namespace coppice::flow
