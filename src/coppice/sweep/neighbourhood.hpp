#pragma once

#include <cassert>
#include <cstdint>

#include "coppice/device/detail/atomic.hpp"
#include "coppice/device/detail/read_only.hpp"
#include "coppice/halo/detail/halo.hpp"
#include "coppice/sweep/detail/stray_read.hpp"

namespace coppice {
namespace detail {

/// One axis of a cell that a sweep visits, with what the compiler may take for granted about it.
struct SweptAxis {
  int start;       ///< Of the row or column, whose address is then worked out only once.
  int advance;     ///< From there.
  int size;        ///< Of the block.
  int clearBelow;  ///< At least this many of the block's cells lie on each side.
  int clearAbove;

  COPPICE_KERNEL int index() const { return start + advance; }
  /// Known when compiling, for a step that is.
  COPPICE_KERNEL bool mayLeave(int step) const { return step < -clearBelow || step > clearAbove; }
  /// On which side of the block a step ends: -1, 0 or 1.
  COPPICE_KERNEL int side(int step) const {
    if (!mayLeave(step)) return 0;
    return step < 0 ? -static_cast<int>(index() + step < 0) : static_cast<int>(index() + step >= size);
  }
};

struct SweptCell {
  int slot;
  Cell origin;
  SweptAxis x, y, z;
  bool unitStride;  ///< All fields have consecutive elements along x.
  /// Takes the lowest `StrayRead` in a sweep's first run. Elsewhere the compiler knows it for null, and drops the
  /// check.
  std::uint64_t* strayRead = nullptr;

  COPPICE_KERNEL Cell global() const { return Cell{origin.x + x.index(), origin.y + y.index(), origin.z + z.index()}; }

  /// The address of this cell, or of one near it as if it lay in this block.
  template <class T>
  COPPICE_KERNEL T* addressIn(const ForestView<T>& field, int dx = 0, int dy = 0, int dz = 0) const {
    const Cell& stride = field.stride();
    return &field(slot, x.start, y.start, z.start) + (std::int64_t{x.advance} + dx) * (unitStride ? 1 : stride.x) +
           dy * stride.y + (z.advance + dz) * stride.z;
  }
};

template <class T>
struct SweepInput {
  ForestView<const T> field;
  const Shifts* shifts;
  GhostLayers layers;
  int components;
  int number = 0;  ///< Among a sweep's inputs.

  COPPICE_KERNEL bool holds(int dx, int dy, int dz, int f) const {
    return -dx <= layers.low.x && dx <= layers.high.x && -dy <= layers.low.y && dy <= layers.high.y &&
           -dz <= layers.low.z && dz <= layers.high.z && f >= 0 && f < components;
  }
};

/// Valid until the field is next written.
template <class T>
SweepInput<T> sweepInputOf(Pool& pool) {
  return SweepInput<T>{ForestView<const T>(reinterpret_cast<const T*>(pool.data()), pool.slotShape()),
                       Halo::of(pool).shifts(), pool.options().ghostLayers, pool.options().components};
}

/// For kernels that visit cells in no order.
COPPICE_KERNEL SweptCell sweptCellAt(const BlockEntry& block, const Vector3<int>& cell) {
  return SweptCell{block.slot,
                   block.origin,
                   SweptAxis{cell.x, 0, block.size.x, 0, 0},
                   SweptAxis{cell.y, 0, block.size.y, 0, 0},
                   SweptAxis{cell.z, 0, block.size.z, 0, 0},
                   false};
}

}  // namespace detail

/// The values of a field around one cell, as they were before the sweep.
/// A sweep's first run refuses a kernel that reaches further than the field has ghost layers. Debug builds stop any.
template <class T>
class Neighbourhood {
 public:
  COPPICE_KERNEL Neighbourhood(const detail::SweepInput<T>& input, const detail::SweptCell& cell)
      : input_(input), cell_(cell) {}

  COPPICE_KERNEL T operator()() const { return (*this)(0, 0, 0); }
  /// One of the cell's own components.
  COPPICE_KERNEL T operator[](int f) const { return (*this)(0, 0, 0, f); }

  COPPICE_KERNEL T operator()(int dx, int dy, int dz = 0, int f = 0) const {
    if (cell_.strayRead != nullptr && !input_.holds(dx, dy, dz, f)) {
      detail::atomicLower(*cell_.strayRead, detail::StrayRead{input_.number, dx, dy, dz, f}.packed());
      dx = dy = dz = f = 0;
    }
    assert((CellInterval{-input_.layers.low, input_.layers.high}.contains(Cell{dx, dy, dz})) &&
           "a stencil reads past its field's ghost layers");
    assert(f >= 0 && f < input_.components && "a stencil reads a component that its field does not have");
    const T* address = cell_.addressIn(input_.field, dx, dy, dz) + f * input_.field.fStride();
    if (cell_.x.mayLeave(dx) || cell_.y.mayLeave(dy) || cell_.z.mayLeave(dz)) {
      const int region = directionIndex(Direction{cell_.x.side(dx), cell_.y.side(dy), cell_.z.side(dz)});
      address += detail::readOnly(&input_.shifts[cell_.slot][region]);
    }
    return detail::readOnly(address);
  }

  /// The cell's global index, on its level.
  COPPICE_KERNEL Cell cell() const { return cell_.global(); }

 private:
  const detail::SweepInput<T>& input_;
  const detail::SweptCell& cell_;
};

/// Takes a cell's new value: `result = value`, or `result[f] = value` for each component. A kernel must set them all.
template <class T>
class Result {
 public:
  COPPICE_KERNEL Result(const ForestView<T>& field, int components, const detail::SweptCell& cell)
      : first_(cell.addressIn(field)), fStride_(field.fStride()), components_(components), cell_(cell.global()) {}

  COPPICE_KERNEL const Result& operator=(const T& value) const {
    assert(components_ == 1 && "one value is given to a field of several components");
    *first_ = value;
    return *this;
  }

  COPPICE_KERNEL T& operator[](int f) const {
    assert(f >= 0 && f < components_ && "a stencil writes a component that its field does not have");
    return first_[f * fStride_];
  }

  /// The cell's global index, on its level.
  COPPICE_KERNEL Cell cell() const { return cell_; }

 private:
  T* first_;
  std::int64_t fStride_;
  int components_;
  Cell cell_;
};

}  // namespace coppice
