#pragma once

#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/cells/cover_view.hpp"
#include "coppice/lbm/physics/third_order.hpp"

// What reads or sets the cells of any engine between steps. It reaches them through an accessor with
//   collision, cover, entry(slot), global(address)
//   find(cell)                   its place, which has `address` and `isFluid`
//   Tiles                        how sums go through the cells that it stores; `find` takes what they give, too
//   indexOf(place)               below `storedCells()`
//   load(place)                  the moments before the collision; of no use in a solid
//   start(place, moments, dithers), store(place, written), addDensity(place, amount), accelerate(place, gain)
//   stateSize(), readState(place, values), writeState(place, values)    for checkpoints
namespace coppice::lbm::detail {

/// A cell's state as it arrives from another level.
template <class T>
struct Written {
  Moments<T> moments;
  T relaxationTime;
  ThirdOrder<T> thirdOrder;  ///< Over τ⁻.
};

/// What can be read by cell, in lattice units.
enum class Reading : std::uint8_t { velocity, pressure, viscosity, shearRate, solid, state, notedVelocity };

/// Writes a box of one block in the order of `CellData::read`. All but `solid` is zero in solids.
template <class T, class Access>
struct ReadCells {
  Access access;
  Reading reading;
  int components;
  T unit;
  const Vector3<T>* noted;
  CellBox box;
  void* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const auto place = access.find(box.at(item));
    T* const value = static_cast<T*>(values) + item * components;
    if (reading == Reading::solid) {
      static_cast<std::uint8_t*>(values)[item] = place.isFluid ? 0 : 1;
    } else if (!place.isFluid) {
      for (int k = 0; k < components; ++k) value[k] = 0;
    } else if (reading == Reading::state) {
      access.readState(place, value);
    } else {
      const Vector3<T> found = reading == Reading::notedVelocity ? noted[access.indexOf(place)] : valueAt(place);
      COPPICE_UNROLL
      for (int k = 0; k < 3; ++k) {
        if (k < components) value[k] = found[k] * unit;
      }
    }
  }

  template <class Place>
  COPPICE_KERNEL Vector3<T> valueAt(const Place& place) const {
    const Moments<T> s = access.load(place);
    if (reading == Reading::pressure) return {s[0], 0, 0};
    const Fluid<T> fluid = fluidOf(s);
    if (reading == Reading::velocity) return access.collision.velocityOf(place.address, fluid);
    const T tau = access.collision.at(place.address, access.global(place.address), fluid).relaxationTime;
    if (reading == Reading::shearRate) return {3 * storedStressOf(fluid) / tau, 0, 0};
    return {((tau < T(1e6) ? tau : T(1e6)) - T(0.5)) * T(1.0 / 3), 0, 0};
  }
};

/// Takes the state of a box, or with `noted` its noted velocities, in the order of `CellData::write`.
template <class T, class Access>
struct WriteCells {
  Access access;
  Vector3<T>* noted;
  CellBox box;
  const T* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const auto place = access.find(box.at(item));
    if (noted == nullptr) return access.writeState(place, values + item * access.stateSize());
    if (place.isFluid) noted[access.indexOf(place)] = {values[3 * item], values[3 * item + 1], values[3 * item + 2]};
  }
};

/// Gives each cell of a box its moments.
template <class T, class Access>
struct StartBox {
  Access access;
  CellBox box;
  const Moments<T>* moments;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    access.start(access.find(box.at(item)), moments[item], false);
  }
};

template <class T, class Access>
struct StartUniformly {
  Access access;
  Moments<T> moments;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    access.start(access.find(addressOf(cell)), moments, true);
  }
};

/// Writes the velocity and the excess density as four components.
template <class T, class Access>
struct SampleCells {
  Access access;
  ForestView<T> state;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const auto place = access.find(addressOf(cell));
    const Moments<T> s = access.load(place);
    const Vector3<T> u = access.collision.velocityOf(place.address, fluidOf(s));
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) state(cell, axis) = place.isFluid ? u[axis] : 0;
    state(cell, 3) = place.isFluid ? s[0] : 0;
  }
};

template <class T, class Access>
struct AccelerateCells {
  Access access;
  ForestView<const T> amounts;
  Vector3<T> perUnit;
  bool takesOffHalfStep;  ///< Of the inputs' acceleration, in place of the gain that the others give.

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const auto place = access.find(addressOf(cell));
    if (!place.isFluid) return;
    const Vector3<T> gain =
        takesOffHalfStep ? access.collision.inputs.at(place.address).acceleration * T(-0.5) : perUnit * amounts(cell);
    if (!takesOffHalfStep || gain != Vector3<T>()) access.accelerate(place, gain);
  }
};

/// Copies what the couplings prescribe into the inputs that the layout has for them.
template <class T, class Access>
struct CopyGivenInputs {
  Access access;
  ForestView<const float> acceleration, viscosity, drag;
  T perAcceleration, perViscosity, perDrag;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const InputView<T>& inputs = access.collision.inputs;
    T* const own = inputs.cellAt(addressOf(cell));
    const bool isFluid = access.find(addressOf(cell)).isFluid;
    const auto set = [&](int k, float value, T factor) {
      own[k * inputs.fStride] = isFluid ? static_cast<T>(value) * factor : 0;
    };
    if (const int first = inputs.layout.accelerations[InputLayout::given]; first != InputLayout::absent) {
      COPPICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) set(first + axis, acceleration(cell, axis), perAcceleration);
    }
    if (inputs.layout.viscosity != InputLayout::absent) set(inputs.layout.viscosity, viscosity(cell), perViscosity);
    if (inputs.layout.givenDrag != InputLayout::absent) set(inputs.layout.givenDrag, drag(cell), perDrag);
  }
};

}  // namespace coppice::lbm::detail
