#pragma once

#include <algorithm>
#include <array>
#include <new>

#include "coppice/lbm/moments/bulk_step.hpp"
#include "coppice/lbm/moments/moment_vectors.hpp"
#include "coppice/lbm/moments/row_runner.hpp"

namespace coppice::lbm::detail {

/// The bulk step on one CPU thread: SIMD vectors along x, marching through the rows of a plane and then along z.
/// What is on its way along y or z waits in buffers that fit the caches. The arithmetic is the GPU's, to the bit.
///
/// A row goes through three passes, each a loop that nearly fits the registers, a few vectors at a time, so that one
/// pass finds the last one's results in the first-level cache. Each function is flattened, so that an AVX-512 source
/// leaves no copy of another's inline function.
template <class Codec, int Bytes>
class RowKernel {
 public:
  using T = typename Codec::Number;

  [[gnu::flatten]] static void run(std::byte* scratch, const BulkStep<T>& step, const Patch& patch,
                                   RowChoices choices) {
    std::launder(reinterpret_cast<RowKernel*>(scratch))->sweep(step, patch, choices);
  }

 private:
  using Word = typename Codec::Word;
  using N = Simd<T, Bytes>;
  using Vectors = MomentVectors<Codec, N>;
  static constexpr int lanes = N::lanes;
  static constexpr int maxWidth = RowRunner<T>::maxWidth;
  static constexpr int maxRows = RowRunner<T>::maxRows;
  static constexpr int maxVectors = maxWidth / lanes;
  static constexpr int vectorsAtOnce = 4;
  /// The last pass also reads two vectors before these, and the one after a row's end.
  static constexpr int ringVectors = vectorsAtOnce + 3;

  /// What earlier rows or planes have sent. `up` is due two later, so odd and even ones have their own.
  template <int Count>
  struct Waiting {
    std::array<std::array<N, Count>, 2> up;
    std::array<N, Count> stay;

    /// Trades what has just been sent for what arrives one row or plane back.
    COPPICE_KERNEL void trade(int parity, Streams<N, Count>& streams, int i) {
      std::swap(up[parity][i], streams.up[i]);
      std::swap(stay[i], streams.stay[i]);
    }
  };

  /// As plain numbers, since GCC copies whole `Simd`s there by way of the stack.
  using Sent = Streams<std::array<T, lanes>, 9>;

  /// The row that is read.
  struct Source {
    BorrowedCell<Word> cells;
    BorrowedCell<Word> upcoming;
    int xStride;
    int width;
    T relaxationTime;
    CellAddress first;
  };

  /// The row that it completes: one back in y and, unless the domain is flat, in z.
  struct Target {
    Word* cells;  ///< Null in the halo planes.
    std::int64_t fStride, yStride;
    int width;  ///< With as much of the row's padding as the last vector covers.
    std::uint32_t key;
    Waiting<6>* waiting;  ///< Null if the domain is flat.
    int parity;
  };

