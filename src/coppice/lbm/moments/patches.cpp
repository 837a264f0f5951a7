#include "coppice/lbm/moments/patches.hpp"

#include <algorithm>
#include <tuple>

#include "coppice/core/arithmetic.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr int shallowest = 4;

Cell patchCounts(const BlockEntry& block, const Vector3<int>& largest) {
  return {divideRoundingUp(block.size.x, largest.x), divideRoundingUp(block.size.y, largest.y),
          divideRoundingUp(block.size.z, largest.z)};
}

bool touches(const Patch& patch, const TouchesBorder& touchesBorder) {
  return touchesBorder(patch.slot, {patch.first.as<std::int64_t>(), patch.end.as<std::int64_t>() - Cell{1, 1, 1}});
}

std::vector<BlockEntry> blocksOf(const Tiling& tiling) {
  std::vector<BlockEntry> blocks(tiling.forest().localBlockCount());
  for (const int local : tiling.forest().localBlocks()) blocks[slotOf(local)] = blockEntry(tiling, local);
  return blocks;
}

std::int64_t patchCount(const std::vector<BlockEntry>& blocks, const Vector3<int>& largest) {
  std::int64_t count = 0;
  for (const BlockEntry& block : blocks) count += product(patchCounts(block, largest));
  return count;
}

std::vector<Patch> cutBlocks(const std::vector<BlockEntry>& blocks, const Vector3<int>& largest) {
  std::vector<Patch> patches;
  for (const BlockEntry& block : blocks) {
    const Cell counts = patchCounts(block, largest);
    Vector3<int> size = largest;
    size.z = static_cast<int>(divideRoundingUp(block.size.z, counts.z));
    CellInterval::ofSize(counts).forEach([&](const Cell& index) {
      const auto first = Cell{index.x * size.x, index.y * size.y, index.z * size.z}.as<int>();
      if (first.z < block.size.z) patches.push_back({block.slot, first, componentMin(first + size, block.size)});
    });
  }
  return patches;
}

}  // namespace

std::vector<Patch> patchesBySlot(const Tiling& tiling, Vector3<int> largest) {
  return cutBlocks(blocksOf(tiling), largest);
}

std::vector<Patch> quickestPatches(const Tiling& tiling, Vector3<int> largest, int atOnce, std::int64_t launches,
                                   bool leavesRoom) {
  const std::vector<BlockEntry> blocks = blocksOf(tiling);
  if (blocks.empty()) return {};
  const auto planes = [&](const Vector3<int>& size) {
    // Beside its two halo planes, a tile takes about as long as for one more to start.
    return divideRoundingUp(patchCount(blocks, size), atOnce * launches) * (size.z + 3);
  };
  largest.z = static_cast<int>(std::min<std::int64_t>(largest.z, tiling.blockCells().z));
  for (Vector3<int> size = largest; size.z > 0; size.z /= 2) {
    if (planes(size) < planes(largest)) largest = size;
  }
  // The walls' kernels, which then run beside the sweep, take as long as about ten planes.
  for (Vector3<int> size = largest; leavesRoom && size.z <= largest.z + 4; ++size.z) {
    if (5 * patchCount(blocks, size) > 4 * std::int64_t{atOnce}) continue;
    largest = size;
    break;
  }
  std::vector<Patch> patches = cutBlocks(blocks, largest);
  std::ranges::sort(patches, {}, [&](const Patch& patch) {
    const Cell first = blocks[patch.slot].origin + patch.first.as<std::int64_t>();
    return std::tuple(first.z, first.y, first.x);
  });
  return patches;
}

std::vector<std::vector<Patch>> evenShares(std::span<const Patch> patches, int most) {
  std::int64_t total = 0;
  for (const Patch& patch : patches) total += product((patch.end - patch.first).as<std::int64_t>());
  std::vector<std::vector<Patch>> shares(most);
  std::int64_t dealt = 0;
  for (Patch rest : patches) {
    const std::int64_t plane = std::int64_t{rest.end.x - rest.first.x} * (rest.end.y - rest.first.y);
    while (rest.first.z < rest.end.z) {
      const int left = rest.end.z - rest.first.z;
      // The share in which the middle of the shallowest part would lie.
      const std::int64_t share = (dealt + plane * std::min(left, shallowest) / 2) * most / total;
      const std::int64_t room =
          std::max<std::int64_t>(divideRoundingUp((share + 1) * total / most - dealt, plane), shallowest);
      const int depth = room + shallowest > left ? left : static_cast<int>(room);
      shares[share].emplace_back(rest).end.z = rest.first.z + depth;
      rest.first.z += depth;
      dealt += depth * plane;
    }
  }
  std::erase_if(shares, [](const std::vector<Patch>& share) { return share.empty(); });
  return shares;
}

std::vector<Patch> withThinBorder(const std::vector<Patch>& patches, const TouchesBorder& touchesBorder) {
  std::vector<Patch> cut;
  for (Patch patch : patches) {
    Patch low = patch;
    Patch middle = patch;
    Patch high = patch;
    low.end.z = middle.first.z = patch.first.z + shallowest;
    high.first.z = middle.end.z = patch.end.z - shallowest;
    if (middle.end.z - middle.first.z >= 2 * shallowest && !touches(middle, touchesBorder)) {
      if (touches(low, touchesBorder)) patch.first.z = cut.emplace_back(low).end.z;
      if (touches(high, touchesBorder)) patch.end.z = cut.emplace_back(high).first.z;
    }
    cut.push_back(patch);
  }
  return cut;
}

std::int64_t moveBorderFirst(std::vector<Patch>& patches, const TouchesBorder& touchesBorder) {
  const auto isBorder = [&](const Patch& patch) { return touches(patch, touchesBorder); };
  return std::ranges::stable_partition(patches, isBorder).begin() - patches.begin();
}

std::vector<std::int64_t> sortIntoWaves(std::vector<Patch>& patches, int slots) {
  const auto waveOf = [&](const Patch& patch) { return patch.slot / slots; };
  std::ranges::stable_sort(patches, {}, waveOf);
  std::vector<std::int64_t> starts{0};
  for (int wave = 0; starts.back() < std::ssize(patches); ++wave)
    starts.push_back(std::ranges::upper_bound(patches, wave, {}, waveOf) - patches.begin());
  return starts;
}

}  // namespace coppice::lbm::detail
