#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "coppice/field/field_view.hpp"
#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"
#include "coppice/lbm/couplings/scalars/scalar_link.hpp"

// Finite volumes on the flow's cells, in lattice units. "Heat" is the amount of any scalar.
namespace coppice::lbm::detail {

/// What a cell receives in a step.
template <class T>
struct CellBalance {
  T heat = 0;  ///< Beyond what `mass` would bring at the cell's own value, so it is zero where that is uniform.
  T mass = 0;
  T implicitConductance = 0;  ///< To walls so near that the cell's new value must drive the flux.
};

/// The present state as kernels read it. The state and the flow have one shape, and the others have its strides.
template <class T>
struct ScalarView {
  ForestView<const T> state;
  ForestView<const T> flow;
  ForestView<const CellFlags> flags;
  ForestView<const T> source;  ///< For each of the flow's steps. Any field, unless `hasSource`.
  bool hasSource;
  T diffusivity;
  T mostEddyDiffusivity;
  T duration;  ///< Of this step, in the flow's steps.
};

/// A cell and its neighbours along the axes, which are named by their offsets in memory.
template <class T>
class ScalarStencil {
 public:
  COPPICE_KERNEL ScalarStencil(const ScalarView<T>& view, int slot, int x, int y, int z)
      : state_(&view.state(slot, 0, y, z) + x),
        flow_(&view.flow(slot, 0, y, z) + x),
        source_(&view.source(slot, 0, y, z) + x),
        flags_(&view.flags(slot, 0, y, z) + x),
        yStride_(view.state.stride().y),
        zStride_(view.state.stride().z),
        fStride_(view.state.fStride()),
        sourceMask_(view.hasSource ? fluidLeafBit : 0),
        diffusivity_(view.diffusivity),
        mostEddies_(view.mostEddyDiffusivity),
        duration_(view.duration) {}
  COPPICE_KERNEL ScalarStencil(const ScalarView<T>& view, const CellAddress& a)
      : ScalarStencil(view, a.slot, a.cell.x, a.cell.y, a.cell.z) {}

  COPPICE_KERNEL static T larger(T a, T b) { return a > b ? a : b; }
  COPPICE_KERNEL static T smaller(T a, T b) { return a < b ? a : b; }

  COPPICE_KERNEL T state(int component, std::int64_t at = 0) const { return state_[at + component * fStride_]; }
  COPPICE_KERNEL T value(std::int64_t at = 0) const { return state(ScalarState::value, at); }
  COPPICE_KERNEL T flow(int component, std::int64_t at = 0) const { return flow_[at + component * fStride_]; }
  COPPICE_KERNEL CellFlags flags(std::int64_t at = 0) const { return flags_[at]; }
  COPPICE_KERNEL std::int64_t stride(int axis) const { return axis == 0 ? 1 : (axis == 1 ? yStride_ : zStride_); }
  COPPICE_KERNEL std::int64_t across(int side) const { return side % 2 == 0 ? -stride(side / 2) : stride(side / 2); }
  COPPICE_KERNEL bool isOpen(int side) const { return (flags() & (1 << side)) != 0; }

  /// Of `field`, a component of the state or of the flow, from the fluid cells of this level. It has no branch.
  COPPICE_KERNEL T derivative(const T* field, int axis, int axes) const {
    const std::int64_t step = axis < 2 ? stride(axis) : zStride_ * (axes - 2);
    const bool hasLower = (flags() >> (2 * axis) & flags(-step) >> 6 & 1) != 0;
    const bool hasUpper = (flags() >> (2 * axis + 1) & flags(step) >> 6 & 1) != 0;
    static_assert(fluidBit == 1 << 6);
    const T own = *field;
    const T lower = field[-step];
    const T upper = field[step];
    return ((hasUpper ? upper : own) - (hasLower ? lower : own)) * (hasLower == hasUpper ? T(0.5) : T(1));
  }
  COPPICE_KERNEL Vector3<T> velocityDerivative(int axis, int axes) const {
    return {derivative(flow_, axis, axes), derivative(flow_ + fStride_, axis, axes),
            derivative(flow_ + 2 * fStride_, axis, axes)};
  }
  COPPICE_KERNEL Vector3<T> gradient(int axes) const {
    return {derivative(state_, 0, axes), derivative(state_, 1, axes), derivative(state_, 2, axes)};
  }

  COPPICE_KERNEL T outwardMomentum(int side, std::int64_t at = 0) const {
    return side % 2 == 0 ? -momentum(side / 2, at) : momentum(side / 2, at);
  }
  /// Mass flows down its gradient. That takes out the divergence which interpolating the momentum puts in.
  COPPICE_KERNEL T correction(std::int64_t at = 0) const {
    return state(ScalarState::potential, at) + T(spreadingRate) * departure(at);
  }

