#pragma once

#include <limits>

#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/reduce/detail/partials.hpp"

// The terms of sums over the cells of any engine. `Access` is as in cell_kernels.hpp.
namespace coppice::lbm::detail {

template <class T>
COPPICE_KERNEL bool allPlausible(const Moments<T>& s) {
  bool plausible = true;
  COPPICE_UNROLL
  for (int k = 0; k < momentCount; ++k) plausible &= isPlausible(s[k]);
  return plausible;
}

/// Whether a cell is fluid that no finer level covers.
template <class Access, class Place>
COPPICE_KERNEL bool counts(const Access& access, const Place& place) {
  return place.isFluid && !access.cover.isSplit(place.address.slot);
}

/// Excess mass (NaN if a cell is implausible), kinetic energy, dissipation, velocity, and unyielded cells.
template <class T, class Access>
struct TotalTerms {
  static constexpr int count = 7;

  Access access;

  template <class Item>
  COPPICE_KERNEL std::array<double, count> operator()(const Item& item) const {
    const auto place = access.find(item);
    if (!counts(access, place)) return {};
    const Moments<T> s = access.load(place);
    const Fluid<T> fluid = fluidOf(s);
    const auto [tau, acceleration] = access.collision.at(place.address, access.global(place.address), fluid);
    const Vector3<T> u = fluid.velocity + acceleration * T(0.5);
    // 2 ρ ν S:S, with ν = (τ - 1/2) / 3 and S = -3 stress / (2 ρ τ).
    const T dissipation = T(1.5) * (tau - T(0.5)) / (tau * tau) * fluid.inverseDensity * fluid.stress.contracted(0);
    return {allPlausible(s) ? s[0] : std::numeric_limits<T>::quiet_NaN(),
            T(0.5) * fluid.density * dot(u, u),
            dissipation,
            u.x,
            u.y,
            u.z,
            access.collision.viscosity.isUnyielded(fluid) ? 1.0 : 0.0};
  }
};

/// The speed squared, and the excess density with either sign.
template <class T, class Access>
struct ExtremeTerms {
  static constexpr int count = 3;

  Access access;

  template <class Item>
  COPPICE_KERNEL std::array<double, count> operator()(const Item& item) const {
    const auto place = access.find(item);
    if (!counts(access, place)) return {-infinity, -infinity, -infinity};
    const Moments<T> s = access.load(place);
    const Vector3<T> u = access.collision.velocityOf(place.address, fluidOf(s));
    return {dot(u, u), -s[0], s[0]};
  }
};

/// The squares of the velocity's change and of the velocity. It notes the velocity for the next time.
template <class T, class Access>
struct ChangeTerms {
  static constexpr int count = 2;

  Access access;
  Vector3<T>* noted;

  template <class Item>
  COPPICE_KERNEL std::array<double, count> operator()(const Item& item) const {
    const auto place = access.find(item);
    if (!counts(access, place)) return {};
    const Vector3<T> now = access.collision.velocityOf(place.address, fluidOf(access.load(place)));
    Vector3<T>& before = noted[access.indexOf(place)];
    const Point u = now.template as<double>();
    const Point change = u - before.template as<double>();
    before = now;
    return {dot(change, change), dot(u, u)};
  }
};

template <class Access>
struct FindImplausible {
  Access access;
  Watch watch;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const auto place = access.find(addressOf(cell));
    if (place.isFluid && !allPlausible(access.load(place))) watch.report(cell.slot, cell.global());
  }
};

}  // namespace coppice::lbm::detail