  void sweep(const BulkStep<T>& step, const Patch& patch, RowChoices choices) {
    const Collision<T> collision = step.flow.collision;
    const Sponge& sponge = collision.viscosity.sponge;
    const BorrowedBlock& block = step.flow.moments.blocks[patch.slot];
    const Vector3<int> origin = block.entry.origin.template as<int>();
    const int width = patch.end.x - patch.first.x;
    const int vectors = (width + lanes - 1) / lanes;
    for (int x = 0; x < vectors * lanes; ++x) {
      relaxationTime_[x] = collision.viscosity.relaxationTimeAt(sponge.depth(0, origin.x + patch.first.x + x));
    }
    const auto rowAt = [&](int y, int z) { return step.flow.template words<Codec>(patch.slot, patch.first.x, y, z); };

    const int halo = choices.flat ? 0 : 1;
    for (int z = patch.first.z - halo; z < patch.end.z + halo; ++z) {
      collideSides(step.flow, patch, origin, z);
      for (int y = patch.first.y - 1; y <= patch.end.y; ++y) {
        const int row = y - patch.first.y + 1;
        const int depth = std::max(sponge.depth(1, origin.y + y), sponge.depth(2, origin.z + z));
        const Source source{rowAt(y, z),
                            y < patch.end.y ? rowAt(y + 1, z) : rowAt(patch.first.y - 1, std::min(z + 1, patch.end.z)),
                            block.sliceAt(patch.first.x, y, z).xStride,
                            width,
                            collision.viscosity.relaxationTimeAt(depth),
                            {patch.slot, {patch.first.x, y, z}}};
        const CellAddress first{patch.slot, {patch.first.x, y - 1, z - halo}};
        const Target target{
            row >= 2 && first.cell.z >= patch.first.z ? step.next.template words<Codec>(first) : nullptr,
            step.next.fStride,
            step.next.stride.y,
            std::min(vectors * lanes, step.next.stride.y - patch.first.x),
            step.next.dither.keyOf(origin + first.cell),
            choices.flat ? nullptr : &planes_[std::max(row - 2, 0) * vectors],
            z & 1};
        const bool suspect = sweepRow(collision, source, row, target, choices.pastCaches);
        if (suspect && y >= patch.first.y && y < patch.end.y && z >= patch.first.z && z < patch.end.z) {
          for (int x = 0; x < width; ++x) step.flow.check({patch.slot, {patch.first.x + x, y, z}}, step.watch);
        }
      }
    }
    N::finishStreaming();
  }

  /// True if a density may be implausible.
  COPPICE_KERNEL bool sweepRow(const Collision<T>& collision, const Source& source, int row, const Target& target,
                               bool pastCaches) {
    const int vectors = (source.width + lanes - 1) / lanes;
    N squares = N(0);
    for (int i = 0; i < 9; ++i) N(fromWest_[i][row]).store(sentAlongX(-1).up[i].data());
    for (int first = 0; first < vectors; first += vectorsAtOnce) {
      const int end = std::min(first + vectorsAtOnce, vectors);
      collision.hasRheologyOrInputs() ? relaxVectors<true>(collision, source, first, end, squares)
                                      : relaxVectors<false>(collision, source, first, end, squares);
      streamAlongX(first, end, source.upcoming);
      if (end == vectors) {
        Sent& east = sentAlongX(source.width / lanes);
        for (int i = 0; i < 9; ++i) east.down[i][source.width % lanes] = fromEast_[i][row];
      }
      // A vector waits for what the next one sends down.
      const int from = std::max(first - 1, 0);
      const int to = end == vectors ? end : end - 1;
      const int whole = target.cells == nullptr ? from : std::min(to, target.width / lanes);
      pastCaches ? finishWhole<Vectors::canStream>(from, whole, row & 1, target)
                 : finishWhole<false>(from, whole, row & 1, target);
      if (whole < to) finishOthers(whole, to, row, target);
    }
    T total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += squares[lane];
    return !isPlausible(total);
  }

  /// Up to one vector of cells that do not lie side by side. The other lanes hold fluid at rest.
  template <class CellAt>
  COPPICE_KERNEL static Moments<N> gather(int count, const CellAt& cellAt) {
    std::array<Word, wordCount * lanes> words{};
    for (int lane = 0; lane < count && lane < lanes; ++lane) {
      const BorrowedCell<Word> cell = cellAt(lane);
      for (int w = 0; w < wordCount; ++w) words[w * lanes + lane] = cell[w];
    }
    return Vectors::load(words.data(), lanes);
  }

