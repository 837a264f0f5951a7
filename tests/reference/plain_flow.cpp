#include "reference/plain_flow.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "coppice/core/direction.hpp"

namespace coppice::reference {
namespace {

using lbm::FaceType;

constexpr std::array<std::array<int, 2>, 6> secondOrderAxes{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

Cell stepOf(int direction) { return directionAt(direction).as<std::int64_t>(); }

double weightOf(int direction) {
  const Direction c = directionAt(direction);
  return (c.x == 0 ? 4 : 1) * (c.y == 0 ? 4 : 1) * (c.z == 0 ? 4 : 1) / 216.0;
}

double outwards(int face) { return face % 2 == 0 ? -1 : 1; }

}  // namespace

PlainFlow::PlainFlow(lbm::FlowProblem problem, const std::function<State(const Cell&)>& start)
    : problem_(std::move(problem)),
      padded_(problem_.grid.interval().grown(1)),
      body_(padded_.cellCount()),
      arrived_(padded_.cellCount()),
      sent_(padded_.cellCount()),
      outflowMean_(padded_.cellCount()) {
  const CellInterval domain = problem_.grid.interval();
  std::vector<std::uint16_t> labels(domain.cellCount());
  std::uint16_t label = 0;
  for (const lbm::Body& body : problem_.bodies) body.shape->voxelize(problem_.grid, domain, ++label, labels);
  padded_.forEach([&](const Cell& cell) { body_[indexOf(cell)] = labels[domain.indexOf(sourceOf(cell))]; });

  domain.forEach([&](const Cell& cell) {
    const State s = start(cell);
    Macroscopic m{1 + s[0], Point{s[1], s[2], s[3]} / (1 + s[0])};
    for (int k = 0; k < 6; ++k) {
      const auto [a, b] = secondOrderAxes[k];
      m.covariance[a][b] = (s[4 + k] + (a == b ? 1.0 / 3 : 0)) / m.density - m.velocity[a] * m.velocity[b];
      m.covariance[b][a] = m.covariance[a][b];
    }
    arrived_[indexOf(cell)] = populationsOf(m);
  });
}

State PlainFlow::state(const Cell& cell) const {
  State s{};
  if (body_[indexOf(cell)] != 0) return s;
  for (int i = 0; i < 27; ++i) {
    const double excess = arrived_[indexOf(cell)][i] - weightOf(i);
    const Point c = directionAt(i).as<double>();
    s[0] += excess;
    for (int a = 0; a < 3; ++a) s[1 + a] += excess * c[a];
    for (int k = 0; k < 6; ++k) s[4 + k] += excess * c[secondOrderAxes[k][0]] * c[secondOrderAxes[k][1]];
  }
  return s;
}

void PlainFlow::step() {
  expectedOutflowSpeed_ = expectedOutflowSpeed();
  const CellInterval domain = problem_.grid.interval();
  padded_.forEach([&](const Cell& cell) {
    if (body_[indexOf(cell)] != 0) return;
    const Macroscopic m = domain.contains(cell) ? macroscopicOf(arrived_[indexOf(cell)]) : ghostState(cell);
    sent_[indexOf(cell)] = collide(m, relaxationTimeAt(cell), problem_.smagorinskyConstant, problem_.acceleration);
  });
  loads_.assign(problem_.bodies.size(), {});
  domain.forEach([&](const Cell& cell) {
    if (body_[indexOf(cell)] == 0) stream(cell);
  });
  padded_.forEach([&](const Cell& cell) {
    if (!domain.contains(cell) && body_[indexOf(cell)] == 0) restoreMass(cell);
  });
  ++steps_;
}

void PlainFlow::stream(const Cell& cell) {
  const std::int64_t here = indexOf(cell);
  for (int i = 0; i < 27; ++i) {
    const std::int64_t from = indexOf(cell - stepOf(i));
    arrived_[here][i] = body_[from] == 0 ? sent_[from][i] : sent_[here][26 - i];
    if (body_[from] == 0) continue;

    const Point c = -directionAt(i).as<double>();
    Point wall = problem_.grid.center(cell) + 0.5 * c;
    for (int axis = 0; axis < 3; ++axis) {
      const Cell solid = cell - stepOf(i);
      if (problem_.periodic[axis]) wall[axis] += static_cast<double>(sourceOf(solid)[axis] - solid[axis]);
    }
    const Point push = 2 * (arrived_[here][i] - weightOf(i)) * c;
    loads_[body_[from] - 1].force += push;
    loads_[body_[from] - 1].torque += cross(wall - problem_.bodies[body_[from] - 1].torqueCenter, push);
  }
}

/// Charges each cell at closed faces with what its mirror images have sent in, and refunds what it has sent out.
void PlainFlow::restoreMass(const Cell& ghost) {
  if (facesBeyond(ghost).empty()) return;
  const CellInterval domain = problem_.grid.interval();
  Cell mirrored = ghost;
  for (const int face : facesBeyond(ghost)) mirrored[face / 2] = sourceOf(ghost)[face / 2];
  const bool charges = domain.contains(mirrored) && !touchesOpenFace(mirrored);

  for (int i = 0; i < 27; ++i) {
    const Cell cell = ghost + stepOf(i);
    const Cell source = sourceOf(cell);
    if (!facesBeyond(cell).empty() || body_[indexOf(source)] != 0) continue;
    if (charges) addMass(mirrored, -sent_[indexOf(ghost)][i]);
    if (cell == source && !touchesOpenFace(cell)) addMass(cell, sent_[indexOf(cell)][26 - i]);
  }
}

/// At rest, but from the walls in an edge of resting walls where the viscosity is low.
void PlainFlow::addMass(const Cell& cell, double mass) {
  std::vector<int> senders;
  bool rests = true;
  bool isLow = false;
  for (int face = 0; face < 6; ++face) {
    const std::int64_t width = problem_.grid.cells[face / 2];
    const bool isLower = face % 2 == 0;
    if (problem_.periodic[face / 2] || problem_.faces[face].type != FaceType::wall ||
        cell[face / 2] != (isLower ? 0 : width - 1))
      continue;
    rests = rests && problem_.faces[face].velocity.isZero();
    if (width == 1) continue;
    isLow = isLow || problem_.viscosity * static_cast<double>(width * width) < 0.1;
    senders.push_back(13 + (isLower ? 1 : -1) * std::array{1, 3, 9}[face / 2]);
  }
  if (senders.size() < 2 || !rests || !isLow) senders = {13};
  for (const int i : senders) arrived_[indexOf(cell)][i] += mass / static_cast<double>(senders.size());
}

Macroscopic PlainFlow::ghostState(const Cell& ghost) {
  Macroscopic m = macroscopicOf(arrived_[indexOf(sourceOf(ghost))]);
  const std::vector<int> faces = facesBeyond(ghost);
  const auto first = [&](FaceType a, FaceType b) {
    return std::ranges::find_if(faces,
                                [&](int f) { return problem_.faces[f].type == a || problem_.faces[f].type == b; });
  };
  const auto time = static_cast<double>(steps_);
  const Point& g = problem_.acceleration;

  if (const auto face = first(FaceType::pressure, FaceType::outflow); face != faces.end()) {
    const Point point = pointOnFace(ghost, *face);
    const double pressure =
        std::lerp(problem_.initialPressure(point, 0), problem_.faces[*face].pressure(point, time), ramp());
    double density = 2 * (1 + 3 * pressure) - m.density;
    if (problem_.faces[*face].type == FaceType::outflow) {
      const double soundSpeed = std::sqrt(1.0 / 3);
      const double speed = outwards(*face) * m.velocity[*face / 2] - ramp() * expectedOutflowSpeed_;
      double& mean = outflowMean_[indexOf(ghost)];
      mean +=
          (speed - mean) * (steps_ == 0 ? 1 : 0.28 * soundSpeed / static_cast<double>(problem_.grid.cells[*face / 2]));
      density = 1 + (speed - mean) / soundSpeed;
    }
    // The non-equilibrium stress stays as it is.
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) {
        const double equilibrium = a == b ? 1.0 / 3 : 0;
        m.covariance[a][b] = equilibrium + (m.covariance[a][b] - equilibrium) * m.density / density;
      }
    }
    m.density = density;
  }
  m.velocity += 0.5 * g;
  for (const int face : faces) {
    if (problem_.faces[face].type != FaceType::slip) continue;
    const int axis = face / 2;
    m.velocity[axis] = -m.velocity[axis];
    for (int other = 0; other < 3; ++other) {
      m.covariance[axis][other] *= -1;
      m.covariance[other][axis] *= -1;
    }
  }
  if (const auto face = first(FaceType::wall, FaceType::velocity); face != faces.end()) {
    Point onFace = ramp() * problem_.faces[*face].velocity(pointOnFace(ghost, *face), time);
    if (problem_.faces[*face].type == FaceType::wall) onFace[*face / 2] = 0;
    m.velocity = 2.0 * onFace - m.velocity;
  }
  m.velocity -= 0.5 * g;
  for (const int face : faces) {
    const FaceType type = problem_.faces[face].type;
    if (type != FaceType::pressure && type != FaceType::outflow) m.velocity[face / 2] -= g[face / 2];
  }
  return m;
}

