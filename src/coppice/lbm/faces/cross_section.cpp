#include "coppice/lbm/faces/cross_section.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {

/// What bounds the fluid in a plane before an opening.
class SectionPlane {
 public:
  SectionPlane(const FlowProblem& problem, const Opening& opening)
      : problem_(problem), disk_(problem, opening), center_(disk_.center()) {
    const double reach = 1.25 * opening.radius + 4 * problem.grid.spacing;
    for (const Body& body : problem.bodies) {
      const BoundingBox box = body.shape->bounds();
      const Point gap = center_ - componentMin(componentMax(center_, box.min), box.max);
      if (!(dot(gap, gap) > reach * reach)) shapes_.push_back(body.shape.get());
    }
  }

  const Disk& disk() const { return disk_; }
  /// In cells along the normal.
  void setDepth(double depth) { center_ = disk_.center() + disk_.normal() * (depth * problem_.grid.spacing); }
  void forgetBounds() {
    shapes_.clear();
    hasFaces_ = false;
  }
  Point pointAt(const Point& offset) const { return center_ + offset * problem_.grid.spacing; }

  bool isWet(const Point& point) const {
    return disk_.covers(point) && !faceBefore(point) && std::ranges::none_of(shapes_, [&](const Shape* shape) {
             return isInside(*shape, point, problem_.grid.spacing);
           });
  }

  /// Whether a point lies beyond a face that exerts no friction.
  bool isBeyondFreeFace(const Point& point) const {
    const std::optional<int> face = faceBefore(point);
    return face && (problem_.periodic[*face / 2] || problem_.faces[*face].type == FaceType::slip);
  }

  /// The share of the way from a wet point at which the first wall stands, if there is one.
  std::optional<double> wallBetween(const Point& from, const Point& to, bool endsWet) const {
    std::optional<double> nearest;
    for (const Shape* shape : shapes_) {
      if (const auto hit = shape->firstHit(from, to)) nearest = std::min(nearest.value_or(1), hit->fraction);
    }
    if (nearest || endsWet) return nearest;
    double share = 0.5;
    for (int halving = 2; halving < 10; ++halving)
      share += std::ldexp(isWet(from + (to - from) * share) ? 1 : -1, -halving);
    return share;
  }

 private:
  std::optional<int> faceBefore(const Point& point) const {
    const BoundingBox box = problem_.grid.bounds();
    for (int axis = 0; axis < 3 && hasFaces_; ++axis) {
      if (point[axis] < box.min[axis]) return 2 * axis;
      if (point[axis] > box.max[axis]) return 2 * axis + 1;
    }
    return std::nullopt;
  }

  const FlowProblem& problem_;
  Disk disk_;
  Point center_;
  std::vector<const Shape*> shapes_;
  bool hasFaces_ = true;
};

namespace {

std::array<Point, 2> axesAcross(const FlowProblem& problem, const Point& normal) {
  // The first is normal to an axis of the grid: to the thin one in 2-D, and else to that which lies nearest the plane.
  const Point thin = Point{1, 1, 1} - withinPlane(problem, {1, 1, 1});
  int chosen = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (std::abs(normal[axis]) - thin[axis] < std::abs(normal[chosen]) - thin[chosen]) chosen = axis;
  }
  Point along;
  along[chosen] = 1;
  const Point first = unitVector(cross(along, normal));
  return {first, cross(normal, first)};
}

double scalarProduct(const CrossSection::Values& a, const CrossSection::Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Gauss's elimination, for a positive definite matrix.
template <std::size_t N>
std::array<double, N> solveSmall(std::array<std::array<double, N>, N> matrix, std::array<double, N> right) {
  for (std::size_t pivot = 0; pivot < N; ++pivot) {
    for (std::size_t row = 0; row < N; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < N; ++column) matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = 0; row < N; ++row) right[row] /= matrix[row][row];
  return right;
}

}  // namespace

CrossSection::CrossSection(const FlowProblem& problem, const Opening& opening) : isFlat_(isFlat(problem)) {
  SectionPlane plane(problem, opening);
  axes_ = axesAcross(problem, plane.disk().normal());
  const double radius = opening.radius / problem.grid.spacing;
  reach_[0] = static_cast<int>(isFlat_ ? std::clamp(4 * radius, 128.0, 1024.0) : std::clamp(2 * radius, 40.0, 64.0));
  reach_[1] = isFlat_ ? 0 : reach_[0];
  spacing_ = radius / (reach_[0] + 0.5);
  findNodes(plane, radius);
  linkNodes(plane);
}

Point CrossSection::offsetOf(int i, int j) const { return (axes_[0] * (1.0 * i) + axes_[1] * (1.0 * j)) * spacing_; }

void CrossSection::findNodes(SectionPlane& plane, double radius) {
  const auto isWet = [&](int i, int j) { return plane.isWet(plane.pointAt(offsetOf(i, j))); };
  // A cap may lie between the disk and the fluid. With no fluid in reach, the whole disk stands in for the section.
  const int layers = static_cast<int>(capReach(radius)) + 2;
  for (int layer = 0; nodes_.empty() && layer <= layers; ++layer) {
    if (layer == layers) plane.forgetBounds();
    plane.setDepth(layer + 0.5);
    bool isPastCap = layer + 1 >= layers;
    for (int i = -reach_[0]; i <= reach_[0] && !isPastCap; ++i) isPastCap = isWet(i, 0) || (!isFlat_ && isWet(0, i));
    if (!isPastCap) continue;
    plane.setDepth(layer + 1);
    nodeOfPlace_.clear();
    for (int j = -reach_[1]; j <= reach_[1]; ++j) {
      for (int i = -reach_[0]; i <= reach_[0]; ++i) {
        nodeOfPlace_.push_back(isWet(i, j) ? static_cast<int>(nodes_.size()) : -1);
        if (nodeOfPlace_.back() >= 0) nodes_.push_back({{i, j}});
      }
    }
  }
}

