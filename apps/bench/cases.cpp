#include "cases.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <random>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/geometry/voxel_shape.hpp"
#include "coppice/io/mesh_file.hpp"

namespace coppice::bench {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double tunnelSpeed = 0.05;
constexpr double zoneDrag = 2e-5;  // The share of its velocity that the fluid loses in a step.
constexpr double porosity = 0.2;
constexpr double seepageAcceleration = 1e-5;

class ShearWave {
 public:
  static constexpr double viscosity = 0.02;
  static constexpr Point stream{0.03, 0.02, 0.01};

  /// Odd numbers of waves, so that no two blocks hold the same values.
  explicit ShearWave(std::int64_t size)
      : k_(Cell{size / 96 | 1, size / 160 | 1, size / 64 | 1}.as<double>() * (2 * pi / static_cast<double>(size))),
        amplitude_(cross(k_, Point{1, -2, 0.5}) * (0.005 / std::sqrt(dot(k_, k_)))) {}

  Point operator()(const Point& position, double time) const {
    return stream +
           amplitude_ * (std::sin(dot(k_, position - stream * time)) * std::exp(-viscosity * dot(k_, k_) * time));
  }

  double largestShearRate() const { return std::sqrt(dot(k_, k_) * dot(amplitude_, amplitude_)); }

 private:
  Point k_;
  Point amplitude_;
};

TriangleMesh sphereMesh() {
  constexpr int rings = 501;
  constexpr int segments = 1000;
  TriangleMesh mesh;
  for (int ring = 0; ring <= rings; ++ring) {
    const double radius = ring % rings == 0 ? 0 : std::sin(pi * ring / rings);
    for (int segment = 0; segment < segments; ++segment) {
      const double angle = 2 * pi * segment / segments;
      mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), std::cos(pi * ring / rings)});
      const int here = ring * segments + segment;
      const int next = ring * segments + (segment + 1) % segments;
      if (ring < rings - 1) mesh.triangles.push_back({here, here + segments, next + segments});
      if (ring > 0 && ring < rings) mesh.triangles.push_back({here, next + segments, next});
    }
  }
  return mesh;
}

}  // namespace

lbm::FlowProblem shearWave(std::int64_t size) {
  return {.grid = {.cells = {size, size, size}},
          .periodic = {true, true, true},
          .viscosity = ShearWave::viscosity,
          .initialVelocity = Formula<Point>(ShearWave(size), {})};
}

lbm::FlowProblem shearWaveWithRheology(std::int64_t size) {
  lbm::FlowProblem problem = shearWave(size);
  problem.rheology =
      lbm::Rheology::carreauYasuda(1.2 * problem.viscosity, 0, 1 / ShearWave(size).largestShearRate(), 0.5);
  return problem;
}

lbm::FlowProblem shearWaveWithZone(std::int64_t size) {
  lbm::FlowProblem problem = shearWave(size);
  const Point ones{1, 1, 1};
  const Point half = ones * (static_cast<double>(size) * std::cbrt(0.1) / 2);
  const Point center = problem.grid.bounds().center();
  problem.zones = {{std::make_shared<Box>(BoundingBox{center - half, center + half}),
                    ones * (zoneDrag / 2 / problem.viscosity),
                    ones * (zoneDrag / std::sqrt(dot(ShearWave::stream, ShearWave::stream)))}};
  return problem;
}

double zoneLossShare(lbm::Flow& flow) {
  return (1 - flow.totals().meanVelocity.x / ShearWave::stream.x) /
         (0.1 * zoneDrag * static_cast<double>(flow.stepCount()));
}

