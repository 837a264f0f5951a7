#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "coppice/core/cell_interval.hpp"
#include "coppice/field/detail/tiling.hpp"

namespace coppice::detail {

/// Cuts an interval into boxes that are no larger than `largest` along any axis.
inline std::vector<CellInterval> chunksOf(const CellInterval& cells, const Cell& largest) {
  std::vector<CellInterval> chunks;
  if (cells.empty()) return chunks;
  for (std::int64_t z = cells.min.z; z <= cells.max.z; z += largest.z) {
    for (std::int64_t y = cells.min.y; y <= cells.max.y; y += largest.y) {
      for (std::int64_t x = cells.min.x; x <= cells.max.x; x += largest.x) {
        chunks.push_back(CellInterval::ofSize(largest).shifted({x, y, z}).intersection(cells));
      }
    }
  }
  return chunks;
}

inline constexpr std::int64_t usualChunkCells = std::int64_t{1} << 20;

/// Cuts an interval into boxes of at most `maxCells`, keeping x whole before y and z, so that a large block passes
/// through little host memory.
inline std::vector<CellInterval> chunksOf(const CellInterval& cells, std::int64_t maxCells = usualChunkCells) {
  if (cells.empty()) return {};
  Cell largest;
  for (int axis = 0; axis < 3; ++axis) {
    largest[axis] = std::min(cells.size()[axis], maxCells);
    maxCells /= largest[axis];
  }
  return chunksOf(cells, largest);
}

struct BlockChunk {
  int block = 0;
  CellInterval cells;  ///< In global indices.
};

/// The chunks of all of a rank's blocks, with either limit of `chunksOf`.
template <class Limit = std::int64_t>
std::vector<BlockChunk> localChunks(const Tiling& tiling, const Limit& limit = usualChunkCells) {
  std::vector<BlockChunk> chunks;
  for (const int block : tiling.forest().localBlocks()) {
    for (const CellInterval& cells : chunksOf(tiling.interval(tiling.forest().localId(block)), limit)) {
      chunks.push_back({block, cells});
    }
  }
  return chunks;
}

}  // namespace coppice::detail
