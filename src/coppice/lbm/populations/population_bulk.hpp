#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>

#include "coppice/device/detail/gpu_runtime.hpp"
#include "coppice/device/detail/launch.hpp"
#include "coppice/device/detail/opaque.hpp"
#include "coppice/device/detail/prefetch.hpp"
#include "coppice/lbm/cells/step_parts.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/populations/population_view.hpp"

namespace coppice::lbm::detail {

/// Collides and streams the cells of some runs.
template <class T>
class PopulationBulk {
 public:
  virtual ~PopulationBulk() = default;
  virtual void run(Device device, const PopulationView<T>& view, const Watch& watch, const Items& runs,
                   const Progress& progress) const = 0;
};

/// What a CPU thread takes in one piece. Rows of the usual lengths divide it.
inline constexpr int mostCellsAtOnce = 24 * PopulationMap::runLength;

enum class StepFrom : std::uint8_t { home, swappedAllCells, swappedFluidCells };

template <class T>
COPPICE_KERNEL void reportImplausible(const PopulationView<T>& view, const Watch& watch, CellIndex cell) {
  if (!view.map.isFluid(cell)) return;
  const CellAddress address = view.map.addressOf(cell);
  watch.report(address.slot, view.map.global(address));
}

/// A thread takes a cell. From home it does not ask whether that is fluid, as no link leads to one that is not.
template <class VelocitySet, class Codec, class Collide, StepFrom From>
struct PopulationKernel {
  using T = typename Codec::Number;
  using Stored = typename Codec::Stored;
  static constexpr int count = VelocitySet::count;
  /// What a thread keeps to find its slots by. Indices take half the registers of addresses.
  using Sources = std::conditional_t<From == StepFrom::swappedFluidCells, Neighbours<VelocitySet>, RowCells>;

  static constexpr int threads = PopulationMap::runLength;
  /// With half the bytes a thread, it takes more threads to keep the memory busy.
  static constexpr int tilesPerMultiprocessor =
      Codec::rounds && From != StepFrom::swappedFluidCells
          ? (count <= 19 ? 9 : 7)
          : (sizeof(T) * count <= 80 ? 5 : (sizeof(T) * count <= 160 ? 4 : 3));
  struct Shared {};

  PopulationView<T> view;
  Watch watch;
  Collide collide;
  Items runs;
  Populations<VelocitySet, Stored*> arrays;  ///< Of each direction. In a swapped step, as `RowCells` index them.
  int mostTiles = 0;
  CellIndex ahead = 0;  ///< A tile prefetches for the one so many later.
  CellIndex turns = 0;

  PopulationKernel(const PopulationView<T>& from, const Watch& watching, const Collide& collision, const Items& items)
      : view(from), watch(watching), collide(collision), runs(items) {
    for (int q = 0; q < count; ++q) {
      const std::int64_t distance = view.map.template distanceFromRow<VelocitySet>(VelocitySet::direction(q));
      arrays[q] = view.template array<Codec>(q) + (From == StepFrom::home ? 0 : std::min(distance, view.map.stride));
    }
    turns = static_cast<CellIndex>(goesAlongX() ? view.map.turnsAlongX() : runs.count);
  }

  /// Keeps as many bytes under way as the memory serves best. Measured on an H100, whose L2 cache has 50 MiB.
  void pace(int cacheBytes) {
    if (From == StepFrom::swappedFluidCells) return;
    constexpr int runBytes = count * threads * sizeof(Stored);
    ahead = cacheBytes / 24 / runBytes;
    if (count == 19 && sizeof(Stored) == 4) mostTiles = 4;
  }

  COPPICE_KERNEL bool goesAlongX() const {
    return From == StepFrom::swappedAllCells && runs.listed == nullptr && view.map.sideBySide > 1;
  }
  COPPICE_KERNEL CellIndex runAt(CellIndex turn) const {
    return goesAlongX() ? view.map.runAlongX(turn) : static_cast<CellIndex>(runs[turn]);
  }

  COPPICE_KERNEL void operator()(const Tile& tile, Shared& /*shared*/) const {
    const auto turn = static_cast<CellIndex>(tile.index());
    const CellIndex run = runAt(turn);
    if (From != StepFrom::swappedFluidCells && ahead != 0 && turn + ahead < turns)
      prefetch(runAt(turn + ahead), tile.thread());
    const CellIndex cell = run * threads + tile.thread();
    if (From == StepFrom::swappedAllCells ? run != noCell : cell < view.map.count) update(cell);
  }

  COPPICE_KERNEL void prefetch(CellIndex run, unsigned thread) const {
    constexpr unsigned piece = 64 / sizeof(Stored);
    constexpr unsigned pieces = threads / piece;
    const CellIndex reach = From == StepFrom::home ? 0 : view.map.template reach<VelocitySet>();
    const CellIndex first = run * threads - reach;  // Before the first cell, it wraps around.
    if (run == noCell || first >= view.map.count || view.map.count - first < 2 * reach + threads) return;
    for (unsigned i = thread; i < count * pieces; i += threads)
      prefetchOnGpu(arrays[i / pieces] + (first + i % pieces * piece));
  }

  COPPICE_KERNEL Sources sourcesOf(CellIndex cell) const {
    Sources sources{};
    if constexpr (From == StepFrom::swappedAllCells) sources = view.map.template rowAround<VelocitySet>(cell);
    if constexpr (From == StepFrom::swappedFluidCells)
      view.map.template findNeighbours<VelocitySet, false>(cell, sources);
    return sources;
  }

