#pragma once

#include "coppice/lbm/populations/population_view.hpp"
#include "coppice/lbm/walls/wall_rules.hpp"

// The wall rules on populations. A plain cell needs none, as its slots bounce back by themselves. What any other has
// sent is noted before the exchange, and the rules run after it, when what arrives from upstream is known too.
namespace coppice::lbm::detail {

/// A linked cell, by where its populations are.
struct StoredLinks {
  CellIndex index = 0;
  DirectionSet directions = 0;
};

template <class T>
struct PopulationCells;

/// A linked cell as the rules of wall_rules.hpp see it, in the step that was done last.
template <class T>
class PopulationCell {
 public:
  COPPICE_KERNEL PopulationCell(const PopulationCells<T>& all, std::int64_t i)
      : directions(all.cells[i].directions),
        position(all.view.map.global(all.view.map.addressOf(all.cells[i].index))),
        all_(all),
        index_(all.cells[i].index),
        entry_(all.entries[i]) {
    if (entry_ < 0) return;
    COPPICE_UNROLL
    for (int d = 0; d < directionCount; ++d) {
      if (!holds(all.view.map.lattice.directions, d)) continue;
      const T sent = outgoing(d);
      excessDensity += sent;
      velocity += directionAt(d).as<T>() * sent;
    }
    // The drag of the step that is done is not known any more. Where it is strong, the wall hardly matters.
    acceleration = all.acceleration;
    if (all.inputs.origin != nullptr) acceleration += all.inputs.at(all.view.map.addressOf(index_)).acceleration;
    velocity -= acceleration * T(0.5);
  }

  COPPICE_KERNEL T weight(int d) const { return static_cast<T>(all_.view.map.lattice.weights[d]); }
  /// Of a plain cell, only along cut links.
  COPPICE_KERNEL T outgoing(int d) const { return entry_ < 0 ? returned(d) : all_.noted(entry_, d); }
  /// 0 if the link upstream is cut too.
  COPPICE_KERNEL T slope(int d) const {
    if (holds(directions, oppositeDirection(d))) return 0;
    return all_.view.incoming(index_, d) - outgoing(d) + 3 * weight(d) * dot(directionAt(d).as<T>(), acceleration);
  }
  COPPICE_KERNEL T returned(int d) const { return all_.view.cutSlot(index_, d); }

  DirectionSet directions;
  Cell position;
  T excessDensity = 0;
  T inertia = 1;
  Vector3<T> acceleration;
  Vector3<T> velocity;

 private:
  const PopulationCells<T>& all_;
  CellIndex index_;
  int entry_;
};

template <class T>
struct PopulationCells {
  PopulationView<T> view;
  const StoredLinks* cells;
  const int* entries;  ///< As in `WallView`.
  T* sent;             ///< By direction, then by entry.
  std::int64_t entryCount;
  Vector3<T> acceleration;
  InputView<T> inputs;

  COPPICE_KERNEL T& noted(std::int64_t entry, int d) const {
    return sent[view.map.lattice.numbers[d] * entryCount + entry];
  }
  COPPICE_KERNEL PopulationCell<T> operator()(std::int64_t i) const { return PopulationCell<T>(*this, i); }
};

template <class T>
struct PopulationStates {
  PopulationView<T> view;
  const StoredLinks* cells;
  Collision<T> collision;

  COPPICE_KERNEL LinkedState<T> operator()(std::int64_t i) const {
    const StoredLinks cell = cells[i];
    const CellAddress a = view.map.addressOf(cell.index);
    return LinkedState<T>(cell.directions, a, view.map.global(a), view.momentsOf(cell.index), collision);
  }
};

/// An item is an entry.
template <class T>
struct NoteOutgoing {
  PopulationCells<T> linked;
  const int* detailed;

  COPPICE_KERNEL void operator()(std::int64_t entry) const {
    const CellIndex cell = linked.cells[detailed[entry]].index;
    for (DirectionSet rest = linked.view.map.lattice.directions; rest != 0; rest &= rest - 1) {
      linked.noted(entry, firstOf(rest)) = linked.view.outgoing(cell, firstOf(rest));
    }
  }
};

template <class T>
struct ReturnPopulations {
  PopulationCells<T> linked;
  WallView<T> walls;
  const int* detailed;

  COPPICE_KERNEL void operator()(std::int64_t entry) const {
    const int i = detailed[entry];
    const CellIndex cell = linked.cells[i].index;
    const T mass = applyWalls(walls, i, linked(i), [&](const Crossing<T>& crossing) {
      linked.view.cutSlot(cell, crossing.direction).set(crossing.incoming);
    });
    linked.view.cutSlot(cell, centreDirection).add(mass);
  }
};

}  // namespace coppice::lbm::detail
