#include "coppice/lbm/walls/link_list.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/device/detail/large_vector.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"
#include "coppice/lbm/walls/link_tracer.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr DirectionSet everyDirection = (1U << directionCount) - 1;

/// Finds the links in one part of a block.
class Survey {
 public:
  Survey(const FlowProblem& problem, const BlockEntry& block, const CellInterval& cells)
      : problem_(problem),
        block_(block),
        cells_(cells),
        labels_(problem, cells.grown(1)),
        near_(nearSurfaces(problem, cells.grown(1))),
        tracer_(problem, cells) {
    for (int d = 0; d < directionCount; ++d) {
      offsets_[d] =
          cells.grown(1).indexOf(cells.min + directionAt(d).as<std::int64_t>()) - cells.grown(1).indexOf(cells.min);
    }
  }

  /// Empty without solids.
  std::vector<std::uint8_t> solidFlags() const {
    std::vector<std::uint8_t> flags(labels_.hasSolid() ? cells_.cellCount() : 0);
    const std::int64_t length = cells_.size().x;
    for (std::int64_t first = 0; first < std::ssize(flags); first += length) {
      const std::uint16_t* row = labelAt(cells_.cellAt(first));
      std::transform(row, row + length, &flags[first], [](std::uint16_t label) { return label != 0; });
    }
    return flags;
  }

  void addLinks(LinkList& list) {
    if (!labels_.hasSolid() && near_.empty()) return;
    const std::int64_t length = cells_.size().x;
    std::vector<std::uint8_t> solids(length + 2);
    std::vector<std::uint8_t> near(length + 2);
    for (std::int64_t first = 0; first < cells_.cellCount(); first += length) {
      const Cell start = cells_.cellAt(first);
      countAcrossRow(labels_.all(), start, solids);
      countAcrossRow(near_, start, near);
      for (std::int64_t x = 0; x < length; ++x) {
        const int solidsAround = solids[x] + solids[x + 1] + solids[x + 2];
        if (solidsAround == directionCount || solidsAround + near[x] + near[x + 1] + near[x + 2] == 0) continue;
        addSurfaceCell(start + Cell{x, 0, 0}, list);
      }
    }
  }

