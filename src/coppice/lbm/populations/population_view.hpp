#pragma once

#include <array>
#include <cstdint>

#include "coppice/lbm/physics/population_collision.hpp"
#include "coppice/lbm/populations/population_codec.hpp"
#include "coppice/lbm/populations/population_map.hpp"

// One copy of the populations, streamed in place by the AA pattern of Bailey et al. (2009). A step from *home* reads a
// cell's own slots, and writes each back to that of the opposite direction. A step from there, *swapped*, reads from
// the neighbours and writes to them, so all are home again. Either way a cell writes just the slots that it has read.
//
// A cut link uses the cell's own slot of the opposite direction in both steps. After a step that slot holds what went
// out along the link, and the next step takes it for what came back. Left alone, that is halfway bounce-back. Every
// other boundary, and the exchange between ranks, rewrites such slots between the steps.
namespace coppice::lbm::detail {

template <class T>
struct PopulationView {
  /// Stands for a `T&` to what a cell will collide, in any codec. A value that was read from one is stored exactly.
  class Incoming {
   public:
    COPPICE_KERNEL Incoming(const PopulationView& view, CellIndex cell, int direction, std::int64_t slot)
        : view_(view), cell_(cell), direction_(direction), slot_(slot) {}

    COPPICE_KERNEL operator T() const { return view_.read(slot_, direction_); }  // NOLINT(google-explicit-constructor)
    COPPICE_KERNEL void set(T value) const { view_.write(slot_, cell_, direction_, value); }
    COPPICE_KERNEL void add(T amount) const { set(view_.read(slot_, direction_) + amount); }

   private:
    const PopulationView& view_;
    CellIndex cell_;
    int direction_;
    std::int64_t slot_;
  };

  PopulationMap map;
  void* values;
  bool swapped;
  bool isFixed;
  Dither dither;

  template <class Codec>
  COPPICE_KERNEL typename Codec::Stored* array(unsigned q) const {
    return static_cast<typename Codec::Stored*>(values) + std::uint64_t{q} * static_cast<CellIndex>(map.stride);
  }
  COPPICE_KERNEL std::uint32_t ditherKeyAt(const CellAddress& a) const { return dither.keyOf(map.global(a)); }

  /// The slot of a cut link. For the centre, it is the population at rest. Directions go by their index among the 27.
  COPPICE_KERNEL Incoming cutSlot(CellIndex cell, int direction) const {
    return Incoming(*this, cell, oppositeDirection(direction), slot(oppositeDirection(direction), cell));
  }

  /// What a fluid cell has sent in the last step. For a cut link it lasts until the slot is rewritten.
  COPPICE_KERNEL T outgoing(CellIndex cell, int direction) const {
    const CellIndex next = swapped ? noCell : map.neighbourOf(cell, direction);
    return read(next == noCell ? slot(oppositeDirection(direction), cell) : slot(direction, next), direction);
  }

  /// Adds the zeroth and first moments of all that it has sent.
  COPPICE_KERNEL void sumOutgoing(CellIndex cell, T& excessDensity, Vector3<T>& velocity) const {
    for (int direction = 0; direction < directionCount; ++direction) {
      if (!holds(map.lattice.directions, direction)) continue;
      const T f = outgoing(cell, direction);
      excessDensity += f;
      velocity += directionAt(direction).template as<T>() * f;
    }
  }

  /// What it will collide in the next, moving in this direction.
  COPPICE_KERNEL Incoming incoming(CellIndex cell, int direction) const {
    const CellIndex last = swapped ? map.neighbourOf(cell, oppositeDirection(direction)) : noCell;
    return Incoming(*this, cell, direction,
                    last == noCell ? slot(direction, cell) : slot(oppositeDirection(direction), last));
  }

  /// Sets all of those to `valueOf(q)`.
  template <class ValueOf>
  COPPICE_KERNEL void setIncoming(CellIndex cell, const ValueOf& valueOf) const {
    // That at rest comes first, as any other may mark it.
    incoming(cell, centreDirection).set(valueOf(map.lattice.count / 2));
    for (DirectionSet rest = map.lattice.directions ^ 1U << centreDirection; rest != 0; rest &= rest - 1)
      incoming(cell, firstOf(rest)).set(valueOf(map.lattice.numbers[firstOf(rest)]));
  }

  /// Where the incoming q of a fluid cell lies. A step writes the outgoing q where it has read the opposite one.
  template <class VelocitySet, class Codec>
  COPPICE_KERNEL auto& slotOf(CellIndex cell, const Neighbours<VelocitySet>& sources, int q) const {
    const int opposite = VelocitySet::count - 1 - q;
    const bool own = sources[opposite] == noCell;
    CellIndex index = own ? cell : sources[opposite];
    makeOpaque(index);  // Or the choice is made between 64-bit numbers.
    return array<Codec>(own ? q : opposite)[index];
  }