  /// The central difference along an axis, limited so that no half, quarter or eighth of the cell gets a value beyond
  /// those around it. Zero beside a wall.
  COPPICE_KERNEL T slope(int axis, int axes) const {
    if (!isOpen(2 * axis) || !isOpen(2 * axis + 1)) return 0;
    const T below = value() - value(-stride(axis));
    const T above = value(stride(axis)) - value();
    const T reach = T(4) / static_cast<T>(axes);
    const T most = reach * larger(smaller(below, above), 0);
    const T least = reach * smaller(larger(below, above), 0);
    return larger(smaller((below + above) / 2, most), least);
  }

  /// The one-sided difference beside a wall that conducts, and elsewhere zero.
  COPPICE_KERNEL T slopeBesideWall(int axis) const {
    if (isOpen(2 * axis) && (flags() & wallBit(2 * axis + 1)) != 0) return value() - value(-stride(axis));
    return isOpen(2 * axis + 1) && (flags() & wallBit(2 * axis)) != 0 ? value(stride(axis)) - value() : 0;
  }

  /// Adds what comes from the two neighbours along an axis.
  COPPICE_KERNEL void addNeighbours(int axis, CellBalance<T>& balance) const {
    const Crossing lower = crossing(axis, -stride(axis));
    const Crossing upper = crossing(axis, 0);
    balance.heat +=
        (lower.heat - larger(lower.mass, 0) * lower.rise) - (upper.heat + smaller(upper.mass, 0) * upper.rise);
    balance.mass += lower.mass - upper.mass;
  }

  /// What enters by conduction in one of the flow's steps. `given` is the flux, or the value beyond the link.
  COPPICE_KERNEL T conduction(const ScalarLink& link, T given) const {
    const T weight = static_cast<T>(link.weight);
    if (link.kind == ScalarLink::Kind::flux) return weight * given;
    return link.kind == ScalarLink::Kind::nothing ? 0 : weight * diffusivity_ * (given - value());
  }

  COPPICE_KERNEL T implicitConductance(const ScalarLink& link) const {
    return duration_ * larger(static_cast<T>(link.weight) * diffusivity_ - 2 * diffusivity_, 0);
  }

  /// For any link but those to another level.
  COPPICE_KERNEL void addLink(const ScalarLink& link, T given, CellBalance<T>& balance) const {
    T inflow = 0;
    if (link.passage != ScalarLink::Passage::closed) {
      const T carried = -outwardMomentum(link.side);
      inflow = carried - (link.passage == ScalarLink::Passage::free ? 1 : std::fabs(carried)) * correction();
    }
    balance.mass += duration_ * inflow;
    if (link.kind == ScalarLink::Kind::nothing || link.kind == ScalarLink::Kind::flux) {
      balance.heat += duration_ * conduction(link, given);
      return;
    }
    // Fluid that leaves faster than heat diffuses back never feels the value.
    balance.heat += duration_ * larger(static_cast<T>(link.weight) * diffusivity_ + inflow, 0) * (given - value());
    balance.implicitConductance += implicitConductance(link);
  }

  /// The ghost cell beyond `side` has its value already. Gives what the coarse cell receives.
  COPPICE_KERNEL FineSide addCoarseSide(int side, const CoarseSide& coarse, CellBalance<T>& balance) const {
    const T mass = (outwardMomentum(side) + static_cast<T>(coarse.momentumRise)) +
                   (correction() - static_cast<T>(coarse.correction));
    const T rise = value(across(side)) - value();
    const bool leaves = mass > 0;
    const Upwind upwind = leaves
                              ? Upwind{isOpen(side ^ 1), value() - value(-across(side)), state(ScalarState::change)}
                              : Upwind{true, static_cast<T>(coarse.far - coarse.near), static_cast<T>(-coarse.change)};
    const T heat = duration_ * (flux(mass, diffusivity_ + eddies(0), rise, upwind) + smaller(mass, 0) * rise);
    const T moved = duration_ * mass;
    balance.heat -= heat;
    balance.mass -= moved;
    const auto carried = static_cast<double>(moved);
    return {static_cast<double>(heat) + carried * (static_cast<double>(value()) - coarse.value), carried};
  }

