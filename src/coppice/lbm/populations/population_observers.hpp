#pragma once

#include <array>
#include <cstdint>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/engine/observer_kernels.hpp"
#include "coppice/lbm/populations/population_bulk.hpp"

// What reads or sets the populations between steps.
namespace coppice::lbm::detail {

template <class T>
COPPICE_KERNEL bool countsIn(const PopulationView<T>& view, const CoverView& cover, CellIndex cell) {
  return view.map.isFluid(cell) && (cover.marks == nullptr || !cover.isSplit(view.map.addressOf(cell).slot));
}

/// An item is a stored cell.
template <class T>
struct PopulationTotals {
  static constexpr int count = 6;

  PopulationView<T> view;
  Collision<T> collision;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const auto cell = static_cast<CellIndex>(item);
    if (!countsIn(view, cover, cell)) return {};
    return totalTermsOf(view.momentsOf(cell), collision, collision.relaxationTime, false);
  }
};

template <class T>
struct PopulationExtremes {
  static constexpr int count = 3;

  PopulationView<T> view;
  Collision<T> collision;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const auto cell = static_cast<CellIndex>(item);
    const bool counts = countsIn(view, cover, cell);
    return extremeTermsOf(counts ? view.momentsOf(cell) : Moments<T>(), collision, !counts);
  }
};

template <class T>
struct FindImplausiblePopulations {
  PopulationView<T> view;
  Watch watch;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const auto cell = static_cast<CellIndex>(item);
    if (view.map.isFluid(cell) && !allPlausible(view.momentsOf(cell))) reportImplausible(view, watch, cell);
  }
};

template <class T>
struct PopulationChange {
  static constexpr int count = 2;

  PopulationView<T> view;
  Collision<T> collision;
  Vector3<T>* noted;
  CoverView cover;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const auto cell = static_cast<CellIndex>(item);
    if (!countsIn(view, cover, cell)) return {};
    const Vector3<T> u = collision.velocityOf(fluidOf(view.momentsOf(cell)));
    const Vector3<T> before = noted[cell];
    noted[cell] = u;
    return changeTermsOf(before, u);
  }
};

enum class PopulationReading : std::uint8_t { velocity, pressure, populations, solid };

template <class T>
struct ReadPopulations {
  PopulationView<T> view;
  Collision<T> collision;
  PopulationReading reading;
  int components;
  T unit;
  CellBox box;
  void* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellIndex cell = view.map.find(box.at(item));
    if (reading == PopulationReading::solid) {
      static_cast<std::uint8_t*>(values)[item] = cell == noCell ? 1 : 0;
      return;
    }
    T* value = static_cast<T*>(values) + item * components;
    if (cell == noCell) {
      for (int k = 0; k < components; ++k) value[k] = 0;
    } else if (reading == PopulationReading::populations) {
      for (int direction = 0; direction < directionCount; ++direction) {
        if (holds(view.map.lattice.directions, direction)) *value++ = view.incoming(cell, direction);
      }
    } else {
      const Moments<T> s = view.momentsOf(cell);
      const Vector3<T> u = collision.velocityOf(fluidOf(s));
      for (int k = 0; k < components; ++k) value[k] = (reading == PopulationReading::pressure ? s[0] : u[k]) * unit;
    }
  }
};

/// The inverse of reading the populations.
template <class T>
struct WritePopulations {
  PopulationView<T> view;
  CellBox box;
  const T* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellIndex cell = view.map.find(box.at(item));
    if (cell == noCell) return;
    const T* value = values + item * view.map.lattice.count;
    view.setIncoming(cell, [&](int q) { return value[q]; });
  }
};

/// Between the velocities that `PopulationChange` has noted and those of a box.
template <class T>
struct CopyNotedVelocities {
  PopulationMap map;
  CellBox box;
  Vector3<T>* noted;
  Vector3<T>* values;
  bool intoBox;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellIndex cell = map.find(box.at(item));
    if (intoBox) values[item] = cell == noCell ? Vector3<T>() : noted[cell];
    if (!intoBox && cell != noCell) noted[cell] = values[item];
  }
};

