#pragma once

#include "coppice/lbm/engine/cell_kernels.hpp"
#include "coppice/lbm/engine/rotation_kernel.hpp"
#include "coppice/lbm/moments/flow_view.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {

/// The moment engine's cells, as the kernels of engine/cell_kernels.hpp reach them. Solid cells deep in a body hold
/// leftovers of the bulk step.
template <class T>
struct MomentAccess {
  using Tiles = CellTiles;

  struct Place {
    CellAddress address;
    bool isFluid;
  };

  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  CoverView cover;
  std::int64_t cells;  ///< Of `solid`.

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return moments.blocks[slot]; }
  COPPICE_KERNEL Cell global(const CellAddress& a) const { return entry(a.slot).origin + a.cell.as<std::int64_t>(); }
  COPPICE_KERNEL Place find(const CellAddress& a) const { return {a, flagOf(a) == 0}; }
  COPPICE_KERNEL Place find(const BlockCell& cell) const { return find(addressOf(cell)); }
  std::int64_t storedCells() const { return cells; }
  COPPICE_KERNEL std::int64_t indexOf(const Place& place) const { return &flagOf(place.address) - &flagOf({}); }

  COPPICE_KERNEL Moments<T> load(const Place& place) const { return moments.load(place.address); }
  COPPICE_KERNEL void start(const Place& place, const Moments<T>& s, bool dithers) const {
    moments.store(place.address, place.isFluid ? s : Moments<T>{}, dithers || !place.isFluid);
  }
  COPPICE_KERNEL void store(const Place& place, const Written<T>& written) const {
    moments.store(place.address, written.moments);
  }
  /// The collision sets the trace of the second moments from the density.
  COPPICE_KERNEL void addDensity(const Place& place, T amount) const { moments.addDensity(place.address, amount); }

  COPPICE_KERNEL void accelerate(const Place& place, const Vector3<T>& gain) const {
    Moments<T> s = load(place);
    const Vector3<T> before{s[1], s[2], s[3]};
    const Vector3<T> after = before + gain * (1 + s[0]);
    COPPICE_UNROLL
    for (int a = 0; a < 3; ++a) {
      s[1 + a] = after[a];
      COPPICE_UNROLL
      for (int b = 0; b < 3; ++b) {
        if (b >= a) s[secondMoment(a, b)] += before[a] * gain[b] + gain[a] * after[b];
      }
    }
    moments.store(place.address, s);
  }

  COPPICE_KERNEL static int stateSize() { return momentCount; }
  COPPICE_KERNEL void readState(const Place& place, T* values) const {
    *reinterpret_cast<Moments<T>*>(values) = load(place);
  }
  COPPICE_KERNEL void writeState(const Place& place, const T* values) const {
    moments.store(place.address, *reinterpret_cast<const Moments<T>*>(values), false);
  }

  COPPICE_KERNEL const std::uint8_t& flagOf(const CellAddress& a) const {
    return solid(a.slot, a.cell.x, a.cell.y, a.cell.z);
  }
};

/// For `ReadRotation`: the cells in place.
template <class T>
struct MomentsAround {
  FlowView<T> flow;
  LinkedCells linked;

  COPPICE_KERNEL const BlockEntry& entry(int slot) const { return flow.moments.blocks[slot].entry; }
  COPPICE_KERNEL bool isFluid(const CellAddress& a) const { return !flow.isSolid(a); }
  COPPICE_KERNEL CutLinks linksOf(const CellAddress& a) const {
    const std::int64_t index = linked.indexOf(a);
    return {index, index < 0 ? 0 : linked.cells[index].directions};
  }
  COPPICE_KERNEL Vector3<T> velocityAt(const CellAddress& a) const {
    return flow.collision.velocityOf(a, fluidOf(flow.at(a)));
  }
};

}  // namespace coppice::lbm::detail
