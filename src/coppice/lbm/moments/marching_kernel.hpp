#pragma once

#include <algorithm>
#include <array>

#include "coppice/lbm/moments/bulk_step.hpp"
#include "coppice/lbm/moments/marching_column.hpp"
#include "coppice/lbm/moments/shared_nines.hpp"

namespace coppice::lbm::detail {

/// The bulk step on a GPU. A tile marches along z through a patch of 32 x `Rows` cells a plane.
///
/// Each row is a warp, and two more warps hold the halo rows. Streaming goes along x by shuffles, along y through
/// shared memory, and along z in registers. The halo columns belong to side warps, which run one plane ahead, so that a
/// plane needs only one barrier. A warp that has reached it starts on the next plane's collision before it waits.
template <class Codec, int Rows, int TilesPerMultiprocessor, bool Varies>
struct MarchingKernel {
  using T = typename Codec::Number;
  using Word = typename Codec::Word;

  static constexpr int rows = Rows;
  static constexpr int rowWarps = Rows + 2;
  static constexpr int lanesPerSide = rowWarps <= warpLanes / 2 ? warpLanes / 2 : warpLanes;
  static constexpr int threads = rowWarps * warpLanes + 2 * lanesPerSide;
  static constexpr int tilesPerMultiprocessor = TilesPerMultiprocessor;
  static_assert(rowWarps <= warpLanes);

  template <Closure Needs>
  using Column = MarchingColumn<Codec, threads, Needs>;

  /// What one plane passes between warps. Odd and even planes have their own, as warps may be one plane apart.
  struct Handover {
    SharedNines<T, rowWarps * warpLanes> northwards, southwards;
    std::array<SharedNines<T, lanesPerSide>, 2> fromSide;  ///< West, east.
  };
  struct Shared {
    std::array<Handover, 2> handover;
    typename Column<Closure::plain>::Staged staged;
    SplitBarrier sent;
  };

  BulkStep<T> step;
  const Patch* patches;

  COPPICE_KERNEL void operator()(const Tile& tile, Shared& shared) const {
    tile.prepare(shared.sent, threads / warpLanes);
    const Patch patch = patches[tile.index()];
    // NOLINTBEGIN(bugprone-branch-clone): the first two keep the other versions from being compiled.
    if constexpr (!Varies) {
      march<Closure::plain>(tile, shared, patch);
    } else if constexpr (Rows < 16) {  // With registers to spare, one version serves, and builds sooner.
      march<Closure::any>(tile, shared, patch);
    } else if (meetsInputs(patch)) {
      march<Closure::any>(tile, shared, patch);
    } else if (step.flow.collision.viscosity.hasRheology()) {
      march<Closure::rheology>(tile, shared, patch);
    } else {
      march<Closure::plain>(tile, shared, patch);
    }
    // NOLINTEND(bugprone-branch-clone)
  }

  /// With its halo.
  COPPICE_KERNEL bool meetsInputs(const Patch& patch) const {
    const InputView<T>& inputs = step.flow.collision.inputs;
    if (inputs.origin == nullptr) return false;
    const InputReach reach = inputs.reaches[patch.slot];
    const auto meets = [&](int axis) {
      return reach.first[axis] <= patch.end[axis] && reach.end[axis] >= patch.first[axis];
    };
    return reach.first.x != reach.end.x && meets(0) && meets(1) && meets(2);
  }

  template <Closure Needs>
  COPPICE_KERNEL void march(const Tile& tile, Shared& shared, const Patch& patch) const {
    if (const int warp = tile.warp(); warp >= rowWarps) {
      marchSides<Needs>(tile, shared, patch);
    } else if (warp == 0 || patch.first.y + warp > patch.end.y) {
      marchHalo<Needs>(tile, shared, patch, warp);
    } else {
      marchRow<Needs>(tile, shared, patch, warp);
    }
  }

  template <Closure Needs>
  COPPICE_KERNEL void marchSides(const Tile& tile, Shared& shared, const Patch& patch) const {
    const int row = tile.thread() % lanesPerSide;
    const bool east = tile.thread() >= threads - lanesPerSide;
    Column<Needs> column(tile, shared.staged, step.flow, patch, east ? warpLanes : -1, std::min(row, rowWarps - 1) - 1);
    for (int plane = 0; plane <= column.planes(); ++plane) {
      const Streams<T, 9> alongX = splitAlongX(rawMomentsOf(column.relaxed(plane)));
      if (plane >= 2) tile.await(shared.sent, plane - 2);
      if (east) {
        shared.handover[plane & 1].fromSide[1].store(row, alongX.down);
      } else {
        shared.handover[plane & 1].fromSide[0].store(row, alongX.up);
      }
      if (plane == 0) {
        tile.barrier();
      } else {
        tile.arrive(shared.sent);
      }
    }
    tile.await(shared.sent, column.planes() - 1);
  }

