#include "coppice/flow/results/surface_output.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/results/surface_arrays.hpp"
#include "coppice/forest/detail/leaf_at.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/io/image/pictures.hpp"
#include "coppice/io/surface_file.hpp"

namespace coppice::flow {
namespace {

using lbm::SurfaceSample;
using Triangle = std::array<std::int32_t, 3>;

struct Facet {
  Facet(const TriangleMesh& mesh, const Triangle& triangle) {
    const Point& a = mesh.vertices[triangle[0]];
    const Point& b = mesh.vertices[triangle[1]];
    const Point& c = mesh.vertices[triangle[2]];
    center = (a + b + c) / 3.0;
    area = magnitude(cross(b - a, c - a)) / 2;
    normal = cross(b - a, c - a) / (2 * area);
  }

  /// Whether it has an area, and does not lie in a face of the domain.
  bool canBeWet(const Grid& grid) const {
    const BoundingBox box = grid.bounds();
    const Point gap = componentMin(center - box.min, box.max - center);
    return area > 0 && std::min({gap.x, gap.y, gap.z}) > 1e-6 * grid.spacing;
  }

  Point center;
  Point normal;
  double area = 0;
};

std::vector<SurfaceLoads::Question> questionsOn(const TriangleMesh& mesh, std::size_t first, std::size_t most,
                                                int body) {
  std::vector<SurfaceLoads::Question> questions;
  for (std::size_t index = first; index < std::min(first + most, mesh.triangles.size()); ++index) {
    const Facet facet(mesh, mesh.triangles[index]);
    questions.push_back({facet.center, facet.normal, body});
  }
  return questions;
}

/// Near an edge or in a thin part, the samples of the far side reach a facet's back. The part itself lies there.
void dropCoveredSide(const Shape& shape, const Facet& facet, double spacing, SurfaceLoads::Sides& sides) {
  const auto isCovered = [&](double direction) {
    const Point step = direction * spacing * facet.normal;
    return shape.firstHit(facet.center + 1e-3 * step, facet.center + 2.0 * step).has_value();
  };
  if (sides[0].total() == 0 || sides[1].total() == 0) return;
  const std::size_t weaker = sides[0].total() < sides[1].total() ? 0 : 1;
  const bool frontCovered = isCovered(1);
  if (frontCovered != isCovered(-1)) {
    sides.at(frontCovered ? 0 : 1) = {};
  } else if (frontCovered || sides.at(weaker).total() < 0.2 * sides.at(1 - weaker).total()) {
    sides.at(weaker) = {};
  }
}

class WetSurface {
 public:
  /// The part of a body within `clip` that lies in the leaves of a level.
  void addBody(const FlowCase& flowCase, const Forest& forest, int level, int body, const BoundingBox& clip,
               const SurfaceLoads& loads) {
    const Grid& coarsest = flowCase.domain.grid;
    const Grid grid = gridOfLevel(coarsest, level);
    const Shape& shape = *flowCase.problem.bodies.at(body).shape;
    TriangleMesh whole = shape.triangles(clip, grid.spacing);
    std::erase_if(whole.triangles, [&](const Triangle& triangle) {
      const Facet facet(whole, triangle);
      return !facet.canBeWet(grid) || detail::leafAt(forest.trees(), coarsest, facet.center).level != level;
    });
    std::vector<std::array<std::int32_t, 2>> copies(whole.vertices.size(), {-1, -1});
    constexpr std::size_t batch = 1 << 14;
    std::vector<SurfaceLoads::Sides> answers;
    for (std::size_t index = 0; index < whole.triangles.size(); ++index) {
      if (index % batch == 0) answers = loads.ask(questionsOn(whole, index, batch, body));
      const Triangle& triangle = whole.triangles[index];
      const Facet facet(whole, triangle);
      SurfaceLoads::Sides& sides = answers[index % batch];
      dropCoveredSide(shape, facet, grid.spacing, sides);
      const double lift = sides[0].total() > 0 && sides[1].total() > 0 ? 0.01 * grid.spacing : 0;
      for (int side = 0; side < 2; ++side) {
        const SurfaceLoad& load = sides.at(side);
        if (load.total() == 0) continue;
        Triangle& wet = mesh_.triangles.emplace_back(triangle);
        if (side == 1) std::swap(wet[1], wet[2]);
        for (std::int32_t& vertex : wet) {
          std::int32_t& copy = copies[vertex].at(side);
          if (copy < 0)
            copy = addVertex(whole.vertices[vertex] + (side == 0 ? lift : -lift) * facet.normal, {body, grid.spacing});
          vertices_[copy].load.add(facet.area, load);
          vertex = copy;
        }
      }
    }
  }