Cell PlainFlow::sourceOf(Cell cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t last = problem_.grid.cells[axis] - 1;
    if (cell[axis] < 0) cell[axis] = problem_.periodic[axis] ? last : 0;
    if (cell[axis] > last) cell[axis] = problem_.periodic[axis] ? 0 : last;
  }
  return cell;
}

std::vector<int> PlainFlow::facesBeyond(const Cell& cell) const {
  std::vector<int> faces;
  for (int axis = 0; axis < 3; ++axis) {
    if (!problem_.periodic[axis] && cell[axis] < 0) faces.push_back(2 * axis);
    if (!problem_.periodic[axis] && cell[axis] >= problem_.grid.cells[axis]) faces.push_back(2 * axis + 1);
  }
  std::ranges::sort(faces, {}, [&](int index) {
    const lbm::Face& face = problem_.faces[index];
    return std::tuple(face.type, face.type == FaceType::wall && !face.velocity.isZero(), index);
  });
  return faces;
}

bool PlainFlow::touchesOpenFace(const Cell& cell) const {
  for (const Cell& corner : {cell - Cell{1, 1, 1}, cell + Cell{1, 1, 1}}) {
    for (const int face : facesBeyond(corner)) {
      if (problem_.faces[face].type != FaceType::wall && problem_.faces[face].type != FaceType::slip) return true;
    }
  }
  return false;
}

