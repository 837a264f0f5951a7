#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/couplings/heat_boundary.hpp"

// Finite volumes on the flow's cells, in lattice units. docs/heat.md explains the method.
namespace coppice::lbm::detail {

/// The components of the state. Neighbours read all but the last.
struct HeatState {
  static constexpr int temperature = 0;  ///< Its excess over a base.
  static constexpr int change = 1;       ///< Of the temperature in the last step.
  static constexpr int mass = 2;         ///< What has come through the cell's sides: an excess density.
  static constexpr int potential = 3;    ///< The fading sum over time of the mass's departure from the flow's density.
  static constexpr int remainder = 4;    ///< What rounding has kept out of the temperature.
  static constexpr int count = 5;
};

/// The components of the flow after its velocity.
struct Carrier {
  static constexpr int density = 3;
  static constexpr int eddyDiffusivity = 4;
};

/// What a cell receives in a step.
template <class T>
struct HeatBalance {
  T heat = 0;  ///< Beyond what `mass` would bring at the cell's own temperature, so it is zero where that is uniform.
  T mass = 0;
  T implicitConductance = 0;  ///< To walls so near that the cell's new temperature must drive the flux.
};

/// The present state as kernels read it. The state and the flow have one shape, and `sides` has its strides.
template <class T>
struct HeatView {
  ForestView<const T> state;
  ForestView<const T> flow;
  ForestView<const OpenSides> sides;
  T diffusivity;
  T duration;  ///< Of this step, in the flow's steps.
};

/// A cell and its neighbours along the axes, which are named by their offsets in memory.
template <class T>
class HeatStencil {
 public:
  COPPICE_KERNEL HeatStencil(const HeatView<T>& view, int slot, int x, int y, int z)
      : state_(&view.state(slot, 0, y, z) + x),
        flow_(&view.flow(slot, 0, y, z) + x),
        sides_(&view.sides(slot, 0, y, z) + x),
        yStride_(view.state.stride().y),
        zStride_(view.state.stride().z),
        fStride_(view.state.fStride()),
        diffusivity_(view.diffusivity),
        duration_(view.duration) {}

  COPPICE_KERNEL T state(int component, std::int64_t at = 0) const { return state_[at + component * fStride_]; }
  COPPICE_KERNEL T flow(int component, std::int64_t at = 0) const { return flow_[at + component * fStride_]; }
  COPPICE_KERNEL std::int64_t stride(int axis) const { return axis == 0 ? 1 : (axis == 1 ? yStride_ : zStride_); }
  COPPICE_KERNEL bool isOpen(int side, std::int64_t at = 0) const { return (sides_[at] & (1 << side)) != 0; }

  /// Adds what comes from the two neighbours along an axis.
  COPPICE_KERNEL void addNeighbours(int axis, HeatBalance<T>& balance) const {
    const Crossing lower = crossing(axis, -stride(axis));
    const Crossing upper = crossing(axis, 0);
    balance.heat +=
        (lower.heat - larger(lower.mass, 0) * lower.rise) - (upper.heat + smaller(upper.mass, 0) * upper.rise);
    balance.mass += lower.mass - upper.mass;
  }

  /// What enters by conduction in one of the flow's steps.
  COPPICE_KERNEL T conduction(const HeatLink& link, T value) const {
    const T weight = static_cast<T>(link.weight);
    if (link.given == HeatLink::Given::flux) return weight * value;
    return link.given == HeatLink::Given::temperature ? weight * diffusivity_ * excessOf(value) : 0;
  }

  COPPICE_KERNEL void addLink(const HeatLink& link, T value, HeatBalance<T>& balance) const {
    T inflow = 0;
    if (link.passage != HeatLink::Passage::closed) {
      const T carried = link.side % 2 == 0 ? momentum(link.side / 2, 0) : -momentum(link.side / 2, 0);
      inflow = carried - (link.passage == HeatLink::Passage::free ? 1 : std::fabs(carried)) * correction(0);
    }
    balance.mass += duration_ * inflow;
    if (link.given != HeatLink::Given::temperature) {
      balance.heat += duration_ * conduction(link, value);
      return;
    }
    const T conductance = static_cast<T>(link.weight) * diffusivity_;
    // Fluid that leaves faster than heat diffuses back never feels the value.
    balance.heat += duration_ * larger(conductance + inflow, 0) * excessOf(value);
    balance.implicitConductance += duration_ * larger(conductance - 2 * diffusivity_, 0);
  }

