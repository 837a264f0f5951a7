#pragma once

#include "coppice/lbm/cells/input_view.hpp"

namespace coppice::lbm::detail {

/// Takes the first components of a box of cells, with those running fastest.
template <class T>
struct WriteInputs {
  InputView<T> inputs;
  CellBox box;
  int components;
  const double* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    T* const cell = inputs.cellAt(box.at(item));
    for (int k = 0; k < components; ++k) cell[k * inputs.fStride] = static_cast<T>(values[item * components + k]);
  }
};

template <class T>
struct SharedCell {
  CellAddress address;
  T share;
};

/// Adds one zone's acceleration at a time to its cells, or clears them.
template <class T>
struct AddChangingAcceleration {
  InputView<T> inputs;
  const SharedCell<T>* cells;
  const Vector3<T>* values;  ///< For each cell. Null if `uniform` holds for all.
  Vector3<T> uniform;
  bool clears;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const Vector3<T> gain = (values == nullptr ? uniform : values[item]) * cells[item].share;
    T* value = inputs.cellAt(cells[item].address) + inputs.layout.accelerations[InputLayout::changing] * inputs.fStride;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis, value += inputs.fStride) *value = clears ? 0 : *value + gain[axis];
  }
};

}  // namespace coppice::lbm::detail