  /// After `addLinks`.
  void addSeams(LinkList& list) const {
    CellInterval rest = cells_;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      if (problem_.periodic[axis]) continue;
      const CellInterval layer = layerBefore(problem_.grid, face);
      layer.intersection(rest).forEach([&](const Cell& cell) { addIfSeam(cell, list); });
      if (face % 2 == 0) rest.min[axis] = std::max<std::int64_t>(rest.min[axis], 1);
      if (face % 2 == 1) rest.max[axis] = std::min(rest.max[axis], layer.max[axis] - 1);
    }
  }

 private:
  const std::uint16_t* labelAt(const Cell& cell) const { return &labels_.all()[cells_.grown(1).indexOf(cell)]; }

  CellAddress addressOf(const Cell& cell) const { return {block_.slot, (cell - block_.origin).as<int>()}; }

  /// Counts the marks in the nine rows around one, as most cells have none or all of their neighbours marked.
  template <class Mark>
  void countAcrossRow(const std::vector<Mark>& marks, const Cell& start, std::vector<std::uint8_t>& counts) const {
    if (marks.empty()) return;
    std::ranges::fill(counts, 0);
    for (int d = 0; d < directionCount; d += 3) {
      const Mark* row = &marks[cells_.grown(1).indexOf(start) + offsets_[d]];
      for (std::size_t x = 0; x < counts.size(); ++x) counts[x] += row[x] != 0 ? 1 : 0;
    }
  }

  void addSurfaceCell(const Cell& cell, LinkList& list) {
    if (labels_(cell) != 0) {
      const std::uint16_t* centre = labelAt(cell);
      if (std::ranges::any_of(offsets_, [&](std::int64_t offset) { return centre[offset] == 0; })) {
        list.surfaceSolids.push_back(addressOf(cell));
      }
      return;
    }
    LinkedCell linked{.address = addressOf(cell), .firstLink = std::ssize(list.links)};
    const auto firstNormal = static_cast<int>(list.normals.size());
    const std::int64_t here = cells_.grown(1).indexOf(cell);
    tracer_.moveTo(cell);
    for (int d = 0; d < directionCount; ++d) {
      const int label = labels_.hasSolid() ? labels_.all()[here + offsets_[d]] : 0;
      std::optional<Cut> cut;
      if (label != 0) {
        cut = tracer_.intoSolid(d, label - 1);
      } else if (mayBeCut(cell, here, d)) {
        cut = tracer_.betweenFluid(d);
      }
      if (!cut) cut = grazedVoxel(here, d);
      if (!cut) continue;
      linked.directions |= 1U << d;
      if (cut->normal != Point{}) linked.firstNormal = firstNormal;
      list.links.push_back(cut->link);
      list.normals.push_back(cut->normal.as<float>());
    }
    if (linked.firstNormal < 0) list.normals.resize(firstNormal);
    if (linked.directions != 0) list.cells.push_back(linked);
  }

  /// A diagonal link between fluid cells passes through an edge or a corner of the cells beside it. If one of those is
  /// a voxel, the fluid rests there. Left open, the link would let it slip round every edge, an error of first order.
  std::optional<Cut> grazedVoxel(std::int64_t here, int d) const {
    if (!labels_.hasSolid() || problem_.walls == WallScheme::halfway) return std::nullopt;
    const Direction c = directionAt(d);
    std::optional<Cut> cut;
    for (int axes = 1; axes < 7; ++axes) {
      const Direction part{(axes & 1) * c.x, (axes >> 1 & 1) * c.y, (axes >> 2 & 1) * c.z};
      const int body = labels_.all()[here + offsets_[directionIndex(part)]] - 1;
      if (body < 0 || (cut && cut->link.body <= body) || !problem_.bodies[body].shape->isVoxels()) continue;
      cut = Cut{{.body = static_cast<std::uint16_t>(body), .endsInFluid = true}};
    }
    return cut;
  }

  /// Across a face, each end sees only its own half of the link.
  bool mayBeCut(const Cell& cell, std::int64_t here, int d) const {
    if (near_.empty()) return false;
    const int ends = near_[here] + near_[here + offsets_[d]];
    return ends == 2 || (ends == 1 && !problem_.grid.interval().contains(cell + directionAt(d).as<std::int64_t>()));
  }

  void addIfSeam(const Cell& cell, LinkList& list) const {
    int faces = 0;
    DirectionSet outside = 0;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      if (problem_.periodic[axis] || cell[axis] != (face % 2 == 0 ? 0 : problem_.grid.cells[axis] - 1)) continue;
      if (problem_.faces[face].type != FaceType::wall && problem_.faces[face].type != FaceType::slip) return;
      ++faces;
      for (int d = 0; d < directionCount; ++d) outside |= directionAt(d)[axis] == face % 2 * 2 - 1 ? 1U << d : 0;
    }
    const std::int64_t linked = LinkedCells{list.cells.data(), std::ssize(list.cells)}.indexOf(addressOf(cell));
    const DirectionSet cut = linked < 0 ? 0 : list.cells[linked].directions;
    if (labels_(cell) != 0 || (faces == 1 && cut == 0)) return;
    list.seams.push_back({addressOf(cell), outside & ~cut, everyDirection & ~outside, sendersAt(cell)});
  }

  /// Mass that comes at rest into the edge of two walls feeds a wave that changes its sign in each step. In a box n
  /// cells wide, that outgrows the viscosity below about 0.04 / n². Mass that the walls send in damps it.
  Vector3<std::int8_t> sendersAt(const Cell& cell) const {
    Direction inwards;
    std::int64_t width = std::numeric_limits<std::int64_t>::max();
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const Face& wall = problem_.faces[face];
      if (problem_.periodic[axis] || wall.type != FaceType::wall || !layerBefore(problem_.grid, face).contains(cell))
        continue;
      if (!wall.velocity.isZero() || wall.wallModel) return {};
      if (problem_.grid.cells[axis] == 1) continue;
      inwards[axis] = face % 2 == 0 ? 1 : -1;
      width = std::min(width, problem_.grid.cells[axis] >> levelOf(problem_));
    }
    if (dot(inwards, inwards) < 2) return {};
    constexpr double safeDamping = 0.1;
    const double damping = LatticeParameters(problem_).viscosity * static_cast<double>(width * width);
    return damping < safeDamping ? inwards.as<std::int8_t>() : Vector3<std::int8_t>();
  }

  const FlowProblem& problem_;
  BlockEntry block_;
  CellInterval cells_;
  SolidLabels labels_;
  std::vector<std::uint8_t> near_;
  LinkTracer tracer_;
  std::array<std::int64_t, directionCount> offsets_{};
};

/// What a chunk holds, whatever its block's slot.
struct Findings {
  LinkList list;
  std::vector<std::uint8_t> solidFlags;
  std::int64_t solidCells = 0;
};

std::shared_ptr<Findings> surveyed(const FlowProblem& problem, const BlockEntry& block, const CellInterval& cells) {
  auto found = std::make_shared<Findings>();
  Survey survey(problem, block, cells);
  survey.addLinks(found->list);
  survey.addSeams(found->list);
  found->solidFlags = survey.solidFlags();
  found->solidCells = std::ranges::count(found->solidFlags, 1);
  return found;
}

using AllFindings = std::vector<std::shared_ptr<Findings>>;

/// Makes room for one list of all parts, and gives where each starts.
template <class T>
std::vector<std::size_t> layOut(LinkList& all, const AllFindings& parts, std::vector<T> LinkList::* member) {
  std::vector<std::size_t> starts{0};
  for (const auto& part : parts) starts.push_back(starts.back() + (part->list.*member).size());
  reserveLarge(all.*member, starts.back());
  (all.*member).resize(starts.back());
  return starts;
}

