#include "coppice/lbm/walls/modelled_cells.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "coppice/core/magnitude.hpp"
#include "coppice/lbm/physics/mixing_length.hpp"

namespace coppice::lbm::detail {
namespace {

/// One cell along the normal. A second wall takes away the axes that it blocks.
Point samplePoint(DirectionSet cut, const Point& normal) {
  Point sample = normal;
  for (int axis = 0; axis < 3; ++axis) {
    Point step;
    step[axis] = sample[axis];
    if (std::abs(sample[axis]) < 1e-4 || readsAcrossWall(cut, step)) sample[axis] = 0;
  }
  return readsAcrossWall(cut, sample) ? Point() : sample;
}

DirectionSet cutByTangentPlane(const WallCell& wall, DirectionSet cut) {
  DirectionSet directions = 0;
  for (int d = 0; d < directionCount; ++d) {
    const double reach = -dot(directionAt(d).as<double>(), wall.normal.as<double>()) - wall.distance;
    // Where the plane passes through a cell's centre, the body knows best.
    if (std::abs(reach) < 1e-3 ? holds(cut, d) : reach > 0) directions |= DirectionSet{1} << d;
  }
  return directions;
}

/// Σ 6 w c f(c)
template <class Factor>
Point sumOver(DirectionSet directions, const LatticeWeights& weights, const Factor& factor) {
  Point sum;
  for (DirectionSet rest = directions; rest != 0; rest &= rest - 1) {
    const Point c = directionAt(firstOf(rest)).as<double>();
    sum += c * (6 * weights[firstOf(rest)] * factor(c));
  }
  return sum;
}

/// A cell passes on what its cut links would carry without the wall. In a corner, its shear says nothing of that.
void setPassage(ModelledCell& model, const LinkList& list, const LinkedCell& cell, const WallCell& wall,
                const LatticeWeights& weights) {
  const Point normal = wall.normal.as<double>();
  const auto each = [](const Point& /*c*/) { return 1; };
  const auto links = std::span(list.links).subspan(cell.firstLink, std::popcount(cell.directions));
  const bool isSheet = std::ranges::all_of(links, &Link::endsInFluid);
  const DirectionSet ofPlane = cutByTangentPlane(wall, cell.directions);
  const Point passage = sumOver(cell.directions, weights, each);
  model.isPastEdge = isSheet && dot(passage, -normal) < 0.3 * dot(sumOver(ofPlane, weights, each), -normal);
  model.passage = (model.isPastEdge ? passage : alongSurface(passage, normal)).as<float>();
  constexpr float gentleBend = 0.1F;
  if (model.isPastEdge || dot(model.obstacles[0], model.obstacles[0]) >= gentleBend) return;
  const auto height = [&](const Point& c) { return wall.distance + dot(c, normal) / 2; };
  model.shearPassage = alongSurface(sumOver(cell.directions, weights, height), normal).as<float>();
}

/// The parts along the wall of the normals of other walls that rise above its tangent plane, largest first.
std::array<Vector3<float>, 2> obstaclesOf(const LinkList& list, const LinkedCell& cell, const WallCell& wall) {
  std::array<Vector3<float>, 2> obstacles{};
  for (Vector3<float>& obstacle : obstacles) {
    Vector3<float> largest;
    int index = 0;
    for (DirectionSet rest = cell.directions; rest != 0; rest &= rest - 1, ++index) {
      const Vector3<float> c = directionAt(firstOf(rest)).as<float>();
      const Link& link = list.links[cell.firstLink + index];
      Vector3<float> normal = cell.firstNormal < 0 ? Vector3<float>() : list.normals[cell.firstNormal + index];
      if (normal == Vector3<float>() && dot(c, c) == 1) normal = -c;
      if (link.kind == LinkKind::openingFront || wall.distance + link.wallFraction * dot(c, wall.normal) < 0.05F)
        continue;
      const Vector3<float> part = alongSurface(alongSurface(normal, wall.normal), obstacles[0]);
      if (dot(part, part) > dot(largest, largest)) largest = part;
    }
    obstacle = largest;
  }
  return obstacles;
}

ModelledCell modelOf(const FlowProblem& problem, const LinkList& list, const LinkedCell& cell, const WallCell& wall,
                     const LatticeWeights& weights) {
  constexpr MixingLength mixing = MixingLength::onBodies();
  const Point normal = wall.normal.as<double>();
  const double distance = wall.distance;
  const double roughness = problem.bodies[wall.body].roughness / problem.grid.spacing;
  const Point sample = problem.usesPopulations() ? Point() : samplePoint(cell.directions, normal);
  const double rise = dot(sample, normal) > 0.3 ? dot(sample, normal) : 0;
  // A pocket has no layer along its walls. If they followed its velocity, nothing would hold that back.
  if (wall.shutIn && rise == 0) return {};
  // A cell's velocity is the mean of a layer, however near to the wall its centre is.
  const double height = std::max(distance, rise > 0 ? 1.0 : 0.5);
  ModelledCell model{
      .sample = sample.as<float>(),
      .rise = static_cast<float>(rise),
      .height = static_cast<float>(height),
      .roughFriction = static_cast<float>(roughFrictionAt(height, roughness)),
      .mixingLength = static_cast<float>(mixing.at(distance, roughness)),
      .upperShare = static_cast<float>((1 + mixing.at(distance, roughness) / mixing.at(distance + 1, roughness)) / 2),
      .obstacles = obstaclesOf(list, cell, wall)};
  if (cell.firstNormal >= 0 && !wall.shutIn) setPassage(model, list, cell, wall, weights);
  return model;
}

}  // namespace

std::vector<ModelledCell> modelledCellsOf(const FlowProblem& problem, const LinkList& list, const WallTable& table,
                                          const LatticeWeights& weights) {
  if (std::ranges::none_of(problem.bodies, &Body::wallModel)) return {};
  std::vector<ModelledCell> models(table.cells.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < table.entries.size(); ++i) {
    if (table.entries[i] < 0) continue;
    const WallCell& wall = table.cells[table.entries[i]];
    if (wall.body >= 0 && problem.bodies[wall.body].wallModel)
      models[table.entries[i]] = modelOf(problem, list, list.cells[i], wall, weights);
  }
  return models;
}

}  // namespace coppice::lbm::detail
