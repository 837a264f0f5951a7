#include "coppice/geometry/detail/mesh_voxelizer.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <vector>

namespace coppice::detail {
namespace {

constexpr std::int64_t tileEdge = 32;
constexpr std::size_t largestCacheBytes = std::size_t{256} << 20;
/// The cells that are voted on at once: few enough for the CPU's cache, and no power of two, as strides would collide.
constexpr Cell chunkSize{136, 40, 40};

/// Cells along a ray that get the same votes from its two directions.
struct SolidRun {
  std::int32_t begin;
  std::int32_t end;
  std::int8_t votes;
};

/// `crossings` are those of one ray, in order.
void addRuns(const Surface& surface, std::span<const Crossing> crossings, std::vector<SolidRun>& runs) {
  Winding total;
  for (const Crossing& crossing : crossings) total += surface.stepAt(crossing);
  Winding behind;
  std::int32_t begin = std::numeric_limits<std::int32_t>::min();
  const auto endRun = [&](std::int32_t end) {
    const int votes = surface.votesOf(behind, total);
    if (votes != 0 && begin < end) runs.push_back({begin, end, static_cast<std::int8_t>(votes)});
    begin = end;
  };
  for (const Crossing& crossing : crossings) {
    endRun(crossing.cell);
    behind += surface.stepAt(crossing);
  }
  endRun(std::numeric_limits<std::int32_t>::max());
}

/// Calls `visit(box)` for the boxes of `size` that cover `cells`, in a tiling that starts at `anchor <= cells.min`.
template <class Visit>
void forEachBox(const CellInterval& cells, const Cell& anchor, const Cell& size, const Visit& visit) {
  CellInterval boxes;
  for (int axis = 0; axis < 3; ++axis) {
    boxes.min[axis] = (cells.min[axis] - anchor[axis]) / size[axis];
    boxes.max[axis] = (cells.max[axis] - anchor[axis]) / size[axis];
  }
  boxes.forEach([&](const Cell& box) {
    visit(CellInterval::ofSize(size).shifted(anchor + Cell{box.x * size.x, box.y * size.y, box.z * size.z}));
  });
}

}  // namespace

struct MeshVoxelizer::Tile {
  std::vector<SolidRun> runs;
  std::array<std::uint32_t, tileEdge * tileEdge + 1> starts{};  ///< In `runs`, for each ray.

  Tile(const Surface& surface, const RayBundle& rays) {
    std::vector<Crossing> crossings = surface.crossings(rays);
    std::ranges::sort(crossings, {}, [](const Crossing& crossing) { return std::pair(crossing.ray, crossing.cell); });
    auto begin = crossings.begin();
    for (std::int32_t ray = 0; ray < tileEdge * tileEdge; ++ray) {
      const auto end = std::find_if(begin, crossings.end(), [&](const Crossing& next) { return next.ray != ray; });
      addRuns(surface, {begin, end}, runs);
      starts[ray + 1] = static_cast<std::uint32_t>(runs.size());
      begin = end;
    }
    runs.shrink_to_fit();
  }

  std::span<const SolidRun> runsOf(std::int64_t ray) const {
    return std::span(runs).subspan(starts[ray], starts[ray + 1] - starts[ray]);
  }
};

void MeshVoxelizer::voxelize(const Grid& grid, const CellInterval& cells, const CellInterval& candidates,
                             std::uint16_t label, std::span<std::uint16_t> labels) const {
  if (candidates.empty()) return;
  std::vector<std::int8_t> votes;
  forEachBox(candidates, candidates.min, chunkSize, [&](const CellInterval& box) {
    const CellInterval chunk = box.intersection(candidates);
    votes.assign(chunk.cellCount(), 0);
    for (auto [axis, end] = surface_->votingAxes(); axis < end; ++axis) addVotes(Lattice::of(grid), axis, chunk, votes);

    const std::int64_t length = chunk.size().x;
    const CellInterval rowStarts{chunk.min, {chunk.min.x, chunk.max.y, chunk.max.z}};
    rowStarts.forEach([&](const Cell& start) {
      const std::int8_t* from = &votes[chunk.indexOf(start)];
      std::uint16_t* to = &labels[cells.indexOf(start)];
      for (std::int64_t i = 0; i < length; ++i) {
        const bool inside = std::abs(from[i]) >= Surface::votesNeeded;
        to[i] = to[i] == 0 && inside ? label : to[i];
      }
    });
  });
}

void MeshVoxelizer::addVotes(const Lattice& lattice, int axis, const CellInterval& chunk,
                             std::span<std::int8_t> votes) const {
  const Cell size = chunk.size();
  const std::int64_t stride = Cell{1, size.x, size.x * size.y}[axis];
  Cell tileSize{tileEdge, tileEdge, tileEdge};
  tileSize[axis] = 1;
  CellInterval rays = chunk;
  rays.min[axis] = rays.max[axis] = 0;
  const std::int64_t first = chunk.min[axis];

  forEachBox(rays, {}, tileSize, [&](const CellInterval& tileRays) {
    const std::shared_ptr<const Tile> tile = tileOf({lattice, axis, tileRays});
    if (tile->runs.empty()) return;
    rays.intersection(tileRays).forEach([&](const Cell& ray) {
      std::int8_t* line = &votes[chunk.indexOf(ray) + first * stride];
      for (const SolidRun run : tile->runsOf(tileRays.indexOf(ray))) {
        const std::int64_t end = std::min(run.end - first, size[axis]);
        for (std::int64_t i = std::max<std::int64_t>(run.begin - first, 0); i < end; ++i) {
          line[i * stride] = static_cast<std::int8_t>(line[i * stride] + run.votes);
        }
      }
    });
  });
}

std::shared_ptr<const MeshVoxelizer::Tile> MeshVoxelizer::tileOf(const RayBundle& rays) const {
  const Point& origin = rays.lattice.origin;
  const Cell& corner = rays.cells.min;
  const TileKey key{{origin.x, origin.y, origin.z, rays.lattice.spacing.x}, {rays.axis, corner.x, corner.y, corner.z}};
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = tiles_.find(key); known != tiles_.end()) return known->second;
  }
  // Two threads may cast the same tile, which takes no longer than one waiting for the other.
  auto tile = std::make_shared<const Tile>(*surface_, rays);
  const std::scoped_lock lock(mutex_);
  if (tileBytes_ > largestCacheBytes) {
    tiles_.clear();
    tileBytes_ = 0;
  }
  if (tiles_.emplace(key, tile).second) tileBytes_ += sizeof(Tile) + tile->runs.size() * sizeof(SolidRun);
  return tile;
}

}  // namespace coppice::detail
