#pragma once

#include <array>
#include <cstdint>

#include "coppice/lbm/cells/step_parts.hpp"
#include "coppice/lbm/faces/face_rule.hpp"
#include "coppice/lbm/populations/population_view.hpp"

namespace coppice::lbm::detail {

struct RouteStart {
  CellIndex cell = 0;
  int direction = 0;
  std::int64_t openCell = -1;  ///< If its image has another density.
};

/// A cut link.
struct RouteEnd {
  CellIndex cell = 0;
  int direction = 0;
};

/// A link that bounces from a face that moves, half way between two of its values.
struct PushedLink {
  std::array<std::int64_t, 2> values{};
  int direction = 0;
  bool closed = false;  ///< The face is a wall, which must give the cell no mass.
  Point reach;          ///< The direction, with the gain of `InletGains` across the face.
};

struct PushedCell {
  CellIndex cell = 0;
  int count = 0;
  std::int64_t firstLink = 0;
};

/// An open cell as kernels know it.
template <class T>
struct OpenState {
  CellIndex cell = 0;
  int face = 0;
  std::int64_t value = 0;
  T sign = 1;         ///< Of its image.
  T densityGain = 0;  ///< What the image gains after that.
  T outflowMean = 0;
};

template <class T>
struct FindImageDensities {
  PopulationView<T> view;
  OpenState<T>* cells;
  const FaceValue<T>* values;
  std::array<T, 6> meanRates;  ///< Negative for a pressure face.
  T ramp;
  T expectedOutflowSpeed;
  T levelRise;  ///< Of the datum, as a density.
  Items items;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const std::int64_t i = items[item];
    OpenState<T> open = cells[i];
    T density = 0;
    Vector3<T> u;
    view.sumOutgoing(open.cell, density, u);
    const T outwards = open.face % 2 == 0 ? -u[open.face / 2] : u[open.face / 2];
    const T rate = meanRates[open.face];
    const T given = rampedDensity(values[open.value], ramp) - levelRise;
    open.densityGain =
        rate >= 0
            ? leavingWaveDensity(outwards - ramp * expectedOutflowSpeed, density, rate, open.outflowMean) - density
            : 2 * (given - density);
    // The second term is the part of the equilibrium that is quadratic in the velocity, which keeps its sign.
    if (open.sign < 0) open.densityGain = 2 * given + 6 * outwards * outwards;
    cells[i] = open;
  }
};

template <class T>
struct StartRoutes {
  PopulationView<T> view;
  const RouteStart* starts;
  const OpenState<T>* openCells;
  T* mailbox;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const RouteStart start = starts[i];
    const T f = view.outgoing(start.cell, start.direction);
    mailbox[i] = start.openCell < 0 ? f
                                    : fma(static_cast<T>(view.map.lattice.weights[start.direction]),
                                          openCells[start.openCell].densityGain, openCells[start.openCell].sign * f);
  }
};

template <class T>
struct EndRoutes {
  PopulationView<T> view;
  const RouteEnd* ends;
  const T* arrived;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    view.cutSlot(ends[i].cell, ends[i].direction).set(arrived[i]);
  }
};

/// Ladd's (1994) bounce-back from a moving wall.
template <class T>
struct PushCells {
  PopulationView<T> view;
  const PushedCell* cells;
  const PushedLink* links;
  const FaceValue<T>* values;
  T ramp;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const PushedCell pushed = cells[i];
    T gained = 0;
    for (int k = 0; k < pushed.count; ++k) {
      const PushedLink link = links[pushed.firstLink + k];
      const Vector3<T> twice = values[link.values[0]].velocity + values[link.values[1]].velocity;
      const T push = static_cast<T>(-3 * view.map.lattice.weights[link.direction]) * ramp *
                     dot(link.reach.template as<T>(), twice);
      view.cutSlot(pushed.cell, link.direction).add(push);
      gained += link.closed ? push : 0;
    }
    view.cutSlot(pushed.cell, centreDirection).add(-gained);
  }
};

}  // namespace coppice::lbm::detail
