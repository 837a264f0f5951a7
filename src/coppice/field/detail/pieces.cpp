#include "coppice/field/detail/pieces.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "coppice/field/detail/chunks.hpp"

namespace coppice::detail {
namespace {

/// Joins the boxes that follow each other along `axis` and have the same cross-section.
std::vector<CellInterval> joinedAlong(int axis, std::vector<CellInterval> boxes) {
  const auto section = [first = (axis + 1) % 3, second = (axis + 2) % 3](const CellInterval& box) {
    return std::tuple(box.min[second], box.max[second], box.min[first], box.max[first]);
  };
  std::ranges::sort(boxes, {}, [&](const CellInterval& box) { return std::tuple(section(box), box.min[axis]); });
  std::vector<CellInterval> joined;
  for (const CellInterval& box : boxes) {
    if (!joined.empty() && section(joined.back()) == section(box) && joined.back().max[axis] + 1 == box.min[axis]) {
      joined.back().max[axis] = box.max[axis];
    } else {
      joined.push_back(box);
    }
  }
  return joined;
}

std::vector<std::byte> filledWithAbsent(const CellData& field, std::int64_t cells) {
  std::vector<std::byte> values(cells * field.cellBytes());
  if (field.absent == 0) return values;
  visitElementType(field.type, [&](auto zero) {
    const auto absent = static_cast<decltype(zero)>(field.absent);
    for (std::size_t at = 0; at < values.size(); at += sizeof(absent))
      std::memcpy(&values[at], &absent, sizeof(absent));
  });
  return values;
}

}  // namespace

std::vector<CellInterval> localBoxes(const Forest& forest, int level) {
  std::vector<CellInterval> boxes;
  for (const BlockId& block : forest.trees().blocksOf(level)) {
    if (forest.isLeaf(block) && forest.rankAt(block) == forest.communicator().rank()) {
      boxes.push_back(forest.interval(block));
    }
  }
  for (int axis = 0; axis < 3; ++axis) boxes = joinedAlong(axis, std::move(boxes));
  return boxes;
}

std::vector<std::byte> readBox(const Forest& forest, const CellData& field, const CellInterval& box, int level) {
  const std::size_t cellBytes = field.cellBytes();
  const CellInterval present = box.intersection(field.region.value_or(box));
  std::vector<std::byte> values = filledWithAbsent(field, box.cellCount());
  std::vector<std::byte> part;
  forest.trees().forEachPlace(level, box, [&](const BlockId& id, const Cell& /*shift*/) {
    const std::optional<int> block = forest.localIndex(forest.find(id).value_or(-1));
    if (!block) return;
    for (const CellInterval& chunk : chunksOf(forest.interval(id).intersection(present))) {
      part.resize(chunk.cellCount() * cellBytes);
      field.read(*block, chunk, part);
      const CellInterval rowStarts{chunk.min, {chunk.min.x, chunk.max.y, chunk.max.z}};
      rowStarts.forEach([&](const Cell& start) {
        std::memcpy(&values[box.indexOf(start) * cellBytes], &part[chunk.indexOf(start) * cellBytes],
                    chunk.size().x * cellBytes);
      });
    }
  });
  return values;
}

}  // namespace coppice::detail
