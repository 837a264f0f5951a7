#pragma once

#include <cstdint>

#include "coppice/halo/detail/borrowed_view.hpp"
#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/moments/moment_codec.hpp"
#include "coppice/lbm/physics/cumulant.hpp"
#include "coppice/lbm/physics/streaming.hpp"

namespace coppice::lbm::detail {

template <class N>
COPPICE_KERNEL Gaussian<N> relax(const Moments<N>& s, const Fluid<N>& fluid, const Relaxing<N>& relaxing) {
  return relax(s, fluid, relaxing.acceleration, shareKept(relaxing.relaxationTime));
}

/// The stored moments of a rank's own cells.
template <class T>
struct MomentField {
  std::byte* data;
  Vector3<int> stride;  ///< All strides are in words.
  int fStride;
  std::int64_t slotStride;
  const BlockEntry* blocks;
  bool isFixed;
  Dither dither;

  template <class Codec>
  COPPICE_KERNEL typename Codec::Word* words(const CellAddress& a) const {
    return reinterpret_cast<typename Codec::Word*>(data) + a.slot * slotStride + dot(a.cell, stride);
  }

  COPPICE_KERNEL Moments<T> load(const CellAddress& a) const {
    return withCodec<T>(isFixed, [&]<class Codec>(Codec) { return loadMoments<Codec>(words<Codec>(a), fStride); });
  }
  /// Without dither, what `load` has given comes back exactly.
  COPPICE_KERNEL void store(const CellAddress& a, const Moments<T>& s, bool dithers = true) const {
    withCodec<T>(isFixed, [&]<class Codec>(Codec) {
      const float noise = Codec::rounds && dithers ? dither.at(blocks[a.slot].origin + a.cell.as<std::int64_t>()) : 0;
      storeWords(Codec::encode(s, noise), words<Codec>(a), fStride);
    });
  }
  COPPICE_KERNEL void addDensity(const CellAddress& a, T amount) const {
    Moments<T> s = load(a);
    s[0] += amount;
    store(a, s);
  }
};

/// The present state as kernels read it.
template <class T>
struct FlowView {
  BorrowedView<std::byte> moments;  ///< Its strides are in words.
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  bool isFixed;
  Vector3<T> pressureDrive;  ///< With a rheology: the mean of −∇p / ρ between opposite faces that set the pressure.

  template <class Codec>
  COPPICE_KERNEL BorrowedCell<typename Codec::Word> words(int slot, int x, int y, int z) const {
    return moments.template as<typename Codec::Word>()(slot, x, y, z);
  }
  COPPICE_KERNEL Moments<T> at(const CellAddress& a) const {
    return withCodec<T>(isFixed, [&]<class Codec>(Codec) {
      const BorrowedCell<typename Codec::Word> cell = words<Codec>(a.slot, a.cell.x, a.cell.y, a.cell.z);
      return loadMoments<Codec>(cell.first, cell.fStride);
    });
  }
  COPPICE_KERNEL Cell global(const CellAddress& a) const {
    return moments.blocks[a.slot].entry.origin + a.cell.as<std::int64_t>();
  }
  /// For a block's own cells.
  COPPICE_KERNEL bool isSolid(const CellAddress& a) const {
    return solid.block(a.slot)(a.cell.x, a.cell.y, a.cell.z) != 0;
  }

  /// Tells the watch of a fluid cell whose density is implausible.
  COPPICE_KERNEL void check(const CellAddress& a, const Watch& watch) const {
    if (!isPlausible(at(a)[0]) && !isSolid(a)) watch.report(a.slot, global(a));
  }

  /// The populations that a cell sends out in the coming step.
  COPPICE_KERNEL std::array<T, directionCount> outgoing(const CellAddress& a) const {
    const Moments<T> s = at(a);
    const Fluid<T> fluid = fluidOf(s);
    return populationsOf(rawMomentsOf(relax(s, fluid, collision.at(a, global(a), fluid))));
  }
};

}  // namespace coppice::lbm::detail