/// The symmetric stencil of Gibou, Fedkiw, Cheng and Kang (2002), which is of second order at curved walls.
void CrossSection::linkNodes(const SectionPlane& plane) {
  const auto pointAt = [&](int i, int j) { return plane.pointAt(offsetOf(i, j)); };
  for (Node& node : nodes_) {
    const auto [i, j] = node.place;
    for (int side = 0; side < (isFlat_ ? 2 : 4); ++side) {
      const int step = side % 2 == 0 ? -1 : 1;
      const std::array next{side < 2 ? i + step : i, side < 2 ? j : j + step};
      const int neighbour = nodeAt(next[0], next[1]);
      if (plane.isBeyondFreeFace(pointAt(next[0], next[1]))) continue;
      const std::optional<double> wall = plane.wallBetween(pointAt(i, j), pointAt(next[0], next[1]), neighbour >= 0);
      node.diagonal += 1 / std::max(wall.value_or(1), 1e-3);
      if (!wall) node.neighbours[side] = neighbour;
    }
    node.diagonal += 1e-9;  // With no wall at all, the profile is then uniform.
  }
}

int CrossSection::nodeAt(int i, int j) const {
  if (std::abs(i) > reach_[0] || std::abs(j) > reach_[1]) return -1;
  return nodeOfPlace_[(j + reach_[1]) * (2 * reach_[0] + 1) + i + reach_[0]];
}

CrossSection::Values CrossSection::applyLaplacian(const Values& u) const {
  Values result(u.size());
  for (std::size_t i = 0; i < u.size(); ++i) {
    result[i] = nodes_[i].diagonal * u[i];
    for (const int neighbour : nodes_[i].neighbours) result[i] -= neighbour < 0 ? 0 : u[neighbour];
  }
  return result;
}

/// By conjugate gradients, with the diagonal as the preconditioner.
CrossSection::Values CrossSection::solvePoisson(const Values& source) const {
  Values u(source.size());
  Values residual = source;
  Values scaled(source.size());
  Values direction(source.size());
  double first = 0;
  double earlier = 1;
  for (int iteration = 0; iteration < 40 * reach_[0]; ++iteration) {
    for (std::size_t i = 0; i < u.size(); ++i) scaled[i] = residual[i] / nodes_[i].diagonal;
    const double square = scalarProduct(residual, scaled);
    if (iteration == 0) first = square;
    if (square <= 1e-22 * first) break;
    for (std::size_t i = 0; i < u.size(); ++i) direction[i] = scaled[i] + square / earlier * direction[i];
    const Values image = applyLaplacian(direction);
    const double length = square / scalarProduct(direction, image);
    for (std::size_t i = 0; i < u.size(); ++i) {
      u[i] += length * spacing_ * spacing_ * direction[i];
      residual[i] -= length * image[i];
    }
    earlier = square;
  }
  return u;
}

std::vector<int> CrossSection::nodesAround(double i, double j) const {
  const std::size_t enough = std::min<std::size_t>(isFlat_ ? 5 : 24, nodes_.size());
  std::vector<int> found;
  for (double radius = std::max(3.0, 0.75 / spacing_); found.size() < enough; radius *= 1.25) {
    found.clear();
    const auto from = [&](double middle, int reach) {
      return static_cast<int>(std::max(std::ceil(middle - radius), -1.0 * reach));
    };
    for (int row = from(j, reach_[1]); row <= std::min(j + radius, 1.0 * reach_[1]); ++row) {
      for (int column = from(i, reach_[0]); column <= std::min(i + radius, 1.0 * reach_[0]); ++column) {
        const int node = nodeAt(column, row);
        if (node >= 0 && std::hypot(column - i, row - j) <= radius) found.push_back(node);
      }
    }
  }
  return found;
}

std::vector<CrossSection::Sample> CrossSection::sample(std::span<const Values> fields, const Point& offset) const {
  constexpr std::size_t count = 6;
  const double i = dot(offset, axes_[0]) / spacing_;
  const double j = isFlat_ ? 0 : dot(offset, axes_[1]) / spacing_;
  std::array<std::array<double, count>, count> matrix{};
  std::vector<std::array<double, count>> sums(fields.size());
  for (const int node : nodesAround(i, j)) {
    const double x = nodes_[node].place[0] - i;
    const double y = nodes_[node].place[1] - j;
    const std::array<double, count> terms{1, x, y, x * x, x * y, y * y};
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t column = 0; column < count; ++column) matrix[row][column] += terms[row] * terms[column];
      for (std::size_t field = 0; field < fields.size(); ++field) sums[field][row] += terms[row] * fields[field][node];
    }
  }
  // Terms that the nodes do not determine come out as zero.
  for (std::size_t row = 0; row < count; ++row) matrix[row][row] += row == 0 ? 1e-12 : 1e-6;
  std::vector<Sample> samples;
  for (const auto& sum : sums) {
    const std::array<double, count> fit = solveSmall(matrix, sum);
    samples.push_back({fit[0], (axes_[0] * fit[1] + axes_[1] * fit[2]) / spacing_});
  }
  return samples;
}

}  // namespace coppice::lbm::detail