  /// Those to give to `slotOf`.
  template <class VelocitySet>
  COPPICE_KERNEL Neighbours<VelocitySet> sourcesOf(CellIndex cell) const {
    Neighbours<VelocitySet> neighbours;
    if (!swapped) {
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q) neighbours[q] = noCell;
    } else if (map.storesAll()) {
      map.findNeighbours<VelocitySet, true>(cell, neighbours);
    } else {
      map.findNeighbours<VelocitySet, false>(cell, neighbours);
    }
    return neighbours;
  }

  template <class VelocitySet>
  COPPICE_KERNEL Populations<VelocitySet, T> load(CellIndex cell, const Neighbours<VelocitySet>& sources) const {
    return withPopulationCodec<T>(isFixed, [&]<class Codec>(Codec) {
      Populations<VelocitySet, typename Codec::Held> stored;
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q) stored[q] = slotOf<VelocitySet, Codec>(cell, sources, q);
      return Codec::template decode<VelocitySet>(stored);
    });
  }

  /// A fluid cell's state before its collision, as the moment engine would store it.
  COPPICE_KERNEL Moments<T> momentsOf(CellIndex cell) const {
    return withVelocitySet(map.lattice.kind, [&](auto set) {
      using VelocitySet = decltype(set);
      const Populations<VelocitySet, T> f = load<VelocitySet>(cell, sourcesOf<VelocitySet>(cell));
      const T excess = excessDensityOf<VelocitySet>(f);
      const Vector3<T> u = velocityOf<VelocitySet>(f);
      const SymmetricTensor<T> s = scaledSum(excess, outer(u, u), secondMomentsOf<VelocitySet>(f, excess));
      const T pressure = excess * T(1.0 / 3);
      return Moments<T>{excess,
                        fma(excess, u.x, u.x),
                        fma(excess, u.y, u.y),
                        fma(excess, u.z, u.z),
                        s.xx + pressure,
                        s.yy + pressure,
                        s.zz + pressure,
                        s.xy,
                        s.xz,
                        s.yz};
    });
  }

  /// Calls `change(set, f)` on a fluid cell's incoming populations.
  template <class Change>
  COPPICE_KERNEL void change(CellIndex cell, const Change& change) const {
    withVelocitySet(map.lattice.kind, [&](auto set) {
      using VelocitySet = decltype(set);
      const Neighbours<VelocitySet> sources = sourcesOf<VelocitySet>(cell);
      Populations<VelocitySet, T> f = load<VelocitySet>(cell, sources);
      change(set, f);
      withPopulationCodec<T>(isFixed, [&]<class Codec>(Codec) {
        const auto stored = Codec::template encode<VelocitySet>(f, Codec::rounds ? noiseOf(cell, directionCount) : 0);
        COPPICE_UNROLL
        for (int q = 0; q < VelocitySet::count; ++q) slotOf<VelocitySet, Codec>(cell, sources, q) = stored[q];
      });
    });
  }

 private:
  COPPICE_KERNEL std::int64_t slot(int direction, CellIndex cell) const {
    return map.lattice.numbers[direction] * map.stride + cell;
  }

  /// Each `use` between two steps has a dither of its own, and none has that of the steps.
  COPPICE_KERNEL float noiseOf(CellIndex cell, int use) const {
    return Dither::of(ditherKeyAt(map.addressOf(cell)) + (use + 1) * 0x27d4eb2fU);
  }

  COPPICE_KERNEL T read(std::int64_t at, int direction) const {
    if (!std::is_same_v<T, float> || !isFixed) return array<PlainPopulations<T>>(0)[at];
    return FixedPopulations::valueOf(array<FixedPopulations>(0)[at], map.lattice.weights[direction],
                                     direction == centreDirection);
  }

  COPPICE_KERNEL void write(std::int64_t at, CellIndex cell, int direction, T value) const {
    if (!std::is_same_v<T, float> || !isFixed) {
      array<PlainPopulations<T>>(0)[at] = value;
      return;
    }
    const float count = static_cast<float>(value) / FixedPopulations::quantum(map.lattice.weights[direction]);
    // Adding a dither near 1/2 could round a large whole count to the next, and then ranks and restarts would show.
    const std::uint32_t rounded = roundedCount(count, 1, count == std::floor(count) ? 0 : noiseOf(cell, direction));
    array<FixedPopulations>(0)[at] = FixedPopulations::storedOf(rounded);
    if (!countFits(rounded)) array<FixedPopulations>(map.lattice.count / 2)[cell] = FixedPopulations::saturated;
  }
};

}  // namespace coppice::lbm::detail