Point PlainFlow::pointOnFace(const Cell& cell, int face) const {
  Point point = problem_.grid.center(sourceOf(cell));
  point[face / 2] = face % 2 == 0 ? 0 : static_cast<double>(problem_.grid.cells[face / 2]);
  return point;
}

double PlainFlow::ramp() const {
  const auto time = static_cast<double>(steps_);
  return time < problem_.rampTime ? std::pow(std::sin(std::numbers::pi / 2 * time / problem_.rampTime), 2) : 1;
}

double PlainFlow::relaxationTimeAt(const Cell& cell) const {
  if (problem_.outflowViscosity <= problem_.viscosity) return problem_.relaxationTime();
  double width = 48;
  double distance = width;
  for (int face = 0; face < 6; ++face) {
    if (problem_.periodic[face / 2] || problem_.faces[face].type != FaceType::outflow) continue;
    width = std::min(width, std::ceil(static_cast<double>(problem_.grid.cells[face / 2]) / 10));
    const Point toFace = pointOnFace(cell, face) - problem_.grid.center(sourceOf(cell));
    distance = std::min(distance, std::abs(toFace[face / 2]) - 0.5);
  }
  const double share = std::pow(std::max(1 - distance / width, 0.0), 2);
  return problem_.relaxationTime() + 3 * share * (problem_.outflowViscosity - problem_.viscosity);
}

double PlainFlow::expectedOutflowSpeed() const {
  const auto time = static_cast<double>(steps_);
  double inflow = 0;
  double area = 0;
  padded_.forEach([&](const Cell& cell) {
    const Cell offset = cell - sourceOf(cell);
    const std::vector<int> faces = facesBeyond(cell);
    if (faces.size() != 1 || dot(offset, offset) != 1) return;
    const lbm::Face& face = problem_.faces[faces[0]];
    if (face.type == FaceType::pressure || face.type == FaceType::outflow) ++area;
    if (face.type != FaceType::velocity) return;
    inflow -= outwards(faces[0]) * face.velocity(pointOnFace(cell, faces[0]), time)[faces[0] / 2];
  });
  return area > 0 ? inflow / area : 0;
}

}  // namespace coppice::reference
