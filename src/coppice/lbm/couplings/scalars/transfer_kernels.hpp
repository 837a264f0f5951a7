#pragma once

#include <cstdint>

#include "coppice/halo/detail/box_fetch.hpp"
#include "coppice/lbm/couplings/scalars/stencil.hpp"

// Restriction and prolongation. Both keep the mass and the heat of each coarse cell whose finer cells are all of its
// material, keep a uniform value to the bit, and make no new extremum.
namespace coppice::lbm::detail {

/// The components of a fetched cell, after those of its state.
struct Fetched {
  static constexpr int flags = ScalarState::count;
  static constexpr int countToRestrict = flags + 1;
  static constexpr int slopes = flags + 1;
  static constexpr int foreign = slopes + 3;  ///< The value for finer cells of another material.
  static constexpr int countToProlong = foreign + 1;
};

/// For `BoxFetch::start`. To prolong, the ghosts must be current.
template <class T>
struct FetchScalar {
  ScalarView<T> view;
  int axes;
  bool prolongs;

  /// The mean of the neighbours of another material, or else the cell's own value.
  COPPICE_KERNEL T foreignValue(const ScalarStencil<T>& stencil) const {
    T first = stencil.value();
    T excess = 0;
    int count = 0;
    for (int side = 0; side < 2 * axes; ++side) {
      if ((stencil.flags(stencil.across(side)) & ~stencil.flags() & materialBits) == 0) continue;
      if (count++ == 0) first = stencil.value(stencil.across(side));
      excess += stencil.value(stencil.across(side)) - first;
    }
    return count == 0 ? first : first + excess / static_cast<T>(count);
  }

  COPPICE_KERNEL void operator()(int slot, const Vector3<int>& cell, T* first, std::int64_t fStride) const {
    const ScalarStencil<T> stencil(view, slot, cell.x, cell.y, cell.z);
    for (int f = 0; f < ScalarState::count; ++f) first[f * fStride] = stencil.state(f);
    first[Fetched::flags * fStride] = static_cast<T>(stencil.flags());
    if (!prolongs) return;
    for (int axis = 0; axis < 3; ++axis) first[(Fetched::slopes + axis) * fStride] = stencil.slope(axis, axes);
    first[Fetched::foreign * fStride] = foreignValue(stencil);
  }
};

/// Cells of a block, and the fetched cells of the other level that they follow from.
struct TransferredBox {
  int slot = 0;
  Vector3<int> first;
  Vector3<int> size;
  Vector3<int> firstInSource;  ///< In cells of the block's level.
  PackedBox source;
};

template <class T>
struct TransferScalar {
  ForestView<T> state;
  ForestView<const CellFlags> flags;
  const T* fetched;
  int axes;
  bool prolongs;

  struct Source {
    const T* first;
    std::int64_t fStride;

    COPPICE_KERNEL T operator[](int component) const { return first[component * fStride]; }
    COPPICE_KERNEL CellFlags material() const { return static_cast<CellFlags>((*this)[Fetched::flags]) & materialBits; }
  };
  struct Values {
    T value = 0, mass = 0, potential = 0, remainder = 0;
  };

  COPPICE_KERNEL Source sourceAt(const TransferredBox& box, const Vector3<int>& cell) const {
    return {fetched + box.source.offsetOf(cell), box.source.fStride};
  }

  COPPICE_KERNEL Values prolonged(const TransferredBox& box, const Vector3<int>& at, CellFlags material) const {
    const Source coarse = sourceAt(box, at / 2);
    if (coarse.material() != material) return {coarse[Fetched::foreign]};
    T offset = 0;
    for (int axis = 0; axis < axes; ++axis)
      offset += coarse[Fetched::slopes + axis] * T(at[axis] % 2 == 0 ? -0.25 : 0.25);
    return {coarse[ScalarState::value] + offset, coarse[ScalarState::mass], coarse[ScalarState::potential],
            coarse[ScalarState::remainder]};
  }

  /// Takes in the finer cells of any of `materials`, and says whether there were some.
  COPPICE_KERNEL bool average(const TransferredBox& box, const Vector3<int>& at, CellFlags materials,
                              Values& mean) const {
    Values sum;
    int count = 0;
    for (int corner = 0; corner < 1 << axes; ++corner) {
      const Source fine = sourceAt(box, at * 2 + Vector3<int>{corner & 1, corner >> 1 & 1, corner >> 2});
      if ((fine.material() & materials) == 0) continue;
      if (count++ == 0) mean.value = fine[ScalarState::value];
      const T mass = 1 + fine[ScalarState::mass];
      sum.value += mass * (fine[ScalarState::value] - mean.value);
      sum.remainder += mass * fine[ScalarState::remainder];
      sum.mass += fine[ScalarState::mass];
      sum.potential += fine[ScalarState::potential];
    }
    if (count == 0) return false;
    const T cells = static_cast<T>(count);
    const T mass = cells + sum.mass;
    mean = {mean.value + sum.value / mass, sum.mass / cells, sum.potential / cells, sum.remainder / mass};
    return true;
  }

  COPPICE_KERNEL void operator()(const TransferredBox& box, const Vector3<int>& cell) const {
    const Vector3<int> own = box.first + cell;
    const Vector3<int> at = box.firstInSource + cell;
    const CellFlags material = flags(box.slot, own.x, own.y, own.z) & materialBits;
    if (material == 0) return;
    T* const target = &state(box.slot, own.x, own.y, own.z);
    Values values{*target};
    if (prolongs) {
      values = prolonged(box, at, material);
    } else if (!average(box, at, material, values)) {
      average(box, at, materialBits, values);
    }
    target[ScalarState::value * state.fStride()] = values.value;
    target[ScalarState::change * state.fStride()] = 0;
    target[ScalarState::mass * state.fStride()] = material == fluidBit ? values.mass : 0;
    target[ScalarState::potential * state.fStride()] = values.potential;
    target[ScalarState::remainder * state.fStride()] = values.remainder;
  }
};

/// What the fluid's leaves gain: a mass, and `shift + bulge × (value − least) (most − value)`.
struct ContentChange {
  double mass = 0, shift = 0, bulge = 0, least = 0, most = 0;
};

template <class T>
struct ChangeContent {
  ForestView<T> state;
  ForestView<const CellFlags> flags;
  ContentChange by;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    if ((flags(cell) & fluidLeafBit) == 0) return;
    const auto value = static_cast<double>(state(cell, ScalarState::value));
    state(cell, ScalarState::mass) += static_cast<T>(by.mass);
    state(cell, ScalarState::value) += static_cast<T>(by.shift + by.bulge * ((value - by.least) * (by.most - value)));
  }
};

}  // namespace coppice::lbm::detail
