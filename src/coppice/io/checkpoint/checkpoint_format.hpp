#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "coppice/core/cell_interval.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/io/files/checksum.hpp"

// What the writer and the reader of checkpoints share. docs/formats.md describes the format.
namespace coppice::detail {

inline constexpr std::int64_t checkpointVersion = 1;
inline constexpr const char* versionAttribute = "coppice_checkpoint";
inline constexpr const char* checksumAttribute = "crc32";

/// The values of a piece take no more, unless those of one cell do.
inline constexpr std::int64_t maxPieceBytes = std::int64_t{4} << 20;

/// The file's "forest": the block shape, and then the level and position of each split block. Empty if none is split.
inline std::vector<double> storedForest(const Forest& forest) {
  if (forest.levels() == 1) return {};
  const Point shape = forest.blockCells().as<double>();
  std::vector numbers{shape.x, shape.y, shape.z};
  for (const BlockId& block : forest.trees().splits()) {
    const Point position = block.position.as<double>();
    numbers.insert(numbers.end(), {static_cast<double>(block.level), position.x, position.y, position.z});
  }
  return numbers;
}

/// A row of a `pieces` table: where some rows of the `values` beside it belong.
struct StoredPiece {
  static constexpr int columns = 11;

  std::int64_t level = 0;
  CellInterval cells;
  std::int64_t firstRow = 0;
  std::int64_t rows = 0;
  std::int64_t checksum = 0;     ///< Of those rows.
  std::int64_t ownChecksum = 0;  ///< Of the ten numbers before it.

  std::int64_t expectedOwnChecksum() const {
    return checksumOf(std::as_bytes(std::span(this, 1)).first(sizeof(StoredPiece) - sizeof(ownChecksum)));
  }
};
static_assert(sizeof(StoredPiece) == StoredPiece::columns * sizeof(std::int64_t));

}  // namespace coppice::detail
