#include "coppice/flow/case/wind.hpp"

#include <cmath>
#include "coppice/core/magnitude.hpp"

namespace coppice::flow {

Point directionOf(Point vector) {
  const double size = magnitude(vector);
  for (int axis = 0; axis < 3; ++axis) vector[axis] = std::abs(vector[axis]) > 1e-9 * size ? vector[axis] : 0;
  return vector / magnitude(vector);
}

Point Wind::liftDirection(int dimensions) const {
  if (up) return *up;
  Point last;
  last[dimensions - 1] = 1;
  const Point across = last - dot(last, direction) * direction;
  if (across != Point{}) return directionOf(across);
  return dimensions == 2 ? Point{-direction.y, 0, 0} : Point{0, 1, 0};
}

}  // namespace coppice::flow