  /// Calls `visit(q, slot)` for each incoming population. False for a cell that is not fluid.
  template <class Visit>
  COPPICE_KERNEL bool visitSlots(CellIndex cell, const Sources& sources, const Visit& visit) const {
    if constexpr (From == StepFrom::home) {
      COPPICE_UNROLL
      for (int q = 0; q < count; ++q) visit(q, arrays[q][cell]);
    } else if constexpr (From == StepFrom::swappedFluidCells) {
      visitNeighbours(cell, sources, visit);
    } else if (sources[1] != noCell) {
      COPPICE_UNROLL
      for (int q = 0; q < count; ++q) visit(count - 1 - q, arrays[q][sources[VelocitySet::direction(q).x + 1]]);
    } else {
      Neighbours<VelocitySet> neighbours;
      if (!view.map.template findNeighbours<VelocitySet, true>(cell, neighbours)) return false;
      visitNeighbours(cell, neighbours, visit);
    }
    return true;
  }

  COPPICE_KERNEL float ditherOf(CellIndex cell) const {
    if (!Codec::rounds) return 0;
    const PopulationMap& map = view.map;
    return Dither::of(view.ditherKeyAt(From == StepFrom::swappedAllCells ? map.addressAt(cell) : map.addressOf(cell)));
  }

  COPPICE_KERNEL void update(CellIndex cell) const {
    Sources sources = sourcesOf(cell);
    const float dither = ditherOf(cell);
    Populations<VelocitySet, typename Codec::Held> loaded;
    if (!visitSlots(cell, sources, [&](int q, const Stored& slot) { loaded[q] = slot; })) return;
    Populations<VelocitySet, T> f = Codec::template decode<VelocitySet>(loaded);
    const bool plausible = isPlausible(excessDensityOf<VelocitySet>(f));
    if constexpr (std::is_invocable_v<const Collide&, Populations<VelocitySet, T>&>) {
      collide(f);
    } else {
      collide(f, view.map, cell);
    }
    const Populations<VelocitySet, Stored> stored = Codec::template encode<VelocitySet>(f, dither);
    // The slots are found again, which costs less than the registers that would hold them.
    makeOpaque(cell);
    COPPICE_UNROLL
    for (std::size_t k = 0; From != StepFrom::home && k < sources.size(); ++k) makeOpaque(sources[k]);
    visitSlots(cell, sources, [&](int q, Stored& slot) { slot = stored[count - 1 - q]; });
    if (!plausible) reportImplausible(view, watch, cell);
  }

 private:
  template <class Visit>
  COPPICE_KERNEL void visitNeighbours(CellIndex cell, const Neighbours<VelocitySet>& neighbours,
                                      const Visit& visit) const {
    COPPICE_UNROLL
    for (int q = 0; q < count; ++q) visit(q, view.template slotOf<VelocitySet, Codec>(cell, neighbours, q));
  }
};

/// `OnHost` runs a kernel over the cells of consecutive runs on the CPU, `mostCellsAtOnce` at most.
template <class VelocitySet, class T, class Collide, class OnHost>
class CollidingBulk final : public PopulationBulk<T> {
 public:
  explicit CollidingBulk(const Collide& collide) : collide_(collide) {}

  void run(Device device, const PopulationView<T>& view, const Watch& watch, const Items& runs,
           const Progress& progress) const override {
    if (runs.count == 0) return;
    if constexpr (std::is_same_v<T, float>) {
      if (view.isFixed) return runWith<FixedPopulations>(device, view, watch, runs, progress);
    }
    runWith<PlainPopulations<T>>(device, view, watch, runs, progress);
  }

 private:
  template <class Codec, StepFrom From>
  using Kernel = PopulationKernel<VelocitySet, Codec, Collide, From>;

  template <class Codec>
  void runWith(Device device, const PopulationView<T>& view, const Watch& watch, const Items& runs,
               const Progress& progress) const {
    if (!view.swapped) return launch(device, Kernel<Codec, StepFrom::home>(view, watch, collide_, runs), progress);
    if (view.map.storesAll())
      return launch(device, Kernel<Codec, StepFrom::swappedAllCells>(view, watch, collide_, runs), progress);
    launch(device, Kernel<Codec, StepFrom::swappedFluidCells>(view, watch, collide_, runs), progress);
  }

  template <class Given>
  static void launch(Device device, Given given, const Progress& progress) {
    if (device.isGpu()) given.pace(gpu::cacheBytes(device.gpuIndex()));
    if (runsTiles(device)) return launchTiles(device, given.turns, given);
#pragma omp parallel if (given.runs.count > 16)
    {
      const Given kernel = given;  // No store can change this copy.
      CellIndex first = 0;
      CellIndex end = 0;
#pragma omp for schedule(static) nowait
      for (std::int64_t i = 0; i < kernel.runs.count; ++i) {
        if (i % 256 == 0) progress();
        const auto next = static_cast<CellIndex>(kernel.runs[i] * PopulationMap::runLength);
        if (next != end || end - first == mostCellsAtOnce) OnHost::run(kernel, std::exchange(first, next), end);
        end = std::min<CellIndex>(next + PopulationMap::runLength, kernel.view.map.count);
      }
      OnHost::run(kernel, first, end);
    }
  }

  Collide collide_;
};

}  // namespace coppice::lbm::detail
