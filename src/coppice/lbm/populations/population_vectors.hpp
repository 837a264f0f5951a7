#pragma once

#include <algorithm>
#include <array>

#include "coppice/device/detail/cpu_choices.hpp"
#include "coppice/device/detail/simd.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/populations/population_bulk.hpp"
#include "coppice/lbm/populations/population_stretch.hpp"
#include "coppice/lbm/populations/population_vector_codec.hpp"
#include "coppice/lbm/populations/relaxation.hpp"
#include "coppice/lbm/populations/row_end.hpp"

namespace coppice::lbm::detail {

/// Runs a population kernel on the CPU, with a cell in each lane of a vector. The bits are those of one cell at a time.
template <class VelocitySet, class T, class N = Simd<T>, class Collide = Relaxation<VelocitySet, T>>
class OnVectors {
 public:
  template <class Codec, StepFrom From>
  static void run(const PopulationKernel<VelocitySet, Codec, Collide, From>& kernel, CellIndex first, CellIndex end) {
    if constexpr (From == StepFrom::home) {
      // The arrays are padded, so the last vector may reach past the last cell.
      Piece<typename Codec::Stored> piece({first, static_cast<int>(end - first)});
      for (int q = 0; q < count; ++q) piece.slots[q] = kernel.arrays[q] + first;
      collide<Codec>(kernel.view, kernel.watch, kernel.collide, piece);
    } else {
      for (CellIndex cell = first; cell < end;) {
        Stretch cells;
        if constexpr (From == StepFrom::swappedAllCells) cells = stretchAt(kernel.view.map, cell, end, lanes);
        cells.count == 0 ? updateGathered<Codec>(kernel, cell) : updateStretch<Codec>(kernel, cells);
        cell += std::max(cells.count, lanes);
      }
    }
  }

 private:
  static constexpr int lanes = N::lanes;
  static constexpr int count = VelocitySet::count;
  static constexpr bool isVarying = std::is_same_v<Collide, VaryingRelaxation<VelocitySet, T>>;
  /// A CPU's own prefetcher does not keep up with so many arrays, nor does its first-level cache hold what lies ahead.
  static constexpr int prefetchedBytes = 1024;

  /// For each direction, where a cell's incoming population lies.
  template <class Stored>
  using Slots = std::array<Stored*, count>;
  template <class Stored>
  using Gathered = std::array<std::array<Stored, lanes>, count>;

  /// A stretch with the slots of its first row.
  template <class Stored>
  struct Piece {
    explicit Piece(const Stretch& stretch) : cells(stretch) {}

    Stretch cells;
    Slots<Stored> slots;  ///< Of the first cell that is no head.
    Slots<Stored> ends;   ///< The head's for a direction along +x, and the tail's for one along -x.
  };

  /// For the directions whose x is one of `X`, finds a cell's slots.
  template <int... X, class Kernel>
  [[gnu::noinline, gnu::flatten]] static void findSlots(const Kernel& kernel, CellIndex cell,
                                                        Slots<typename Kernel::Stored>& slots) {
    kernel.visitSlots(cell, kernel.sourcesOf(cell), [&](int q, auto& slot) {
      if (((VelocitySet::direction(q).x == X) || ...)) slots[q] = &slot;
    });
  }

  template <class Codec, class Kernel>
  static void updateStretch(const Kernel& kernel, const Stretch& cells) {
    Piece<typename Codec::Stored> piece(cells);
    findSlots<-1, 0, 1>(kernel, cells.first + (cells.hasHead ? 1 : 0), piece.slots);
    if (cells.hasHead) findSlots<1>(kernel, cells.first, piece.ends);
    if (cells.hasTail) findSlots<-1>(kernel, cells.first + cells.inRow - 1, piece.ends);
    collide<Codec>(kernel.view, kernel.watch, kernel.collide, piece);
  }

  /// For a vector of any cells.
  template <class Codec, class Kernel>
  [[gnu::flatten]] static void updateGathered(const Kernel& kernel, CellIndex first) {
    using Stored = typename Codec::Stored;
    const PopulationMap& map = kernel.view.map;
    std::array<Slots<Stored>, lanes> ofLanes;
    Gathered<Stored> copies;
    Stored unused = 0;
    bool any = false;
    for (int lane = 0; lane < lanes; ++lane) {
      const CellIndex cell = first + lane;
      const auto take = [&](int q, Stored& slot) {
        ofLanes[lane][q] = &slot;
        copies[q][lane] = slot;
      };
      if (cell < map.count && map.isFluid(cell)) {
        any |= kernel.visitSlots(cell, kernel.sourcesOf(cell), take);
      } else {
        for (int q = 0; q < count; ++q) take(q, unused);
      }
    }
    if (!any) return;
    Piece<Stored> piece({first, lanes});
    for (int q = 0; q < count; ++q) piece.slots[q] = copies[q].data();
    collide<Codec>(kernel.view, kernel.watch, kernel.collide, piece);
    for (int lane = 0; lane < lanes; ++lane) {
      COPPICE_UNROLL
      for (int q = 0; q < count; ++q) *ofLanes[lane][q] = copies[q][lane];
    }
  }

