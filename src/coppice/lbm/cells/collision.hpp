#pragma once

#include "coppice/lbm/cells/input_view.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"

namespace coppice::lbm::detail {

/// How one cell collides.
template <class N>
struct Relaxing {
  N relaxationTime;
  Vector3<N> acceleration;
};

/// All that kernels know of a level's physics.
template <class T>
struct Collision {
  ViscosityModel<T> viscosity;
  Vector3<T> acceleration;
  InputView<T> inputs;

  /// If not, the bulk step takes kernels that know of neither.
  COPPICE_KERNEL bool hasRheologyOrInputs() const { return viscosity.hasRheology() || inputs.origin != nullptr; }

  /// `tau` is the viscosity model's `relaxationTimeAt` the cell.
  template <class N>
  COPPICE_KERNEL Relaxing<N> plain(N tau, const Fluid<N>& fluid) const {
    return {viscosity.withTurbulence(tau, fluid), inEachLane<N>(acceleration)};
  }

  template <class N>
  COPPICE_KERNEL Relaxing<N> with(const CellInputs<N>& given, N tau, const Fluid<N>& fluid) const {
    return {withTurbulence(given, viscosity.molecularTime(tau, given.viscosity, fluid), fluid),
            given.accelerationFrom(fluid.velocity, inEachLane<N>(acceleration))};
  }

  template <class N>
  COPPICE_KERNEL N withTurbulence(const CellInputs<N>& given, N tau, const Fluid<N>& fluid) const {
    return given.hasMixing ? viscosity.withTurbulence(tau, given.mixing, fluid) : viscosity.withTurbulence(tau, fluid);
  }

  COPPICE_KERNEL Relaxing<T> at(const CellAddress& a, const Cell& global, const Fluid<T>& fluid) const {
    const T tau = viscosity.relaxationTimeAt(global);
    return hasRheologyOrInputs() ? withInputsAt(a, tau, fluid) : plain(tau, fluid);
  }

  /// The velocity that the user sees: that in the middle of the collision.
  COPPICE_KERNEL Vector3<T> velocityOf(const CellAddress& a, const Fluid<T>& fluid) const {
    return fluid.velocity + (inputs.reach(a) ? accelerationWithInputs(a, fluid.velocity) : acceleration) * T(0.5);
  }

  COPPICE_RARE_KERNEL Relaxing<T> withInputsAt(const CellAddress& a, T tau, const Fluid<T>& fluid) const {
    return with(inputs.at(a), tau, fluid);
  }
  COPPICE_RARE_KERNEL Vector3<T> accelerationWithInputs(const CellAddress& a, const Vector3<T>& velocity) const {
    return inputs.of(inputs.cellAt(a)).accelerationFrom(velocity, acceleration);
  }
};

}  // namespace coppice::lbm::detail