  /// `next` is the cell's first component in the other copy of the state.
  COPPICE_KERNEL void write(const HeatBalance<T>& balance, T* next) const {
    const T mass = state(HeatState::mass) + balance.mass;
    const T exact = balance.heat / (larger(1 + mass, T(0.25)) + balance.implicitConductance);
    // The far tail of a front would be subnormal, which is slow.
    constexpr T negligible = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
    const T change = std::fabs(exact) < negligible ? 0 : exact;
    // Kahan's summation. Without it, fp32 stops short of a steady state, where the changes are below its last digit.
    const T owed = change + state(HeatState::remainder);
    const T temperature = state(HeatState::temperature) + owed;
    const T remainder = owed - (temperature - state(HeatState::temperature));
    const T potential = state(HeatState::potential) +
                        duration_ * (T(summingRate) * departure(0) - T(fadingRate) * state(HeatState::potential));
    next[HeatState::temperature * fStride_] = temperature;
    next[HeatState::change * fStride_] = change;
    next[HeatState::mass * fStride_] = mass;
    next[HeatState::potential * fStride_] = std::fabs(potential) < negligible ? 0 : potential;
    next[HeatState::remainder * fStride_] = remainder;
  }

 private:
  // The departure obeys a damped wave equation. It is stable for summingRate < spreadingRate < 1/6, and a lasting
  // source leaves a departure 200 times smaller than spreading alone would.
  static constexpr double spreadingRate = 0.1;
  static constexpr double summingRate = 0.02;
  static constexpr double fadingRate = 0.001;

  /// What passes from a cell to its upper neighbour in this step. Both compute it alike, so nothing is lost.
  struct Crossing {
    T mass;
    T heat;  ///< Beyond what `mass` carries at the upwind cell's temperature.
    T rise;  ///< Of the temperature.
  };

  COPPICE_KERNEL static T larger(T a, T b) { return a > b ? a : b; }
  COPPICE_KERNEL static T smaller(T a, T b) { return a < b ? a : b; }

  COPPICE_KERNEL T excessOf(T value) const { return value - state(HeatState::temperature); }
  COPPICE_KERNEL T momentum(int axis, std::int64_t at) const {
    return (1 + flow(Carrier::density, at)) * flow(axis, at);
  }
  COPPICE_KERNEL T departure(std::int64_t at) const { return state(HeatState::mass, at) - flow(Carrier::density, at); }
  /// Mass flows down its gradient. That takes out the divergence which interpolating the momentum puts in.
  COPPICE_KERNEL T correction(std::int64_t at) const {
    return state(HeatState::potential, at) + T(spreadingRate) * departure(at);
  }

  /// Every value is loaded before any is chosen, so that the CPU's loop has no branch.
  COPPICE_KERNEL Crossing crossing(int axis, std::int64_t a) const {
    const std::int64_t b = a + stride(axis);
    const T mass = T(0.5) * (momentum(axis, a) + momentum(axis, b)) + (correction(a) - correction(b));
    const T diffusivity =
        diffusivity_ + T(0.5) * (flow(Carrier::eddyDiffusivity, a) + flow(Carrier::eddyDiffusivity, b));
    const T rise = state(HeatState::temperature, b) - state(HeatState::temperature, a);
    const T riseBefore = state(HeatState::temperature, a) - state(HeatState::temperature, a - stride(axis));
    const T riseBeyond = state(HeatState::temperature, b + stride(axis)) - state(HeatState::temperature, b);
    const T changeBefore = state(HeatState::change, a);
    const T changeBeyond = -state(HeatState::change, b);
    const OpenSides sidesBefore = sides_[a] >> (2 * axis);
    const OpenSides sidesBeyond = sides_[b] >> (2 * axis);

    // The parabola through two cells upwind and one downwind, half a step ahead. A wall upwind leaves a line.
    const bool forwards = mass > 0;
    const bool hasUpwind = (forwards ? sidesBefore & 1 : sidesBeyond & 2) != 0;
    const T farRise = forwards ? riseBefore : riseBeyond;
    const T upwindRise = hasUpwind ? farRise : 0;
    const T offset = T(1.0 / 3) * rise + T(1.0 / 6) * (hasUpwind ? farRise : rise) +
                     T(0.5) * (forwards ? changeBefore : changeBeyond);

    // Within these limits, each new temperature is a mean of old ones. Diffusion widens them, so that a resolved
    // extremum is not clipped.
    const T speed = std::fabs(mass);
    const T room = diffusivity * std::fabs(rise);
    const T most = smaller(larger(speed * upwindRise, 0) + room, speed * std::fabs(rise));
    const T least = larger(smaller(speed * upwindRise, 0) - room, -speed * std::fabs(rise));
    const T heat = larger(smaller(speed * offset, most), least) - diffusivity * rise;

    const bool open = ((sidesBefore >> 1) & sidesBeyond & 1) != 0;
    return {open ? duration_ * mass : 0, open ? duration_ * heat : 0, open ? rise : 0};
  }