LinkList joined(const std::vector<BlockChunk>& chunks, AllFindings parts) {
  LinkList all;
  const std::vector<std::size_t> cells = layOut(all, parts, &LinkList::cells);
  const std::vector<std::size_t> links = layOut(all, parts, &LinkList::links);
  const std::vector<std::size_t> normals = layOut(all, parts, &LinkList::normals);
  const std::vector<std::size_t> solids = layOut(all, parts, &LinkList::surfaceSolids);
  const std::vector<std::size_t> seams = layOut(all, parts, &LinkList::seams);
  forEachTask(std::ssize(parts), [&](std::int64_t i) {
    const std::shared_ptr<Findings> held = std::move(parts[i]);
    const LinkList& part = held->list;
    const int slot = slotOf(chunks[i].block);
    std::ranges::transform(part.cells, all.cells.data() + cells[i], [&](LinkedCell cell) {
      cell.address.slot = slot;
      cell.firstLink += static_cast<std::int64_t>(links[i]);
      if (cell.firstNormal >= 0) cell.firstNormal += static_cast<int>(normals[i]);
      return cell;
    });
    std::ranges::copy(part.links, all.links.data() + links[i]);
    std::ranges::copy(part.normals, all.normals.data() + normals[i]);
    std::ranges::transform(part.surfaceSolids, all.surfaceSolids.data() + solids[i],
                           [&](const CellAddress& solid) { return CellAddress{slot, solid.cell}; });
    std::ranges::transform(part.seams, all.seams.data() + seams[i], [&](const SeamCell& seam) {
      return SeamCell{{slot, seam.address.cell}, seam.ghosts, seam.inside, seam.senders};
    });
  });
  if (!std::ranges::is_sorted(all.cells, precedes, &LinkedCell::address))
    std::ranges::sort(all.cells, precedes, &LinkedCell::address);
  return all;
}

/// Writes the flags of many small blocks in one go.
class FlagWriter {
 public:
  explicit FlagWriter(Pool& pool) : pool_(&pool) {}

  void add(const BlockChunk& chunk, const std::vector<std::uint8_t>& flags) {
    const Cell first = chunk.cells.min - blockEntry(pool_->tiling(), chunk.block).origin;
    copies_.push_back({packedCells(chunk.cells.size(), 1, Layout::fzyx, std::ssize(flags_)),
                       pool_->cellsOf(chunk.block, first), chunk.cells.size()});
    flags_.insert(flags_.end(), flags.begin(), flags.end());
    if (flags_.size() >= 1 << 21) flush();
  }

  void flush() {
    const Buffer<std::uint8_t> staged(pool_->device(), flags_);
    CopyBatch(pool_->device(), 1, copies_).run(staged.data(), pool_->data());
    flags_.clear();
    copies_.clear();
  }

 private:
  Pool* pool_;
  std::vector<std::uint8_t> flags_;
  std::vector<StridedCopy> copies_;
};

}  // namespace

class SurveyCache {
 public:
  std::map<std::int64_t, std::shared_ptr<Findings>> byFirstCell;
};

std::shared_ptr<SurveyCache> makeSurveyCache() { return std::make_shared<SurveyCache>(); }

LinkList findLinks(const FlowProblem& problem, ForestField<std::uint8_t>& solid) {
  const TraceRange range("find links");
  Pool& flags = *solid.pool();
  const std::vector<BlockChunk> chunks = localChunks(flags.tiling(), 1 << 22);
  const auto keyOf = [&](std::size_t i) { return problem.grid.interval().indexOf(chunks[i].cells.min); };
  SurveyCache* const cache = problem.level ? problem.level->surveys.get() : nullptr;
  const SurveyCache earlier = cache != nullptr ? std::exchange(*cache, {}) : SurveyCache();

  AllFindings parts(chunks.size());
  FlagWriter writer(flags);
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&](std::int64_t i) {
    const auto [block, cells] = chunks[i];
    const auto known = earlier.byFirstCell.find(keyOf(i));
    parts[i] = known != earlier.byFirstCell.end() ? known->second
                                                  : surveyed(problem, blockEntry(flags.tiling(), block), cells);
    const std::scoped_lock lock(writing);
    if (parts[i]->solidCells > 0) writer.add(chunks[i], parts[i]->solidFlags);
    if (cache == nullptr) parts[i]->solidFlags = std::vector<std::uint8_t>();
  });

  writer.flush();

  std::vector<std::int64_t> solidCells(solid.forest().localBlockCount());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    solidCells[slotOf(chunks[i].block)] += parts[i]->solidCells;
    if (cache != nullptr) cache->byFirstCell.emplace(keyOf(i), parts[i]);
  }
  LinkList list = joined(chunks, std::move(parts));
  list.solidCells = std::move(solidCells);
  return list;
}

}  // namespace coppice::lbm::detail