  template <Closure Needs>
  COPPICE_KERNEL void marchHalo(const Tile& tile, Shared& shared, const Patch& patch, int row) const {
    Column<Needs> column(tile, shared.staged, step.flow, patch, tile.lane(), row - 1);
    Gaussian<T> cell = column.relaxed(0);
    tile.barrier();
    for (int plane = 0; plane < column.planes(); ++plane) {
      Handover& handover = shared.handover[plane & 1];
      const Streams<T, 9> alongY = streamedAlongX(tile, handover, row, cell);
      if (row == 0) {
        handover.northwards.store(tile.thread(), alongY.up);
      } else {
        handover.southwards.store(tile.thread(), alongY.down);
      }
      tile.arrive(shared.sent);
      cell = column.relaxed(plane + 1);
      tile.await(shared.sent, plane);
    }
  }

  template <Closure Needs>
  COPPICE_KERNEL void marchRow(const Tile& tile, Shared& shared, const Patch& patch, int row) const {
    Column<Needs> column(tile, shared.staged, step.flow, patch, tile.lane(), row - 1);
    const CellAddress first{patch.slot, patch.first + Vector3<int>{tile.lane(), row - 1, 0}};
    const bool writes = first.cell.x < patch.end.x;
    // Plane 2 completes the first cell.
    Word* target = step.next.template words<Codec>(first) - 2 * step.next.stride.z;
    std::uint32_t key = step.next.dither.keyOf(step.flow.global(first)) - 2 * Dither::alongZ;

    Streams<T, 6> behind{};  // What the plane before this one has sent.
    std::array<T, 6> upFromTwoBehind{};
    Gaussian<T> cell = column.relaxed(0);
    tile.barrier();
    COPPICE_UNROLL_TWICE
    for (int plane = 0; plane < column.planes(); ++plane) {
      Handover& handover = shared.handover[plane & 1];
      Streams<T, 9> alongY = streamedAlongX(tile, handover, row, cell);
      handover.northwards.store(tile.thread(), alongY.up);
      handover.southwards.store(tile.thread(), alongY.down);
      tile.arrive(shared.sent);
      cell = column.relaxed(plane + 1);
      tile.await(shared.sent, plane);

      alongY.up = handover.northwards.load(tile.thread() - warpLanes);
      alongY.down = handover.southwards.load(tile.thread() + warpLanes);
      MomentsAlongZ<T> m;
      COPPICE_UNROLL
      for (int r = 0; r < 3; ++r) mergeAlongY(alongY, r, m);
      Streams<T, 6> alongZ;
      COPPICE_UNROLL
      for (int i = 0; i < 6; ++i) alongZ.split(i, m[i]);
      const Moments<T> result = mergeAlongZ<T>({upFromTwoBehind, alongZ.down, behind.stay});
      upFromTwoBehind = behind.up;
      behind = alongZ;
      const typename Codec::Words words = Codec::encode(result, Dither::of(key), StreamedShare());
      if (writes && plane >= 2) store(words, target);
      target += step.next.stride.z;
      key += Dither::alongZ;
    }

    if (!writes || !column.isSuspect()) return;
    for (CellAddress a = first; a.cell.z < patch.end.z; ++a.cell.z) step.flow.check(a, step.watch);
  }

  /// Rotates the warp, and splits what has arrived along y. What would leave at one end is first replaced by what
  /// enters at the other.
  COPPICE_KERNEL static Streams<T, 9> streamedAlongX(const Tile& tile, const Handover& handover, int row,
                                                     const Gaussian<T>& cell) {
    Streams<T, 9> streams = splitAlongX(rawMomentsOf(cell));
    if (tile.lane() == warpLanes - 1) streams.up = handover.fromSide[0].load(row);
    if (tile.lane() == 0) streams.down = handover.fromSide[1].load(row);
    COPPICE_UNROLL
    for (int i = 0; i < 9; ++i) {
      streams.up[i] = tile.shuffle(streams.up[i], tile.lane() - 1);
      streams.down[i] = tile.shuffle(streams.down[i], tile.lane() + 1);
    }
    COPPICE_UNROLL
    for (int r = 0; r < 3; ++r) turnToY(streams, r);
    return streams;
  }

  /// Where the memory bounds the step, streaming stores leave more of the cache to the halo cells.
  COPPICE_KERNEL void store(const typename Codec::Words& words, Word* target) const {
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w, target += step.next.fStride) {
      if constexpr (Codec::rounds) {
        *target = words[w];
      } else {
        storeStreaming(target, words[w]);
      }
    }
  }
};

/// For cards with the shared memory of an A100 or H100.
template <class Codec, bool Varies = false>
using LargeMarchingKernel = MarchingKernel<Codec, sizeof(typename Codec::Number) == 4 ? 16 : 8, 1, Varies>;

/// For every card, and for blocks with few rows.
template <class Codec, bool Varies = false>
using SmallMarchingKernel = MarchingKernel<Codec, sizeof(typename Codec::Number) == 4 ? 4 : 2, 2, Varies>;

}  // namespace coppice::lbm::detail
