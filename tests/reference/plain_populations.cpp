#include "reference/plain_populations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace coppice::reference {

using lbm::FaceType;

PlainPopulations::PlainPopulations(lbm::FlowProblem problem, const std::vector<double>& start)
    : problem_(std::move(problem)), body_(product(problem_.grid.cells)), cells_(body_.size()) {
  const std::array<std::array<double, 4>, 3> byLength{
      {{8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216}, {1.0 / 3, 1.0 / 18, 1.0 / 36, 0}, {4.0 / 9, 1.0 / 9, 1.0 / 36, 0}}};
  CellInterval{{-1, -1, -1}, {1, 1, 1}}.forEach([&](const Cell& c) {
    const double weight = byLength[static_cast<int>(problem_.lattice)][dot(c, c)];
    if (weight == 0 || (problem_.lattice == lbm::Lattice::d2q9 && c.z != 0)) return;
    directions_.push_back(c);
    weights_.push_back(weight);
  });
  for (std::size_t body = 0; body < problem_.bodies.size(); ++body) {
    problem_.bodies[body].shape->voxelize(problem_.grid, problem_.grid.interval(), body + 1, body_);
  }
  auto next = start.begin();
  for (std::vector<double>& f : cells_) {
    for (const double weight : weights_) f.push_back(weight + *next++);
  }
}

std::vector<double> PlainPopulations::state() const {
  std::vector<double> values;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    for (std::size_t q = 0; q < weights_.size(); ++q)
      values.push_back(body_[cell] != 0 ? 0 : cells_[cell][q] - weights_[q]);
  }
  return values;
}

std::vector<double> PlainPopulations::collide(const std::vector<double>& f) const {
  const std::size_t count = f.size();
  const int dimensions = count == 9 ? 2 : 3;
  const Point g = problem_.acceleration;
  const double density = std::reduce(f.begin(), f.end());
  Point u = g / 2.0;
  for (std::size_t q = 0; q < count; ++q) u += directions_[q].as<double>() * f[q];

  // With half the force term counted in, each part of the departure from equilibrium simply decays at its own rate.
  std::vector<double> force(count);
  std::vector<double> departure(count);
  std::array<Point, 3> stress;
  for (std::size_t q = 0; q < count; ++q) {
    const Point c = directions_[q].as<double>();
    force[q] = weights_[q] * (3 * dot(c - u, g) + 9 * dot(c, u) * dot(c, g));
    departure[q] =
        f[q] - weights_[q] * (density + 3 * dot(c, u) + 4.5 * dot(c, u) * dot(c, u) - 1.5 * dot(u, u)) + force[q] / 2;
    for (int a = 0; a < 3; ++a) stress[a] += c * (c[a] * departure[q]);
  }
  const double mean = (stress[0].x + stress[1].y + stress[2].z) / dimensions;
  for (int a = 0; a < dimensions; ++a) stress[a][a] -= mean;

  const double tau = problem_.relaxationTime();
  const double size =
      std::sqrt(2 * (dot(stress[0], stress[0]) + dot(stress[1], stress[1]) + dot(stress[2], stress[2])));
  const double shear = 2 / (tau + std::sqrt(tau * tau + 18 * std::pow(problem_.smagorinskyConstant, 2) * size));
  const bool mrt = problem_.collision == lbm::CollisionModel::mrt;
  const bool trt = problem_.collision == lbm::CollisionModel::trt;
  const double oddRate = mrt ? 1.2 : (trt ? 1 / (problem_.magicNumber / (tau - 0.5) + 0.5) : shear);

  std::vector<double> after(count);
  for (std::size_t q = 0; q < count; ++q) {
    const Point c = directions_[q].as<double>();
    const double odd = (departure[q] - departure[count - 1 - q]) / 2;
    const double shearPart = 4.5 * weights_[q] * dot(c, Point{dot(stress[0], c), dot(stress[1], c), dot(stress[2], c)});
    const double bulkPart = 4.5 * weights_[q] * mean * (dot(c, c) - dimensions / 3.0);
    const double rest = departure[q] - odd - shearPart - bulkPart;
    after[q] = f[q] + force[q] - oddRate * odd - shear * shearPart - (mrt ? 1.19 : shear) * bulkPart -
               (mrt ? 1.4 : shear) * rest;
  }
  return after;
}

int PlainPopulations::numberOf(const Cell& direction) const {
  return static_cast<int>(std::ranges::find(directions_, direction) - directions_.begin());
}

Cell PlainPopulations::inside(Cell cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count = problem_.grid.cells[axis];
    cell[axis] =
        problem_.periodic[axis] ? (cell[axis] + count) % count : std::clamp<std::int64_t>(cell[axis], 0, count - 1);
  }
  return cell;
}