double shearWaveError(const Forest& forest, const lbm::Flow& flow) {
  const ShearWave wave(forest.cells().x);
  const auto time = static_cast<double>(flow.stepCount());
  const CellData velocity = flow.cellData(lbm::Quantity::velocity);
  double error = 0;
  double change = 0;
  const std::vector<detail::BlockChunk> chunks = localChunks(detail::Tiling(forest));
  // Past 2^28 cells, the host would take far longer over all of them than the run has.
  const auto stride = static_cast<std::size_t>(product(forest.cells()) >> 28 | 1);
  for (std::size_t left = chunks.size(); left > 0; left -= std::min(stride, left)) {
    const detail::BlockChunk& chunk = chunks[left - 1];
    const CellInterval cells = chunk.cells;
    const std::vector<double> values = velocity.readAsDouble(chunk.block, cells);
#pragma omp parallel for reduction(max : error, change)
    for (std::int64_t i = 0; i < cells.cellCount(); ++i) {
      const Point position = Grid{}.center(cells.cellAt(i));
      const Point exact = wave(position, time);
      const Point gap = Point{values[3 * i], values[3 * i + 1], values[3 * i + 2]} - exact;
      const Point moved = exact - wave(position, 0);
      error = std::max(error, std::isnan(dot(gap, gap)) ? HUGE_VAL : dot(gap, gap));
      change = std::max(change, dot(moved, moved));
    }
  }
  const auto overRanks = [&](double value) {
    return forest.communicator().allReduce(value, [](double a, double b) { return std::max(a, b); });
  };
  return std::sqrt(overRanks(error) / overRanks(change));
}

lbm::FlowProblem tunnel(std::int64_t size, const std::filesystem::path& mesh) {
  const auto length = static_cast<double>(size);
  TriangleMesh surface = mesh.empty() ? sphereMesh() : readMesh(mesh);
  const BoundingBox box = surface.bounds();
  const Point extent = box.max - box.min;
  const Point center = Point{0.4, 0.5, 0.5} * length;
  const double scale = 0.4 * length / std::max({extent.x, extent.y, extent.z});
  const Placement placement{.scale = scale, .translation = center - box.center() * scale};

  lbm::FlowProblem problem{.grid = {.cells = {size, size, size}},
                           .viscosity = 1e-5,
                           .initialVelocity = Point{tunnelSpeed, 0, 0},
                           .smagorinskyConstant = 0.1,
                           .outflowViscosity = tunnelSpeed / 2,
                           .bodies = {{std::make_shared<MeshShape>(std::move(surface), placement), center}}};
  problem.faces[0] = {lbm::FaceType::velocity, Point{tunnelSpeed, 0, 0}};
  problem.faces[1] = {lbm::FaceType::outflow};
  return problem;
}

lbm::FlowProblem porousMedium(std::int64_t size) {
  // Grains of about a sandstone's size in a scan.
  constexpr std::int64_t radius = 12;
  const Cell cells{size, size, size};
  VoxelImage image{cells, std::vector<bool>(product(cells)), {1, 1, 1}};
  std::mt19937_64 random(1);
  for (std::int64_t fluid = product(cells); static_cast<double>(fluid) > porosity * product(cells.as<double>());) {
    const Cell center = CellInterval::ofSize(cells).cellAt(static_cast<std::int64_t>(random() % product(cells)));
    CellInterval{{}, {}}.grown(radius).forEach([&](const Cell& offset) {
      if (dot(offset, offset) > radius * radius) return;
      const auto wrapped = [&](std::int64_t index) {
        return index < 0 ? index + size : (index >= size ? index - size : index);
      };
      const Cell cell = center + offset;
      auto voxel = image.solid[wrapped(cell.x) + size * (wrapped(cell.y) + size * wrapped(cell.z))];
      fluid -= voxel ? 0 : 1;
      voxel = true;
    });
  }
  return {.grid = {.cells = cells},
          .periodic = {true, true, true},
          .acceleration = {seepageAcceleration, 0, 0},
          .bodies = {{std::make_shared<VoxelShape>(std::move(image))}},
          .collision = lbm::CollisionModel::trt,
          .lattice = lbm::Lattice::d3q19};
}

bool isPlausibleSeepage(const lbm::FlowPlan& plan, lbm::Flow& flow) {
  const double share = static_cast<double>(plan.fluidCells) / product(plan.forest.cells().as<double>());
  const double speed = flow.totals().meanVelocity.x / share;
  return !flow.divergence() && share <= porosity && speed > 0 &&
         speed < seepageAcceleration * static_cast<double>(flow.stepCount());
}

bool isPlausibleTunnel(lbm::Flow& flow) {
  const double speed = flow.totals().meanVelocity.x;
  const double drag = flow.loads().front().force.x;
  return !flow.divergence() && std::abs(speed / tunnelSpeed - 1) < 0.2 && std::isfinite(drag) && drag != 0;
}

}  // namespace coppice::bench