  /// The two halo columns of a plane, with the vectors along y.
  [[gnu::noinline, gnu::flatten]] void collideSides(const FlowView<T>& flow, const Patch& patch,
                                                    const Vector3<int>& origin, int z) {
    const Collision<T>& collision = flow.collision;
    const ViscosityModel<T>& viscosity = collision.viscosity;
    const int rows = patch.end.y - patch.first.y + 2;
    for (const int x : {patch.first.x - 1, patch.end.x}) {
      for (int row = 0; row < rows; row += lanes) {
        const int y = patch.first.y - 1 + row;
        std::array<T, lanes> tau{};
        for (int lane = 0; lane < lanes; ++lane) {
          tau[lane] = viscosity.relaxationTimeAt(viscosity.sponge.depth(origin + Vector3<int>{x, y + lane, z}));
        }
        const Moments<N> s =
            gather(rows - row, [&](int lane) { return flow.template words<Codec>(patch.slot, x, y + lane, z); });
        const Fluid<N> fluid = fluidOf(s);
        const auto addressOf = [&](int lane) { return CellAddress{patch.slot, {x, y + lane, z}}; };
        const Relaxing<N> relaxing =
            collision.hasRheologyOrInputs()
                ? collision.with(collision.inputs.template gather<N>(rows - row, addressOf), N::load(tau.data()), fluid)
                : collision.plain(N::load(tau.data()), fluid);
        const Streams<N, 9> alongX = splitAlongX(rawMomentsOf(relax(s, fluid, relaxing)));
        COPPICE_UNROLL
        for (int i = 0; i < 9; ++i) {
          if (x < patch.first.x) {
            alongX.up[i].store(&fromWest_[i][row]);
          } else {
            alongX.down[i].store(&fromEast_[i][row]);
          }
        }
      }
    }
  }

  /// The divisions and roots have this short loop to themselves, so that the processor overlaps several vectors' long
  /// waits for them. `squares` sums those of the excess density.
  template <bool Varies>
  [[gnu::noinline, gnu::flatten]] void relaxVectors(const Collision<T>& collision, const Source& source, int first,
                                                    int end, N& squares) {
    const BorrowedCell<Word> cells = source.cells;
    for (int v = first; v < end; ++v) {
      const int x = v * lanes;
      Moments<N> s;
      if (source.xStride == 1 && x + lanes <= source.width) [[likely]] {
        s = Vectors::load(cells.first + x, cells.fStride);
      } else {
        s = gather(source.width - x, [&](int lane) {
          return BorrowedCell<Word>{cells.first + (x + lane) * source.xStride, cells.fStride};
        });
      }
      squares = fma(s[0], s[0], squares);
      const Fluid<N> fluid = fluidOf(s);
      const N tau = max(N::load(&relaxationTime_[x]), N(source.relaxationTime));
      if constexpr (Varies) {
        const CellAddress cell{source.first.slot, source.first.cell + Vector3<int>{x, 0, 0}};
        const CellInputs<N> inputs = collision.inputs.template row<N>(source.width - x, cell);
        relaxed_[v - first] = relax(s, fluid, collision.with(inputs, tau, fluid));
      } else {
        relaxed_[v - first] = relax(s, fluid, collision.plain(tau, fluid));
      }
    }
  }

  /// Ten streams that jump at the end of each row are more than the hardware's prefetcher follows.
  COPPICE_KERNEL static void prefetch(const Word* row, std::int64_t fStride, int vector) {
    COPPICE_UNROLL
    for (int w = 0; w < wordCount; ++w) {
      COPPICE_UNROLL
      for (int x = 0; x < lanes; x += cacheLineBytes / sizeof(Word)) {
        __builtin_prefetch(row + vector * lanes + x + w * fStride, 0, 2);
      }
    }
  }

  COPPICE_KERNEL Sent& sentAlongX(int vector) { return sentAlongX_[static_cast<unsigned>(vector + 1) % ringVectors]; }

  [[gnu::noinline, gnu::flatten]] void streamAlongX(int first, int end, const BorrowedCell<Word> upcoming) {
    for (int v = first; v < end; ++v) {
      prefetch(upcoming.first, upcoming.fStride, v);
      const Streams<N, 9> alongX = splitAlongX(rawMomentsOf(relaxed_[v - first]));
      Sent& sent = sentAlongX(v);
      COPPICE_UNROLL
      for (int i = 0; i < 9; ++i) {
        alongX.up[i].store(sent.up[i].data());
        alongX.down[i].store(sent.down[i].data());
        alongX.stay[i].store(sent.stay[i].data());
      }
    }
  }

