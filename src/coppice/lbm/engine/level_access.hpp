#pragma once

#include "coppice/lbm/engine/level_kernels.hpp"
#include "coppice/lbm/populations/population_view.hpp"

// Each engine's cells, as the kernels of level_kernels.hpp reach them.
namespace coppice::lbm::detail {

template <class T>
struct MomentAccess {
  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  CoverView cover;

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return moments.blocks[slot]; }
  COPPICE_KERNEL bool isFluid(const CellAddress& a) const { return solid(a.slot, a.cell.x, a.cell.y, a.cell.z) == 0; }

  COPPICE_KERNEL bool load(const CellAddress& a, Moments<T>& s) const {
    s = moments.load(a);
    return isFluid(a);
  }
  COPPICE_KERNEL void store(const CellAddress& a, const Written<T>& written) const {
    if (isFluid(a)) moments.store(a, written.moments);
  }
  /// The collision sets the trace of the second moments from the density.
  COPPICE_KERNEL void addDensity(const CellAddress& a, T amount) const {
    if (isFluid(a)) moments.addDensity(a, amount);
  }
};

template <class T>
struct PopulationAccess {
  PopulationView<T> view;
  Collision<T> collision;
  CoverView cover;
  T oddRate;  ///< 0 if it follows the shear rate.

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return view.map.blocks[slot].entry; }
  COPPICE_KERNEL bool isFluid(const CellAddress& a) const { return view.map.find(a) != noCell; }

  COPPICE_KERNEL bool load(const CellAddress& a, Moments<T>& s) const {
    const CellIndex cell = view.map.find(a);
    if (cell != noCell) s = view.momentsOf(cell);
    return cell != noCell;
  }
  COPPICE_KERNEL void store(const CellAddress& a, const Written<T>& written) const {
    const CellIndex cell = view.map.find(a);
    if (cell == noCell) return;
    const T oddTime = oddRate == 0 ? written.relaxationTime : 1 / oddRate;
    view.change(cell, [&](auto set, auto& f) {
      using VelocitySet = decltype(set);
      setMoments<VelocitySet>(f, written.moments);
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q) {
        f[q] += T(VelocitySet::weight(q)) * oddTime *
                thirdOrderAlong(written.thirdOrder, VelocitySet::direction(q), VelocitySet::dimensions);
      }
    });
  }
  COPPICE_KERNEL void addDensity(const CellAddress& a, T amount) const {
    const CellIndex cell = view.map.find(a);
    if (cell == noCell) return;
    for (DirectionSet rest = view.map.lattice.directions; rest != 0; rest &= rest - 1) {
      view.incoming(cell, firstOf(rest)).add(amount * static_cast<T>(view.map.lattice.weights[firstOf(rest)]));
    }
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

}  // namespace coppice::lbm::detail
