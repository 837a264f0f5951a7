#pragma once

#include <array>

#include "coppice/lbm/cells/cell_address.hpp"
#include "coppice/lbm/physics/forcing.hpp"

namespace coppice::lbm::detail {

/// Where a level's inputs lie among the components of one field. What a flow lacks is `absent`, and takes no memory.
struct InputLayout {
  static constexpr int absent = -1;

  /// Each has three components, and they add up.
  enum Acceleration : std::uint8_t { steady, changing, given, sources };

  /// One component, or one for each axis.
  struct Resistance {
    int first = absent;
    int step = 0;
  };

  std::array<int, sources> accelerations{absent, absent, absent};
  Resistance drag;
  Resistance inertialDrag;
  int givenDrag = absent;
  int viscosity = absent;
  int mixing = absent;
  int components = 0;
};

/// The cells of a block, or of the layer around it, outside which its inputs are zero.
struct InputReach {
  Vector3<int> first;
  Vector3<int> end;

  COPPICE_KERNEL bool holds(int axis, int index) const { return index >= first[axis] && index < end[axis]; }
  COPPICE_KERNEL bool holds(const Vector3<int>& cell) const {
    return holds(0, cell.x) && holds(1, cell.y) && holds(2, cell.z);
  }
};

/// The inputs of a rank's cells, as kernels read them. They are zero in solids, and all but the viscosity and the
/// mixing are zero beyond the domain's faces.
template <class T>
struct InputView {
  T* origin = nullptr;  ///< Null if the flow has none.
  Cell stride;          ///< It is 0 along z in a 2-D flow.
  std::int64_t fStride = 0;
  std::int64_t slotStride = 0;
  const InputReach* reaches = nullptr;  ///< By slot.
  InputLayout layout;

  COPPICE_KERNEL T* cellAt(const CellAddress& a) const {
    return origin + a.slot * slotStride + dot(a.cell.as<std::int64_t>(), stride);
  }
  COPPICE_KERNEL bool reach(const CellAddress& a) const { return origin != nullptr && reaches[a.slot].holds(a.cell); }

  /// `component(k)` gives that of the cell, or of a vector of cells.
  template <class N, class Component>
  COPPICE_KERNEL CellInputs<N> read(const Component& component) const {
    constexpr int absent = InputLayout::absent;
    const auto vector = [&](int first, int step) {
      const N x = component(first);
      return step == 0 ? Vector3<N>{x, x, x} : Vector3<N>{x, component(first + 1), component(first + 2)};
    };
    CellInputs<N> inputs;
    COPPICE_UNROLL
    for (int source = 0; source < InputLayout::sources; ++source) {
      if (layout.accelerations[source] != absent) inputs.acceleration += vector(layout.accelerations[source], 1);
    }
    if (layout.drag.first != absent) inputs.drag = vector(layout.drag.first, layout.drag.step);
    if (layout.givenDrag != absent) inputs.drag += vector(layout.givenDrag, 0);
    inputs.hasInertialDrag = layout.inertialDrag.first != absent;
    if (inputs.hasInertialDrag) inputs.inertialDrag = vector(layout.inertialDrag.first, layout.inertialDrag.step);
    inputs.hasDrag = layout.drag.first != absent || layout.givenDrag != absent || inputs.hasInertialDrag;
    inputs.isIsotropic = layout.drag.step == 0 && layout.inertialDrag.step == 0;
    if (layout.viscosity != absent) inputs.viscosity = component(layout.viscosity);
    inputs.hasMixing = layout.mixing != absent;
    if (inputs.hasMixing) inputs.mixing = component(layout.mixing);
    return inputs;
  }

  COPPICE_KERNEL CellInputs<T> of(const T* cell) const {
    return read<T>([&](int k) { return cell[k * fStride]; });
  }
  COPPICE_KERNEL CellInputs<T> at(const CellAddress& a) const { return reach(a) ? of(cellAt(a)) : CellInputs<T>(); }

  /// For the first `count` lanes of the CPU's vector N, with the cell `addressOf(lane)` in each.
  template <class N, class AddressOf>
  COPPICE_KERNEL CellInputs<N> gather(int count, const AddressOf& addressOf) const {
    std::array<const T*, N::lanes> cells{};
    bool any = false;
    for (int lane = 0; origin != nullptr && lane < count && lane < N::lanes; ++lane) {
      const CellAddress a = addressOf(lane);
      if (reach(a)) cells[lane] = cellAt(a);
      any |= cells[lane] != nullptr;
    }
    if (!any) return {};
    return read<N>([&](int k) {
      std::array<T, N::lanes> values;
      for (int lane = 0; lane < N::lanes; ++lane) values[lane] = cells[lane] == nullptr ? 0 : cells[lane][k * fStride];
      return N::load(values.data());
    });
  }

  /// The same for the cells from `first` on along x.
  template <class N>
  COPPICE_KERNEL CellInputs<N> row(int count, const CellAddress& first) const {
    if (origin == nullptr) return {};
    const InputReach& box = reaches[first.slot];
    const int x = first.cell.x;
    if (!box.holds(1, first.cell.y) || !box.holds(2, first.cell.z) || x >= box.end.x || x + N::lanes <= box.first.x)
      return {};
    if (count < N::lanes)
      return gather<N>(count, [&](int lane) { return CellAddress{first.slot, first.cell + Vector3<int>{lane, 0, 0}}; });
    const T* const cells = cellAt(first);
    return read<N>([&](int k) { return N::load(cells + k * fStride); });
  }
};

}  // namespace coppice::lbm::detail
