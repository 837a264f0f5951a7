#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/flow_results.hpp"
#include "coppice/lbm/walls/wall_rules.hpp"
#include "coppice/reduce/detail/partials.hpp"

// What is read off the state. Solid cells deep in a body hold leftovers of the bulk step, and never count.
namespace coppice::lbm::detail {

template <class T>
COPPICE_KERNEL bool allPlausible(const Moments<T>& s) {
  bool plausible = true;
  COPPICE_UNROLL
  for (int k = 0; k < momentCount; ++k) plausible &= isPlausible(s[k]);
  return plausible;
}

/// Excess mass (NaN if a cell is implausible), kinetic energy, dissipation and velocity.
template <class T>
COPPICE_KERNEL std::array<double, 6> totalTermsOf(const Moments<T>& s, const Collision<T>& collision, T relaxationTime,
                                                  bool isSolid) {
  const Fluid<T> fluid = fluidOf(s);
  const Vector3<T> u = collision.velocityOf(fluid);
  const T tau = collision.withTurbulence(relaxationTime, fluid);
  // 2 ρ ν S:S, with ν = (τ - 1/2) / 3 and S = -3 stress / (2 ρ τ).
  const T dissipation = T(1.5) * (tau - T(0.5)) / (tau * tau) * fluid.inverseDensity * fluid.stress.contracted(0);
  const auto counted = [&](T value) { return static_cast<double>(isSolid ? T(0) : value); };
  return {counted(allPlausible(s) ? s[0] : std::numeric_limits<T>::quiet_NaN()),
          counted(T(0.5) * fluid.density * dot(u, u)),
          counted(dissipation),
          counted(u.x),
          counted(u.y),
          counted(u.z)};
}

template <class T>
struct TotalTerms {
  static constexpr int count = 6;

  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    return totalTermsOf(moments.load(addressOf(cell)), collision, collision.relaxationTimeAt(cell.global()),
                        solid(cell) != 0 || cover.isSplit(cell.slot));
  }
};

/// The speed squared, and the excess density with either sign.
template <class T>
COPPICE_KERNEL std::array<double, 3> extremeTermsOf(const Moments<T>& s, const Collision<T>& collision, bool isSolid) {
  const Vector3<T> u = collision.velocityOf(fluidOf(s));
  const auto counted = [&](T value) { return isSolid ? -infinity : static_cast<double>(value); };
  return {counted(dot(u, u)), counted(-s[0]), counted(s[0])};
}

template <class T>
struct ExtremeTerms {
  static constexpr int count = 3;

  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    return extremeTermsOf(moments.load(addressOf(cell)), collision, solid(cell) != 0 || cover.isSplit(cell.slot));
  }
};

template <class T>
struct FindImplausible {
  FlowView<T> flow;
  Watch watch;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const CellAddress address{cell.slot, {cell.x, cell.y, cell.z}};
    if (!allPlausible(flow.at(address))) watch.report(flow, address);
  }
};

/// The squares of the velocity's change and of the velocity.
template <class T>
COPPICE_KERNEL std::array<double, 2> changeTermsOf(const Vector3<T>& before, const Vector3<T>& now) {
  const Point u = now.template as<double>();
  const Point change = u - before.template as<double>();
  return {dot(change, change), dot(u, u)};
}

/// It notes the velocity for the next time.
template <class T>
struct ChangeTerms {
  static constexpr int count = 2;

  MomentField<T> moments;
  ForestView<const std::uint8_t> solid;
  Collision<T> collision;
  ForestView<T> noted;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(const BlockCell& cell) const {
    const Vector3<T> u = solid(cell) != 0 || cover.isSplit(cell.slot)
                             ? Vector3<T>{}
                             : collision.velocityOf(fluidOf(moments.load(addressOf(cell))));
    const Vector3<T> before{noted(cell, 0), noted(cell, 1), noted(cell, 2)};
    noted(cell, 0) = u.x;
    noted(cell, 1) = u.y;
    noted(cell, 2) = u.z;
    return changeTermsOf(before, u);
  }
};

/// What `ReadCells` can give: the quantities of the same names, and the stored state.
enum class Reading : std::uint8_t { velocity, pressure, vorticity, qCriterion, moments };

constexpr int componentsOf(Reading reading) {
  if (reading == Reading::moments) return momentCount;
  return reading == Reading::velocity || reading == Reading::vorticity ? 3 : 1;
}

