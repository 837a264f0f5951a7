#pragma once

#include "coppice/lbm/engine/cell_kernels.hpp"
#include "coppice/lbm/engine/rotation_kernel.hpp"
#include "coppice/lbm/populations/population_wall_kernels.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// The population engine's cells, as the kernels of engine/cell_kernels.hpp reach them.
template <class T>
struct PopulationAccess {
  using Tiles = ItemTiles;

  struct Place {
    CellAddress address;
    CellIndex index;
    bool isFluid;
  };

  PopulationView<T> view;
  Collision<T> collision;
  CoverView cover;
  OtherRates<T> others;

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return view.map.blocks[slot].entry; }
  COPPICE_KERNEL Cell global(const CellAddress& a) const { return view.map.global(a); }
  COPPICE_KERNEL Place find(const CellAddress& a) const {
    const CellIndex index = view.map.find(a);
    return {a, index, index != noCell};
  }
  COPPICE_KERNEL Place find(std::int64_t stored) const {
    const auto index = static_cast<CellIndex>(stored);
    return {view.map.addressOf(index), index, view.map.isFluid(index)};
  }
  std::int64_t storedCells() const { return view.map.count; }
  COPPICE_KERNEL static std::int64_t indexOf(const Place& place) { return place.index; }

  COPPICE_KERNEL Moments<T> load(const Place& place) const {
    return place.isFluid ? view.momentsOf(place.index) : Moments<T>();
  }

  COPPICE_KERNEL void start(const Place& place, const Moments<T>& s, bool /*dithers*/) const {
    if (place.isFluid) view.change(place.index, [&](auto set, auto& f) { setMoments<decltype(set)>(f, s); });
  }

  COPPICE_KERNEL void store(const Place& place, const Written<T>& written) const {
    const T tau = written.relaxationTime;
    const T oddTime = others.odd == 0 && others.magicNumber == 0 ? tau : 1 / others.beside(1 / tau, tau).odd;
    view.change(place.index, [&](auto set, auto& f) {
      using VelocitySet = decltype(set);
      setMoments<VelocitySet>(f, written.moments);
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q) {
        f[q] += T(VelocitySet::weight(q)) * oddTime *
                thirdOrderAlong(written.thirdOrder, VelocitySet::direction(q), VelocitySet::dimensions);
      }
    });
  }

  COPPICE_KERNEL void addDensity(const Place& place, T amount) const {
    for (DirectionSet rest = view.map.lattice.directions; rest != 0; rest &= rest - 1)
      view.incoming(place.index, firstOf(rest)).add(amount * static_cast<T>(view.map.lattice.weights[firstOf(rest)]));
  }

  COPPICE_KERNEL void accelerate(const Place& place, const Vector3<T>& gain) const {
    view.change(place.index, [&](auto set, auto& f) {
      const Vector3<T> u = velocityOf<decltype(set)>(f);
      blend<decltype(set)>(f, T(1), T(1), T(0), gain, outer(gain, u + u + gain));
    });
  }

  COPPICE_KERNEL int stateSize() const { return view.map.lattice.count; }
  COPPICE_KERNEL void readState(const Place& place, T* values) const {
    for (DirectionSet rest = view.map.lattice.directions; rest != 0; rest &= rest - 1)
      *values++ = view.incoming(place.index, firstOf(rest));
  }
  COPPICE_KERNEL void writeState(const Place& place, const T* values) const {
    if (place.isFluid) view.setIncoming(place.index, [&](int q) { return values[q]; });
  }
};

/// Between the populations and a field with a component for each.
template <class T>
struct CopyPopulations {
  PopulationView<T> view;
  ForestView<T> field;
  bool intoField;

  COPPICE_KERNEL void operator()(const BlockCell& at) const {
    const CellIndex cell = view.map.find(addressOf(at));
    if (cell == noCell) return;
    if (!intoField) return view.setIncoming(cell, [&](int q) { return field(at, q); });
    int q = 0;
    for (DirectionSet rest = view.map.lattice.directions; rest != 0; rest &= rest - 1)
      field(at, q++) = view.incoming(cell, firstOf(rest));
  }
};

/// For `ReadRotation`. No cell knows its neighbours on other ranks, so this takes samples with a ghost layer.
template <class T>
struct PopulationsAround {
  PopulationMap map;
  ForestView<const T> samples;
  const StoredLinks* linked;  ///< In the order of their indices.
  std::int64_t linkedCount;

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return map.blocks[slot].entry; }
  COPPICE_KERNEL bool isFluid(const CellAddress& a) const { return map.find(a) != noCell; }
  COPPICE_KERNEL CutLinks linksOf(const CellAddress& a) const {
    const CellIndex cell = map.find(a);
    const std::int64_t i = countWhile(linkedCount, [&](std::int64_t k) { return linked[k].index < cell; });
    return i < linkedCount && linked[i].index == cell ? CutLinks{i, linked[i].directions} : CutLinks();
  }
  COPPICE_KERNEL Vector3<T> velocityAt(const CellAddress& a) const {
    const auto along = [&](int axis) { return samples(a.slot, a.cell.x, a.cell.y, a.cell.z, axis); };
    return {along(0), along(1), along(2)};
  }
};

/// A cell before a wall, a slip face or a face with a given velocity.
template <class T>
struct MirroredCell {
  CellAddress address;
  Direction outside;
  bool slips;
  Vector3<T> velocity;  ///< Of the face.
};

/// Gives the samples their mirror images beyond those faces.
template <class T>
struct MirrorVelocities {
  ForestView<T> samples;
  const MirroredCell<T>* cells;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const MirroredCell<T> cell = cells[i];
    const Vector3<int> own = cell.address.cell;
    const Vector3<int> ghost = own + cell.outside;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const T u = samples(cell.address.slot, own.x, own.y, own.z, axis);
      samples(cell.address.slot, ghost.x, ghost.y, ghost.z, axis) =
          cell.slips && cell.outside[axis] == 0 ? u : 2 * cell.velocity[axis] - u;
    }
  }
};

}  // namespace coppice::lbm::detail
