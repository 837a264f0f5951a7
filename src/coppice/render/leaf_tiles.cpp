#include "coppice/render/leaf_tiles.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/comm/detail/swap_lists.hpp"
#include "coppice/field/detail/pieces.hpp"
#include "coppice/render/shown_values.hpp"

namespace coppice::detail {
namespace {

using Leaf = LeafTile::Leaf;

/// Large, as each read from a GPU has a fixed cost, and a rim takes many small ones.
constexpr std::int64_t tileEdge = 128;
constexpr std::int64_t batchCells = tileEdge * tileEdge * tileEdge;

/// Cells of one block.
struct Request {
  int level;
  CellInterval cells;
};

void appendValues(const Forest& forest, const CellData& field, const Request& request, std::vector<float>& values) {
  const std::vector<std::byte> bytes = readBox(forest, field, request.cells, request.level);
  visitElementType(field.type, [&]<class T>(T /*zero*/) {
    const std::span all(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
    for (std::size_t first = 0; first < all.size(); first += field.components) {
      values.push_back(static_cast<float>(shownValue(all.subspan(first, field.components))));
    }
  });
}

}  // namespace

LeafTiles::LeafTiles(Forest forest, const CellInterval& window) : forest_(std::move(forest)), windows_{window} {
  while (std::ssize(windows_) < forest_.levels()) windows_.push_back(forest_.trees().refined(windows_.back()));
}

std::vector<LeafTiles::Part> LeafTiles::partsOf(const LeafTile& tile) const {
  const Octrees& trees = forest_.trees();
  const CellInterval wanted = tile.cells().intersection(windows_[tile.level]);
  std::vector<Part> parts;
  trees.forEachPlace(tile.level, wanted, [&](const BlockId& place, const Cell& /*shift*/) {
    const CellInterval cells = trees.interval(place).intersection(wanted);
    // The forest's balance leaves no other case so near to a leaf.
    parts.push_back(trees.holds(place) ? Part{cells, trees.isSplit(place) ? Leaf::finer : Leaf::same, place}
                                       : Part{cells, Leaf::coarser, parentOf(place)});
  });
  return parts;
}

void LeafTiles::forEachBatch(const std::function<void(std::vector<LeafTile>)>& visit) const {
  std::vector<LeafTile> waiting;
  for (int level = 0; level < forest_.levels(); ++level) {
    for (const CellInterval& whole : localBoxes(forest_, level)) {
      const CellInterval box = whole.intersection(windows_[level]);
      if (box.empty()) continue;
      CellInterval{{}, (box.max - box.min) / tileEdge}.forEach([&](const Cell& place) {
        const CellInterval cube = CellInterval::ofSize(Cell{1, 1, 1} * tileEdge).shifted(box.min + place * tileEdge);
        waiting.push_back({level, cube.intersection(box)});
      });
    }
  }
  while (forest_.communicator().allReduce(!waiting.empty(), std::logical_or{})) {
    std::vector<LeafTile> batch;
    for (std::int64_t cells = 0; cells < batchCells && !waiting.empty(); waiting.pop_back()) {
      LeafTile& tile = batch.emplace_back(waiting.back());
      const CellInterval all = tile.cells();
      tile.leaves.resize(all.cellCount(), Leaf::none);
      for (const Part& part : partsOf(tile)) {
        part.cells.forEach([&](const Cell& cell) { tile.leaves[all.indexOf(cell)] = part.leaf; });
      }
      cells += all.cellCount();
    }
    visit(std::move(batch));
  }
}

std::vector<std::vector<float>> LeafTiles::read(const std::vector<LeafTile>& tiles, const CellData& field) const {
  const Communicator& ranks = forest_.communicator();
  const auto forEachRequest = [&](const auto& visit) {
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
      for (const Part& part : partsOf(tiles[tile])) {
        if (part.leaf == Leaf::finer) continue;
        const CellInterval cells = part.leaf == Leaf::same ? part.cells : forest_.trees().coarsened(part.cells);
        visit(tile, part, forest_.rankAt(part.block), Request{part.block.level, cells});
      }
    }
  };

  std::map<int, std::vector<Request>> requests;
  forEachRequest(
      [&](std::size_t, const Part&, int rank, const Request& request) { requests[rank].push_back(request); });
  std::map<int, std::vector<Request>> asked = swapLists(ranks, requests);
  asked[ranks.rank()] = std::move(requests[ranks.rank()]);
  std::map<int, std::vector<float>> answers;
  failTogether(ranks, [&] {
    for (const auto& [rank, list] : asked) {
      for (const Request& request : list) appendValues(forest_, field, request, answers[rank]);
    }
  });
  std::map<int, std::vector<float>> answered = swapLists(ranks, answers);
  answered[ranks.rank()] = std::move(answers[ranks.rank()]);

  std::vector<std::vector<float>> values;
  values.reserve(tiles.size());
  for (const LeafTile& tile : tiles) values.emplace_back(tile.leaves.size());
  std::map<int, std::int64_t> taken;
  forEachRequest([&](std::size_t tile, const Part& part, int rank, const Request& request) {
    const float* const from = &answered[rank][taken[rank]];
    const CellInterval all = tiles[tile].cells();
    part.cells.forEach([&](const Cell& cell) {
      values[tile][all.indexOf(cell)] = from[request.cells.indexOf(part.leaf == Leaf::same ? cell : cell / 2)];
    });
    taken[rank] += request.cells.cellCount();
  });
  return values;
}

}  // namespace coppice::detail