  COPPICE_KERNEL MomentsAlongZ<N> tradeAlongY(int vector, int parity) {
    const Sent& west = sentAlongX(vector - 1);
    const Sent& own = sentAlongX(vector);
    const Sent& east = sentAlongX(vector + 1);
    MomentsAlongZ<N> arrived;
    COPPICE_UNROLL
    for (int r = 0; r < 3; ++r) {
      Streams<N, 9> streams;
      COPPICE_UNROLL
      for (int i = r; i < 9; i += 3) {
        streams.up[i] = N::template window<lanes - 1>(N::load(west.up[i].data()), N::load(own.up[i].data()));
        streams.down[i] = N::template window<1>(N::load(own.down[i].data()), N::load(east.down[i].data()));
        streams.stay[i] = N::load(own.stay[i].data());
      }
      turnToY(streams, r);
      COPPICE_UNROLL
      for (int i = r; i < 9; i += 3) rows_[vector].trade(parity, streams, i);
      mergeAlongY(streams, r, arrived);
    }
    return arrived;
  }

  COPPICE_KERNEL static Streams<N, 6> tradeAlongZ(const MomentsAlongZ<N>& m, Waiting<6>* waiting, int vector,
                                                  int parity) {
    Streams<N, 6> alongZ;
    COPPICE_UNROLL
    for (int i = 0; i < 6; ++i) {
      alongZ.split(i, m[i]);
      if (waiting != nullptr) waiting[vector].trade(parity, alongZ, i);
    }
    return alongZ;
  }

  /// Streams along y and z, and stores. With no other case in it, this loop keeps its numbers in registers.
  template <bool PastCaches>
  [[gnu::noinline, gnu::flatten]] void finishWhole(int first, int end, int rowParity, const Target& target) {
    const auto [cells, fStride, yStride, width, key, waiting, parity] = target;
    for (int v = first; v < end; ++v) {
      if (!PastCaches) prefetch(cells + yStride, fStride, v);
      Vectors::template store<PastCaches>(mergeAlongZ(tradeAlongZ(tradeAlongY(v, rowParity), waiting, v, parity)),
                                          key + v * lanes * Dither::alongX, cells + v * lanes, fStride);
    }
  }

  /// The same in the halo, and for a vector within which the row's padding ends.
  [[gnu::noinline, gnu::flatten]] void finishOthers(int first, int end, int row, const Target& target) {
    const auto [cells, fStride, yStride, width, key, waiting, parity] = target;
    for (int v = first; v < end; ++v) {
      const MomentsAlongZ<N> arrived = tradeAlongY(v, row & 1);
      if (row < 2) continue;
      const Streams<N, 6> alongZ = tradeAlongZ(arrived, waiting, v, parity);
      if (cells == nullptr) continue;
      std::array<Word, wordCount * lanes> words;
      Vectors::template store<false>(mergeAlongZ(alongZ), key + v * lanes * Dither::alongX, words.data(), lanes);
      for (int x = v * lanes; x < width; ++x) {
        COPPICE_UNROLL
        for (int w = 0; w < wordCount; ++w) cells[x + w * fStride] = words[w * lanes + x - v * lanes];
      }
    }
  }

  using SideBuffer = std::array<std::array<T, maxRows + 2 + lanes>, 9>;

  // Nothing carries over from one patch to the next: what is read before it is written reaches no cell.
  alignas(Bytes) std::array<Sent, ringVectors> sentAlongX_;
  alignas(Bytes) std::array<T, maxWidth> relaxationTime_;
  SideBuffer fromWest_, fromEast_;
  std::array<Gaussian<N>, vectorsAtOnce> relaxed_;
  std::array<Waiting<9>, maxVectors> rows_;
  std::array<Waiting<6>, std::size_t{maxRows} * maxVectors> planes_;
};

template <class Codec, int Bytes>
RowRunner<typename Codec::Number> rowRunner() {
  return {Bytes / static_cast<int>(sizeof(typename Codec::Number)), sizeof(RowKernel<Codec, Bytes>),
          &RowKernel<Codec, Bytes>::run};
}

}  // namespace coppice::lbm::detail
