#include "coppice/lbm/synthetic_eddies.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/core/detail/mix_bits.hpp"
#include "coppice/geometry/detail/transform.hpp"

namespace coppice::lbm {
namespace {

// The integrals of the squares of the cubic B-spline and of its slope.
constexpr double splineEnergy = 151.0 / 315;
constexpr double slopeEnergy = 2.0 / 3;

/// Of the four nodes around a place.
struct Spline {
  explicit Spline(double place) : first(static_cast<std::int64_t>(std::floor(place)) - 1) {
    const double t = place - std::floor(place);
    const double s = 1 - t;
    weights = {s * s * s / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - s * s * (1 - s / 2), t * t * t / 6};
    slopes = {-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2};
  }

  std::int64_t first;
  std::array<double, 4> weights{};
  std::array<double, 4> slopes{};
};

/// Three independent signs.
Point signsOf(std::uint64_t bits) {
  const auto sign = [bits](unsigned place) { return static_cast<double>((bits >> place & 1U) * 2) - 1; };
  return {sign(63), sign(62), sign(61)};
}

struct Potential {
  Point value;
  std::array<Point, 3> slopes;  ///< Along the lattice's axes.
};

Potential potentialAt(const Point& place, std::uint64_t seed) {
  using coppice::detail::mixBits;
  const Spline x(place.x);
  const Spline y(place.y);
  const Spline z(place.z);
  Potential sum{};
  for (int k = 0; k < 4; ++k) {
    const std::uint64_t plane = mixBits(mixBits(seed + 1) + z.first + k);
    for (int j = 0; j < 4; ++j) {
      const std::uint64_t row = mixBits(plane + y.first + j);
      Point value;
      Point slope;
      for (int i = 0; i < 4; ++i) {
        const Point node = signsOf(mixBits(row + x.first + i));
        value += node * x.weights[i];
        slope += node * x.slopes[i];
      }
      sum.value += value * (y.weights[j] * z.weights[k]);
      sum.slopes[0] += slope * (y.weights[j] * z.weights[k]);
      sum.slopes[1] += value * (y.slopes[j] * z.weights[k]);
      sum.slopes[2] += value * (y.weights[j] * z.slopes[k]);
    }
  }
  return sum;
}

}  // namespace

SyntheticEddies::SyntheticEddies(const Options& options)
    : options_(options), axes_(coppice::detail::Transform({.rotationDegrees = {23, 37, 41}}).axes()) {}

Point SyntheticEddies::operator()(const Point& position, double time) const {
  const double spacing = options_.length * 2 * splineEnergy;
  Point place = position - options_.face.min;
  place[options_.axis] -= options_.speed * time;
  Potential potential =
      potentialAt(Point{dot(axes_[0], place), dot(axes_[1], place), dot(axes_[2], place)} / spacing, options_.seed);
  if (options_.dimensions == 2) {
    for (Point* const vector : {&potential.value, potential.slopes.data(), &potential.slopes[1], &potential.slopes[2]})
      *vector = {0, 0, vector->z * std::numbers::sqrt2};
  }
  Point curl;
  for (int axis = 0; axis < 3; ++axis) curl += cross(axes_.at(axis), potential.slopes.at(axis));

  // The potential fades to zero at the rim, over one spacing.
  double fade = 1;
  Point fadeSlope;
  for (int axis = 0; axis < options_.dimensions; ++axis) {
    if (axis == options_.axis) continue;
    const double below = position[axis] - options_.face.min[axis];
    const double above = options_.face.max[axis] - position[axis];
    for (const auto& [distance, inwards] : {std::pair{below, 1}, std::pair{above, -1}}) {
      const double left = 1 - std::clamp(distance / spacing, 0.0, 1.0);
      fadeSlope = fadeSlope * (1 - left * left);
      fadeSlope[axis] += fade * 2 * left * inwards;
      fade *= 1 - left * left;
    }
  }
  return (curl * fade + cross(fadeSlope, potential.value)) / (splineEnergy * std::sqrt(2 * slopeEnergy));
}

}  // namespace coppice::lbm