int PlainPopulations::bodyBetween(const Cell& cell, const Cell& other) const {
  const auto bodyAt = [&](const Cell& at) { return body_[problem_.grid.interval().indexOf(inside(at))]; };
  int found = bodyAt(other);
  if (found != 0 || problem_.walls == lbm::WallScheme::halfway) return found;
  CellInterval{componentMin(cell, other), componentMax(cell, other)}.forEach([&](const Cell& beside) {
    const int body = bodyAt(beside);
    if (body != 0 && problem_.bodies[body - 1].shape->isVoxels() && (found == 0 || body < found)) found = body;
  });
  return found;
}

Point PlainPopulations::onFace(const Cell& cell, int face) const {
  Point position = problem_.grid.center(inside(cell));
  position[face / 2] = face % 2 == 0 ? 0 : static_cast<double>(problem_.grid.cells[face / 2]);
  return position;
}

double PlainPopulations::openShare(const Cell& cell, int face) const {
  if (problem_.faces[face].velocity.variesInSpace()) return 1;
  double open = 0;
  for (int q = 0; q < std::ssize(directions_); ++q) {
    if (directions_[q][face / 2] != 1) continue;
    Cell beside = cell + directions_[q];
    beside[face / 2] = cell[face / 2];
    const int body = body_[problem_.grid.interval().indexOf(inside(beside))];
    bool isStill = body != 0 && problem_.bodies[body - 1].velocity.isZero();
    for (int axis = 0; axis < 3; ++axis) {
      if (problem_.periodic[axis] || beside[axis] == inside(beside)[axis]) continue;
      const lbm::Face& side = problem_.faces[2 * axis + (beside[axis] > 0 ? 1 : 0)];
      isStill |= side.type == FaceType::wall && side.velocity.isZero();
    }
    if (!isStill) open += 6 * weights_[q];
  }
  return open;
}

double PlainPopulations::arriving(const Cells& sent, const Cell& cell, int q, double& wallGain) {
  const CellInterval domain = problem_.grid.interval();
  const Cell from = cell - directions_[q];
  const Point c = directions_[q].as<double>();
  const double bounced = sent[domain.indexOf(cell)][numberOf(-directions_[q])];
  if (const int body = bodyBetween(cell, from); body != 0) {
    forces_[body - 1] += c * (-2 * (bounced - weights_[q]));
    return bounced;
  }

  std::vector<int> faces;
  for (int axis = 0; axis < 3; ++axis) {
    if (!problem_.periodic[axis] && from[axis] != inside(from)[axis])
      faces.push_back(2 * axis + (from[axis] > 0 ? 1 : 0));
  }
  std::ranges::stable_sort(faces, {}, [&](int face) {
    const lbm::Face& given = problem_.faces[face];
    return given.type == FaceType::wall && given.velocity.isZero() ? -1 : static_cast<int>(given.type);
  });
  const std::vector<double>& image = sent[domain.indexOf(inside(from))];
  Cell direction = directions_[q];
  for (const int face : faces) {
    const lbm::Face& given = problem_.faces[face];
    if (given.type == FaceType::slip) {
      direction[face / 2] *= -1;
    } else if (given.type == FaceType::pressure) {
      const double density = 1 + 3 * given.pressure(onFace(from, face), time_);
      if (problem_.collision == lbm::CollisionModel::trt) {
        double through = 0;
        for (std::size_t k = 0; k < image.size(); ++k)
          through += static_cast<double>(directions_[k][face / 2]) * image[k];
        direction = directions_[q];
        for (const int crossed : faces) direction[crossed / 2] *= -1;
        return 2 * weights_[q] * (density + 3 * through * through) - image[numberOf(direction)];
      }
      return image[numberOf(direction)] + 2 * weights_[q] * (density - std::reduce(image.begin(), image.end()));
    } else {
      Point u = (given.velocity(onFace(cell, face), time_) + given.velocity(onFace(from, face), time_)) / 2.0;
      if (given.type == FaceType::wall) u[face / 2] = 0;
      u[face / 2] /= openShare(cell, face);
      if (given.type == FaceType::wall) wallGain += 6 * weights_[q] * dot(c, u);
      return bounced + 6 * weights_[q] * dot(c, u);
    }
  }
  return image[numberOf(direction)];
}

void PlainPopulations::step() {
  Cells sent;
  for (const std::vector<double>& f : cells_) sent.push_back(collide(f));
  forces_.assign(problem_.bodies.size(), {});
  const CellInterval domain = problem_.grid.interval();
  domain.forEach([&](const Cell& cell) {
    if (body_[domain.indexOf(cell)] != 0) return;
    std::vector<double>& f = cells_[domain.indexOf(cell)];
    double wallGain = 0;
    for (int q = 0; q < std::ssize(f); ++q) f[q] = arriving(sent, cell, q, wallGain);
    f[f.size() / 2] -= wallGain;
  });
  time_ += 1;
}

}  // namespace coppice::reference