/// Gives the cells of a box the populations that have these moments and no others.
template <class T>
struct StartPopulations {
  PopulationView<T> view;
  CellBox box;
  const Moments<T>* moments;  ///< For each cell of the box. With none, the items are all stored cells.
  Moments<T> uniform;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellIndex cell = moments != nullptr ? view.map.find(box.at(item)) : static_cast<CellIndex>(item);
    if (cell == noCell || !view.map.isFluid(cell)) return;
    const Moments<T> s = moments != nullptr ? moments[item] : uniform;
    view.change(cell, [&](auto set, auto& f) { setMoments<decltype(set)>(f, s); });
  }
};

/// Writes the velocity, and as a fourth component the excess density or whether the cell is fluid.
template <class T>
struct SamplePopulations {
  PopulationView<T> view;
  Collision<T> collision;
  bool marksFluid;
  ForestView<T> state;

  COPPICE_KERNEL void operator()(const BlockCell& at) const {
    const CellIndex cell = view.map.find(addressOf(at));
    const Moments<T> s = cell == noCell ? Moments<T>() : view.momentsOf(cell);
    const Vector3<T> u = collision.velocityOf(fluidOf(s));
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) state(at, axis) = cell == noCell ? 0 : u[axis];
    state(at, 3) = marksFluid && cell != noCell ? 1 : s[0];
  }
};

template <class T>
struct AcceleratePopulations {
  PopulationView<T> view;
  ForestView<const T> amounts;
  Vector3<T> perUnit;

  COPPICE_KERNEL void operator()(const BlockCell& at) const {
    const CellIndex cell = view.map.find(addressOf(at));
    if (cell == noCell) return;
    const Vector3<T> gain = perUnit * amounts(at);
    view.change(cell, [&](auto set, auto& f) {
      const Vector3<T> u = velocityOf<decltype(set)>(f);
      blend<decltype(set)>(f, T(1), T(1), T(0), gain, outer(gain, u + u + gain));
    });
  }
};

/// From what `SamplePopulations` wrote, with its ghost layers.
template <class T>
struct DifferentiateSamples {
  ForestView<const T> samples;
  CellInterval domain;  ///< With a layer more along periodic axes.
  Reading reading;
  T unit;
  ForestView<T> result;
  const BlockEntry* blocks;
  CoverView cover;

  COPPICE_KERNEL void operator()(const BlockCell& at) const {
    if (samples(at, 3) == 0) return;
    const auto component = [&](const Direction& d, int k) {
      return samples(at.slot, at.x + d.x, at.y + d.y, at.z + d.z, k);
    };
    const auto velocityAt = [&](const Direction& d) {
      return Vector3<T>{component(d, 0), component(d, 1), component(d, 2)};
    };
    const Vector3<T> u = velocityAt(Direction());
    const auto inside = [&](const Direction& d) { return domain.contains(at.global() + d.as<std::int64_t>()); };
    // A body's surface lies about halfway to a solid neighbour. At a face, the difference is one-sided.
    const auto beside = [&](const Direction& d) {
      return !inside(d) ? u : (component(d, 3) == 0 ? -u : velocityAt(d));
    };
    const auto regionAt = [&](const Direction& d) { return blocks[at.slot].regionOf(addressOf(at).cell + d); };
    const auto isFluid = [&](const Direction& d) { return regionAt(d) == Direction() && component(d, 3) != 0; };
    const auto derivative = [&](const Direction& d) {
      return derivativeAlong(d, u, cover.endsAt(at.slot, regionAt(d)), cover.endsAt(at.slot, regionAt(-d)), beside,
                             isFluid) *
             T(inside(d) && inside(-d) ? 1 : 2);
    };
    const Moments<T> value = rotationOf(reading, derivative(Direction{1, 0, 0}), derivative(Direction{0, 1, 0}),
                                        derivative(Direction{0, 0, 1}));
    COPPICE_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k < componentsOf(reading)) result(at, k) = value[k] * unit;
    }
  }
};

}  // namespace coppice::lbm::detail