/// The vorticity or the Q-criterion, from the velocity's derivatives along the axes.
template <class T>
COPPICE_KERNEL Moments<T> rotationOf(Reading reading, const Vector3<T>& dx, const Vector3<T>& dy,
                                     const Vector3<T>& dz) {
  if (reading == Reading::vorticity) return {dy.z - dz.y, dz.x - dx.z, dx.y - dy.x};
  // Q = (|rotation|² - |strain|²) / 2 = -(∂u_i/∂x_j) (∂u_j/∂x_i) / 2.
  return {T(-0.5) * (dx.x * dx.x + dy.y * dy.y + dz.z * dz.z) - (dx.y * dy.x + dx.z * dz.x + dy.z * dz.y)};
}

/// Half the difference across a cell of `beside(d)`, which is the velocity a step away. Where a level ends, it is
/// one-sided, and of second order if `isFluid` holds for two cells in the other direction.
template <class T, class Beside, class IsFluid>
COPPICE_KERNEL Vector3<T> derivativeAlong(const Direction& d, const Vector3<T>& u, bool endsAhead, bool endsBehind,
                                          const Beside& beside, const IsFluid& isFluid) {
  if (!endsAhead && !endsBehind) return (beside(d) - beside(-d)) * T(0.5);
  if (endsAhead && endsBehind) return {};
  const Direction inwards = endsAhead ? -d : d;
  Vector3<T> slope = beside(inwards) - u;
  if (isFluid(inwards) && isFluid(inwards + inwards)) slope = slope * T(2) - (beside(inwards + inwards) - u) * T(0.5);
  return endsAhead ? -slope : slope;
}

/// A box of one block, listed in the order of `CellData::read`.
struct CellBox {
  int slot;
  Vector3<int> first;
  Vector3<unsigned> size;

  COPPICE_KERNEL CellAddress at(std::int64_t item) const {
    const auto i = static_cast<unsigned>(item);
    return {slot, first + Vector3<unsigned>{i % size.x, i / size.x % size.y, i / size.x / size.y}.as<int>()};
  }
};

/// Writes a box of one block in the order of `CellData::read`.
template <class T>
struct ReadCells {
  FlowView<T> flow;
  LinkedCells linked;
  WallView<T> walls;
  Reading reading;
  T unit;
  CellBox box;
  T* values;
  CoverView cover;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellAddress a = box.at(item);
    const int components = componentsOf(reading);
    const Moments<T> value = flow.isSolid(a) ? Moments<T>{} : valueAt(a);
    COPPICE_UNROLL
    for (int k = 0; k < momentCount; ++k) {
      if (k < components) values[item * components + k] = value[k] * unit;
    }
  }

  COPPICE_KERNEL Vector3<T> velocityAt(const CellAddress& a, const Direction& step = {}) const {
    return flow.collision.velocityOf(fluidOf(flow.at({a.slot, a.cell + step})));
  }

  COPPICE_KERNEL Moments<T> valueAt(const CellAddress& a) const {
    if (reading == Reading::moments || reading == Reading::pressure) return flow.at(a);
    if (reading == Reading::velocity) {
      const Vector3<T> u = velocityAt(a);
      return {u.x, u.y, u.z};
    }
    const std::int64_t index = linked.indexOf(a);
    const DirectionSet cut = index < 0 ? 0 : linked.cells[index].directions;
    const auto beside = [&](const Direction& d) {
      return dot(d, d) == 1 && holds(cut, directionIndex(d))
                 ? velocityBeyond(walls, index, cut, directionIndex(d), velocityAt(a))
                 : velocityAt(a, d);
    };
    const BlockEntry& block = flow.moments.blocks[a.slot].entry;
    const auto isFluid = [&](const Direction& d) {
      return cut == 0 && block.regionOf(a.cell + d) == Direction() && !flow.isSolid(CellAddress{a.slot, a.cell + d});
    };
    const auto derivative = [&](const Direction& d) {
      return derivativeAlong(d, velocityAt(a), cover.endsAt(a.slot, block.regionOf(a.cell + d)),
                             cover.endsAt(a.slot, block.regionOf(a.cell - d)), beside, isFluid);
    };
    const Vector3<T> dx = derivative({1, 0, 0});
    const Vector3<T> dy = derivative({0, 1, 0});
    const Vector3<T> dz = derivative({0, 0, 1});
    return rotationOf(reading, dx, dy, dz);
  }
};

/// Takes a box of one block in the order of `CellData::write`.
template <class T>
struct WriteCells {
  MomentField<T> moments;
  CellBox box;
  const Moments<T>* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const { moments.store(box.at(item), values[item], false); }
};

}  // namespace coppice::lbm::detail
