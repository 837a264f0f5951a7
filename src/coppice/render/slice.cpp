#include "coppice/render/slice.hpp"

#include <algorithm>
#include <span>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/render/shown_values.hpp"

namespace coppice::detail {
namespace {

/// For each axis, the indices of the cells that are sampled, in order.
using Picks = std::array<std::vector<std::int64_t>, 3>;

/// The places in `picks` of the cells that lie in `cells`.
CellInterval picksWithin(const Picks& picks, const CellInterval& cells) {
  CellInterval within;
  for (int axis = 0; axis < 3; ++axis) {
    within.min[axis] = std::ranges::lower_bound(picks[axis], cells.min[axis]) - picks[axis].begin();
    within.max[axis] = std::ranges::upper_bound(picks[axis], cells.max[axis]) - picks[axis].begin() - 1;
  }
  return within;
}

struct Found {
  std::int64_t index;
  double value;
};

/// Adds the picked cells that lie in this rank's leaves of a level.
void findOnLevel(const Forest& forest, int level, Picks picks, const CellData& field, std::vector<Found>& found) {
  for (std::vector<std::int64_t>& along : picks) {
    for (std::int64_t& index : along) index >>= forest.levels() - 1 - level;
  }
  const CellInterval domain = CellInterval::ofSize(forest.cells(level));
  const CellInterval all = picksWithin(picks, domain);
  const auto cellOf = [&](const Cell& pick) { return Cell{picks[0][pick.x], picks[1][pick.y], picks[2][pick.z]}; };
  const CellInterval wanted =
      CellInterval{cellOf(all.min), cellOf(all.max)}.intersection(field.region.value_or(domain));
  for (const int block : forest.localBlocks({.level = level, .leavesOnly = true})) {
    for (const CellInterval& chunk : chunksOf(forest.interval(forest.localId(block)).intersection(wanted))) {
      const CellInterval picked = picksWithin(picks, chunk);
      if (picked.empty()) continue;
      const std::vector<double> values = field.readAsDouble(block, chunk);
      picked.forEach([&](const Cell& pick) {
        const std::size_t first = chunk.indexOf(cellOf(pick)) * field.components;
        found.push_back({all.indexOf(pick), shownValue(std::span(values).subspan(first, field.components))});
      });
    }
  }
}

/// The values of the picked cells, with x running fastest, on rank 0.
std::vector<double> gatherValues(const Forest& forest, const Picks& picks, const CellData& field) {
  std::vector<Found> found;
  failTogether(forest.communicator(), [&] {
    for (int level = 0; level < forest.levels(); ++level) findOnLevel(forest, level, picks, field, found);
  });
  found = forest.communicator().gather<Found>(found);
  if (forest.communicator().rank() != 0) return {};
  std::vector<double> values(picks[0].size() * picks[1].size() * picks[2].size(),
                             shownValue<double>(std::vector(field.components, field.absent)));
  for (const auto& [index, value] : found) values[index] = value;
  return values;
}

}  // namespace

Slice gatherSlice(const Forest& forest, const Plane& plane, const std::array<int, 2>& maxSize, const CellData& field,
                  const std::optional<CellData>& solid) {
  Slice slice;
  Picks picks;
  picks[plane.normal] = {plane.layer};
  const CellInterval window = plane.window.value_or(CellInterval::ofSize(forest.cells(forest.levels() - 1)));
  for (int side = 0; side < 2; ++side) {
    const int axis = plane.axes()[side];
    const std::int64_t cells = window.size()[axis];
    const std::int64_t count = std::min<std::int64_t>(cells, maxSize[side]);
    for (std::int64_t i = 0; i < count; ++i)
      picks[axis].push_back(window.min[axis] + (2 * i + 1) * cells / (2 * count));
    slice.size[side] = static_cast<int>(count);
  }

  const std::vector<double> values = gatherValues(forest, picks, field);
  const std::vector<double> solids = solid ? gatherValues(forest, picks, *solid) : std::vector<double>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) slice.samples.push_back({values[i], solids[i] != 0});
  return slice;
}

}  // namespace coppice::detail