  template <class Codec, class Stored>
  COPPICE_KERNEL static void collide(const PopulationView<T>& view, const Watch& watch, const Collide& collision,
                                     const Piece<Stored>& piece) {
    if constexpr (!isVarying) {
      if (collision.isPlain()) return relax<Codec, true>(view, watch, collision, piece);
    }
    relax<Codec, false>(view, watch, collision, piece);
  }

  /// With one kind of collision in it, the loop keeps its numbers in registers.
  template <class Codec, bool Plain, class Stored>
  [[gnu::noinline, gnu::flatten]] static void relax(const PopulationView<T>& view, const Watch& watch,
                                                    const Collide& given, const Piece<Stored>& piece) {
    using Head = RowEnd<Stored, lanes, 0>;
    using Tail = RowEnd<Stored, lanes, lanes - 1>;
    const Collide collision = given;  // No store can change these copies.
    const Stretch cells = piece.cells;
    const VectorCodec<VelocitySet, Codec, N> codec(view, cells.first, cells.count);
    alignas(N::bytes) Gathered<Stored> copies;
    for (int i = 0, row = 0; i < cells.count; i += lanes) {
      if (i == row + cells.inRow) row = i;
      const bool head = cells.hasHead && i == row;
      const bool tail = cells.hasTail && i + lanes == row + cells.inRow;
      const int at = cells.hasHead ? i - 1 : i;
      const auto slotOf = [&](int q) {
        const int x = VelocitySet::direction(q).x;
        return (x > 0 && head) || (x < 0 && tail) ? copies[q].data() : piece.slots[q] + at;
      };
      if (head)
        forEachAlong<1>([&](int q) { Head::gather(piece.ends[q] + row, piece.slots[q] + i, copies[q].data()); });
      if (tail)
        forEachAlong<-1>([&](int q) { Tail::gather(piece.ends[q] + row, piece.slots[q] + at, copies[q].data()); });
      Populations<VelocitySet, N> f;
      COPPICE_UNROLL
      for (int q = 0; q < count; ++q) {
        __builtin_prefetch(piece.slots[q] + (at + prefetchedBytes / sizeof(Stored)), 0, 2);
        f[q] = codec.load(slotOf(q), q);
      }
      const N density = excessDensityOf<VelocitySet>(f);
      if constexpr (isVarying) {
        collision.relaxFrom(f, view.map, cells.first + i);
      } else {
        collision.relax(f, Plain);
      }
      codec.store(f, i, [&](int q) { return slotOf(count - 1 - q); });
      if (head)
        forEachAlong<1>([&](int q) { Head::scatter(copies[q].data(), piece.ends[q] + row, piece.slots[q] + i); });
      if (tail)
        forEachAlong<-1>([&](int q) { Tail::scatter(copies[q].data(), piece.ends[q] + row, piece.slots[q] + at); });
      if (!allPlausible(density)) report(view, watch, cells.first + i, density);
    }
  }

  template <int X, class Visit>
  COPPICE_KERNEL static void forEachAlong(const Visit& visit) {
    COPPICE_UNROLL
    for (int q = 0; q < count; ++q) {
      if (VelocitySet::direction(q).x == X) visit(q);
    }
  }

  [[gnu::noinline, gnu::cold, gnu::flatten]] static void report(const PopulationView<T>& view, const Watch& watch,
                                                                CellIndex first, const N& density) {
    for (int lane = 0; lane < lanes && first + lane < view.map.count; ++lane) {
      if (!isPlausible(density[lane])) reportImplausible(view, watch, first + lane);
    }
  }

  static bool allPlausible(const N& density) {
    std::array<T, lanes> values;
    density.store(values.data());
    int implausible = 0;
#pragma omp simd reduction(| : implausible)
    for (int lane = 0; lane < lanes; ++lane) implausible |= isPlausible(values[lane]) ? 0 : 1;
    return implausible == 0;
  }
};

/// Defined in wide_population_vectors.hpp, which only an AVX-512 source includes.
template <class VelocitySet, class Codec, StepFrom From, int Bytes>
void relaxOnVectors(
    const PopulationKernel<VelocitySet, Codec, Relaxation<VelocitySet, typename Codec::Number>, From>& kernel,
    CellIndex first, CellIndex end);

/// With AVX-512 where whole vectors lie side by side. Cells that must be gathered would gain nothing.
template <class VelocitySet, class T>
struct OnWideVectors {
  template <class Codec, StepFrom From>
  static void run(const PopulationKernel<VelocitySet, Codec, Relaxation<VelocitySet, T>, From>& kernel, CellIndex first,
                  CellIndex end) {
    if constexpr (From != StepFrom::swappedFluidCells) {
      if (From == StepFrom::home || kernel.view.map.blockCells.x * sizeof(T) % wideVectorBytes == 0)
        return relaxOnVectors<VelocitySet, Codec, From, wideVectorBytes>(kernel, first, end);
    }
    OnVectors<VelocitySet, T>::run(kernel, first, end);
  }
};

}  // namespace coppice::lbm::detail