  /// `next` is the cell's first component in the other copy of the state. Gives the change of the value.
  COPPICE_KERNEL T write(const CellBalance<T>& balance, T* next) const {
    const T mass = state(ScalarState::mass) + balance.mass;
    const T gain = duration_ * *source_;
    const T heat = balance.heat + ((flags() & sourceMask_) != 0 ? gain : 0);
    const T exact = heat / (larger(1 + mass, T(0.25)) + balance.implicitConductance);
    // The far tail of a front would be subnormal, which is slow.
    constexpr T negligible = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
    const T change = std::fabs(exact) < negligible ? 0 : exact;
    // Kahan's summation. Without it, fp32 stops short of a steady state, where the changes are below its last digit.
    const T owed = change + state(ScalarState::remainder);
    const T sum = value() + owed;
    const T remainder = owed - (sum - value());
    const T potential = state(ScalarState::potential) +
                        duration_ * (T(summingRate) * departure(0) - T(fadingRate) * state(ScalarState::potential));
    const T kept = (flags() & fluidLeafBit) != 0 ? potential : 0;
    next[ScalarState::value * fStride_] = sum;
    next[ScalarState::change * fStride_] = change;
    next[ScalarState::mass * fStride_] = mass;
    next[ScalarState::potential * fStride_] = std::fabs(kept) < negligible ? 0 : kept;
    next[ScalarState::remainder * fStride_] = remainder;
    return change;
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
    T heat;  ///< Beyond what `mass` carries at the upwind cell's value.
    T rise;  ///< Of the value.
  };

  /// Of the cell that the fluid comes from, with the signs of the crossing.
  struct Upwind {
    bool hasFarSide;
    T farRise;
    T change;
  };

  COPPICE_KERNEL T momentum(int axis, std::int64_t at) const {
    return (1 + flow(Carrier::density, at)) * flow(axis, at);
  }
  COPPICE_KERNEL T departure(std::int64_t at) const {
    return state(ScalarState::mass, at) - flow(Carrier::density, at);
  }
  COPPICE_KERNEL T eddies(std::int64_t at) const { return smaller(flow(Carrier::eddyDiffusivity, at), mostEddies_); }

  /// `Crossing::heat` in unit time.
  COPPICE_KERNEL static T flux(T mass, T diffusivity, T rise, const Upwind& upwind) {
    // The parabola through two cells upwind and one downwind, half a step ahead. A wall upwind leaves a line.
    const T upwindRise = upwind.hasFarSide ? upwind.farRise : 0;
    const T offset =
        T(1.0 / 3) * rise + T(1.0 / 6) * (upwind.hasFarSide ? upwind.farRise : rise) + T(0.5) * upwind.change;

    // Within these limits, each new value is a mean of old ones. Diffusion widens them, so that a resolved extremum is
    // not clipped.
    const T speed = std::fabs(mass);
    const T room = diffusivity * std::fabs(rise);
    const T most = smaller(larger(speed * upwindRise, 0) + room, speed * std::fabs(rise));
    const T least = larger(smaller(speed * upwindRise, 0) - room, -speed * std::fabs(rise));
    return larger(smaller(speed * offset, most), least) - diffusivity * rise;
  }

  /// Every value is loaded before any is chosen, so that the CPU's loop has no branch.
  COPPICE_KERNEL Crossing crossing(int axis, std::int64_t a) const {
    const std::int64_t b = a + stride(axis);
    const T mass = T(0.5) * (momentum(axis, a) + momentum(axis, b)) + (correction(a) - correction(b));
    const T diffusivity = diffusivity_ + T(0.5) * (eddies(a) + eddies(b));
    const T rise = value(b) - value(a);
    const T riseBefore = value(a) - value(a - stride(axis));
    const T riseBeyond = value(b + stride(axis)) - value(b);
    const T changeBefore = state(ScalarState::change, a);
    const T changeBeyond = -state(ScalarState::change, b);
    const CellFlags sidesBefore = flags(a) >> (2 * axis);
    const CellFlags sidesBeyond = flags(b) >> (2 * axis);

    const bool forwards = mass > 0;
    const T heat = flux(mass, diffusivity, rise,
                        {(forwards ? sidesBefore & 1 : sidesBeyond & 2) != 0, forwards ? riseBefore : riseBeyond,
                         forwards ? changeBefore : changeBeyond});
    const bool open = ((sidesBefore >> 1) & sidesBeyond & ((flags(a) & flags(b) & fluidLeafBit) >> 8)) != 0;
    static_assert(fluidLeafBit == 1 << 8);
    return {open ? duration_ * mass : 0, open ? duration_ * heat : 0, open ? rise : 0};
  }

  const T* state_;
  const T* flow_;
  const T* source_;
  const CellFlags* flags_;
  std::int64_t yStride_, zStride_, fStride_;
  CellFlags sourceMask_;
  T diffusivity_;
  T mostEddies_;
  T duration_;
};

}  // namespace coppice::lbm::detail