  void write(const std::filesystem::path& file, const FlowCase& flowCase) const {
    const std::vector<SurfaceArray> arrays = surfaceArraysOf(flowCase, vertices_);
    writeSurface(file, mesh_, arrays);
    const auto pressure = std::ranges::find(arrays, "pressure_coefficient", &SurfaceArray::name);
    if (!flowCase.tunnel || pressure == arrays.end() || mesh_.triangles.empty()) return;
    const Point& ahead = flowCase.wind.direction;
    const Point up = flowCase.wind.liftDirection(3);
    for (const auto& [name, along] : {std::pair{"surface_front.png", -0.9}, std::pair{"surface_rear.png", 0.9}}) {
      detail::writeSurfacePicture(file.parent_path() / name, mesh_, pressure->values, {-1, 1},
                                  "mean pressure coefficient", along * ahead + cross(ahead, up) + 0.55 * up,
                                  chiefAxis(up));
    }
  }

 private:
  std::int32_t addVertex(const Point& position, const WetVertex& vertex) {
    mesh_.vertices.push_back(position);
    vertices_.push_back(vertex);
    return static_cast<std::int32_t>(vertices_.size() - 1);
  }

  TriangleMesh mesh_;
  std::vector<WetVertex> vertices_;
};

/// For each body, a box around the samples that it has on a level, so that the rest is not cut into triangles so small.
std::vector<BoundingBox> clipsOf(const FlowCase& flowCase, const Forest& forest, int level,
                                 std::span<const SurfaceSample> samples) {
  const Grid& coarsest = flowCase.domain.grid;
  const Grid grid = gridOfLevel(coarsest, level);
  std::vector clips(flowCase.bodies.size(), level == 0 ? grid.bounds() : detail::emptyBox);
  if (level == 0) return clips;
  const Point reach = Point{4, 4, 4} * grid.spacing;
  for (const SurfaceSample& sample : samples) {
    if (detail::leafAt(forest.trees(), coarsest, sample.position).level != level) continue;
    const BoundingBox around{sample.position - reach, sample.position + reach};
    clips.at(sample.body) = detail::joined(clips.at(sample.body), detail::intersection(around, grid.bounds()));
  }
  forest.communicator().allReduce(std::span(clips),
                                  [](const BoundingBox& a, const BoundingBox& b) { return detail::joined(a, b); });
  return clips;
}

}  // namespace

void writeSurfaceLoads(const std::filesystem::path& file, const FlowCase& flowCase, const Forest& forest,
                       std::span<const SurfaceSample> samples) {
  const Communicator& ranks = forest.communicator();
  WetSurface surface;
  for (int level = 0; level < forest.levels(); ++level) {
    const SurfaceLoads loads(gridOfLevel(flowCase.domain.grid, level), samples, ranks);
    const std::vector<BoundingBox> clips = clipsOf(flowCase, forest, level, samples);
    if (ranks.rank() > 0) {
      loads.serve();
      continue;
    }
    for (int body = 0; body < std::ssize(clips); ++body) {
      if (!detail::isEmpty(clips[body])) surface.addBody(flowCase, forest, level, body, clips[body], loads);
    }
    loads.dismiss();
  }
  if (ranks.rank() == 0) surface.write(file, flowCase);
}

double surfaceOutputBytes(const FlowCase& flowCase) {
  // An estimate: a triangle with its half of a vertex, in our lists, in VTK's and in the file's text.
  constexpr double bytesPerTriangle = 420;
  const Grid grid = gridOfLevel(flowCase.domain.grid, flowCase.resolvingLevel);
  double triangles = 0;
  for (const BodyReference& body : flowCase.bodies) {
    const BoundingBox part = detail::intersection(body.bounds, body.tile);
    const double edge = std::max(grid.spacing, magnitude(part.max - part.min) / 16);
    const TriangleMesh coarse = body.outline->triangles(body.tile, edge);
    const double cells =
        coarse.area() / (flowCase.domain.dimensions == 2 ? flowCase.domain.depth() : grid.spacing) / grid.spacing;
    triangles += std::max(static_cast<double>(coarse.triangles.size()), 3 * cells);
  }
  return bytesPerTriangle * triangles;
}

double wettedArea(const FlowCase& flowCase, std::size_t body) {
  const Grid& grid = flowCase.domain.grid;
  // A small sphere needs triangles smaller than the cells.
  const BoundingBox bounds = flowCase.bodies.at(body).bounds;
  const double edge = std::min(grid.spacing, magnitude(bounds.max - bounds.min) / 16);
  const TriangleMesh mesh = flowCase.problem.bodies.at(body).shape->triangles(grid.bounds(), edge);
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) {
    if (const Facet facet(mesh, triangle); facet.canBeWet(grid)) area += facet.area;
  }
  return area;
}

}  // namespace coppice::flow
