#pragma once

#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/populations/population_view.hpp"

namespace coppice::lbm::detail {

/// BGK, TRT or MRT with the same viscosity and acceleration in every cell, but for the turbulence model.
template <class VelocitySet, class T>
struct Relaxation {
  ViscosityModel<T> viscosity;
  Vector3<T> acceleration;
  T shearRate;
  OtherRates<T> others;

  /// BGK or TRT with no turbulence model, which need no second moments.
  COPPICE_KERNEL bool isPlain() const { return viscosity.smagorinsky == 0 && others.higher == 0; }

  COPPICE_KERNEL void operator()(Populations<VelocitySet, T>& f) const { relax(f, isPlain()); }

  template <class N>
  COPPICE_KERNEL void relax(Populations<VelocitySet, N>& f, bool plain) const {
    const N rate = N(shearRate);
    relaxPopulations<VelocitySet>(
        f, excessDensityOf<VelocitySet>(f), velocityOf<VelocitySet>(f), inEachLane<N>(acceleration), plain,
        RelaxationRates<N>{rate, rate, rate, others.odd == 0 ? rate : N(others.odd)}, [&](const Fluid<N>& fluid) {
          return others.beside(N(1) / viscosity.withTurbulence(N(viscosity.relaxationTime), fluid));
        });
  }
};

/// The same with a rheology, inputs or a sponge.
template <class VelocitySet, class T>
struct VaryingRelaxation {
  Collision<T> collision;
  OtherRates<T> others;

  COPPICE_KERNEL bool dependsOnPlace() const {
    return collision.inputs.origin != nullptr || collision.viscosity.spongeRise != 0;
  }

  COPPICE_KERNEL void operator()(Populations<VelocitySet, T>& f, const PopulationMap& map, CellIndex cell) const {
    const CellAddress a = dependsOnPlace() ? map.addressOf(cell) : CellAddress();
    relax(f, collision.inputs.at(a), timeAt(map, a));
  }

  /// For the CPU's vector of the cells from `first` on.
  template <class N>
  COPPICE_KERNEL void relaxFrom(Populations<VelocitySet, N>& f, const PopulationMap& map, CellIndex first) const {
    if (!dependsOnPlace()) return relax(f, CellInputs<N>(), N(collision.viscosity.relaxationTime));
    std::array<CellAddress, N::lanes> cells{map.addressOf(first)};
    const bool isInRow = map.storesAll() && cells[0].cell.x + N::lanes <= static_cast<int>(map.blockCells.x);
    std::array<T, N::lanes> times;
    for (int lane = 0; lane < N::lanes; ++lane) {
      cells[lane] = isInRow ? CellAddress{cells[0].slot, cells[0].cell + Vector3<int>{lane, 0, 0}}
                            : map.addressOf(std::min<CellIndex>(first + lane, map.count - 1));
      times[lane] = timeAt(map, cells[lane]);
    }
    const InputView<T>& inputs = collision.inputs;
    relax(f,
          isInRow ? inputs.template row<N>(N::lanes, cells[0])
                  : inputs.template gather<N>(N::lanes, [&](int lane) { return cells[lane]; }),
          N::load(times.data()));
  }

  COPPICE_KERNEL T timeAt(const PopulationMap& map, const CellAddress& a) const {
    const ViscosityModel<T>& viscosity = collision.viscosity;
    return viscosity.spongeRise == 0 ? viscosity.relaxationTime : viscosity.relaxationTimeAt(map.global(a));
  }

  template <class N>
  COPPICE_KERNEL void relax(Populations<VelocitySet, N>& f, const CellInputs<N>& inputs, N tau) const {
    const Vector3<N> j = velocityOf<VelocitySet>(f);
    relaxPopulations<VelocitySet>(
        f, excessDensityOf<VelocitySet>(f), j, inputs.accelerationFrom(j, inEachLane<N>(collision.acceleration)), false,
        RelaxationRates<N>{}, [&](const Fluid<N>& fluid) {
          const N molecular = collision.viscosity.molecularTime(tau, inputs.viscosity, fluid);
          return others.beside(reciprocalOfNormal(collision.withTurbulence(inputs, molecular, fluid)), molecular);
        });
  }
};

}  // namespace coppice::lbm::detail