  const T* state_;
  const T* flow_;
  const OpenSides* sides_;
  std::int64_t yStride_, zStride_, fStride_;
  T diffusivity_;
  T duration_;
};

/// Advances every cell as if the fluid's bounds were all insulated walls.
template <class T, int Axes>
struct AdvanceHeat {
  HeatView<T> view;
  ForestView<T> next;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const HeatStencil<T> stencil(view, cell.slot, cell.x, cell.y, cell.z);
    HeatBalance<T> balance;
    stencil.addNeighbours(0, balance);
    stencil.addNeighbours(1, balance);
    if constexpr (Axes == 3) stencil.addNeighbours(2, balance);
    stencil.write(balance, &next(cell.slot, 0, cell.y, cell.z) + cell.x);
  }
};

/// Advances anew the cells that have links.
template <class T>
struct AdvanceLinkedHeat {
  HeatView<T> view;
  ForestView<T> next;
  int axes;
  const std::int64_t* cellStarts;
  const HeatLink* links;
  const double* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellAddress a = links[cellStarts[item]].cell;
    const HeatStencil<T> stencil(view, a.slot, a.cell.x, a.cell.y, a.cell.z);
    HeatBalance<T> balance;
    for (int axis = 0; axis < axes; ++axis) stencil.addNeighbours(axis, balance);
    for (std::int64_t i = cellStarts[item]; i < cellStarts[item + 1]; ++i) {
      stencil.addLink(links[i], static_cast<T>(values[links[i].value]), balance);
    }
    stencil.write(balance, &next(a.slot, a.cell.x, a.cell.y, a.cell.z));
  }
};

/// Smagorinsky's eddy viscosity C² |S| over the turbulent Prandtl number, from differences between fluid cells.
template <class T>
struct FindEddyDiffusivity {
  HeatView<T> view;
  ForestView<T> flow;
  int axes;
  T factor;
  T most;

  COPPICE_KERNEL Vector3<T> derivative(const HeatStencil<T>& stencil, int axis) const {
    const std::int64_t stride = axis < axes ? stencil.stride(axis) : 0;
    const bool hasLower = stencil.isOpen(2 * axis);
    const bool hasUpper = stencil.isOpen(2 * axis + 1);
    Vector3<T> result;
    COPPICE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const T own = stencil.flow(k);
      const T lower = stencil.flow(k, -stride);
      const T upper = stencil.flow(k, stride);
      result[k] = ((hasUpper ? upper : own) - (hasLower ? lower : own)) * (hasLower == hasUpper ? T(0.5) : T(1));
    }
    return result;
  }

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const HeatStencil<T> stencil(view, cell.slot, cell.x, cell.y, cell.z);
    const Vector3<T> dx = derivative(stencil, 0);
    const Vector3<T> dy = derivative(stencil, 1);
    const Vector3<T> dz = derivative(stencil, 2);
    const Vector3<T> stretch{dx.x, dy.y, dz.z};
    const Vector3<T> shear{dx.y + dy.x, dx.z + dz.x, dy.z + dz.y};
    const T eddy = factor * std::sqrt(2 * dot(stretch, stretch) + dot(shear, shear));
    (&flow(cell.slot, 0, cell.y, cell.z, Carrier::eddyDiffusivity))[cell.x] = eddy < most ? eddy : most;
  }
};

/// Gives each fluid cell the flow's density, and clears the temperature of solids.
template <class T>
struct StartHeat {
  ForestView<T> state;
  ForestView<const T> flow;
  ForestView<const OpenSides> sides;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    state(cell, HeatState::mass) = flow(cell, Carrier::density);
    if (sides(cell) == 0) state(cell, HeatState::temperature) = 0;
  }
};

template <class T>
struct WatchHeat {
  ForestView<const T> state;
  Watch watch;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    if (std::fabs(state(cell, HeatState::temperature)) < T(1e30)) return;
    if (*static_cast<volatile std::uint64_t*>(&watch.record->step) < watch.step) return;
    atomicLower(watch.record->step, watch.step);
    atomicLower(watch.record->cell, watch.domain.indexOf(cell.global()));
  }
};

/// The fluid's heat and its mass.
template <class T>
struct HeatContentTerms {
  static constexpr int count = 2;

  ForestView<const T> state;
  ForestView<const OpenSides> sides;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    const auto of = [&](int component) { return static_cast<double>(state(cell, component)); };
    const double mass = sides(cell) == 0 ? 0 : 1 + of(HeatState::mass);
    return {mass * (of(HeatState::temperature) + of(HeatState::remainder)), mass};
  }
};

template <class T>
struct ConductionTerms {
  static constexpr int count = 1;

  HeatView<T> view;
  const std::int64_t* linkIndices;
  const HeatLink* links;
  const double* values;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const HeatLink& link = links[linkIndices[item]];
    const HeatStencil<T> stencil(view, link.cell.slot, link.cell.cell.x, link.cell.cell.y, link.cell.cell.z);
    return {static_cast<double>(stencil.conduction(link, static_cast<T>(values[link.value])))};
  }
};

}  // namespace coppice::lbm::detail
