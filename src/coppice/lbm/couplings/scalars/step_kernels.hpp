#pragma once

#include <cmath>
#include <cstdint>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/couplings/scalars/stencil.hpp"

// The kernels of a scalar's step on one level.
namespace coppice::lbm::detail {

/// Advances every cell as if the fluid's bounds were all insulated walls.
template <class T, int Axes>
struct AdvanceScalar {
  ScalarView<T> view;
  ForestView<T> next;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const ScalarStencil<T> stencil(view, cell.slot, cell.x, cell.y, cell.z);
    CellBalance<T> balance;
    stencil.addNeighbours(0, balance);
    stencil.addNeighbours(1, balance);
    if constexpr (Axes == 3) stencil.addNeighbours(2, balance);
    stencil.write(balance, &next(cell.slot, 0, cell.y, cell.z) + cell.x);
  }
};

/// What links read and write, by their `place`.
struct LinkEnds {
  const double* prescribed;
  const double* conductorValues;
  double* conductorLosses;  ///< In the problem's units.
  const CoarseSide* fromCoarser;
  FineSide* toCoarser;
  const FineSide* fromFiner;

  template <class T>
  COPPICE_KERNEL T givenAt(const ScalarLink& link, const ScalarStencil<T>& stencil) const {
    if (link.kind == ScalarLink::Kind::sheet) return stencil.value(stencil.across(link.side));
    return static_cast<T>((link.kind == ScalarLink::Kind::conductor ? conductorValues : prescribed)[link.place]);
  }
};

/// Advances anew the cells that have links.
template <class T>
struct AdvanceLinkedScalar {
  ScalarView<T> view;
  ForestView<T> next;
  int axes;
  double cellVolume;
  bool startsCoarserStep;
  const std::int64_t* cellStarts;
  const ScalarLink* links;
  LinkEnds ends;

  COPPICE_KERNEL void add(const ScalarLink& link, const ScalarStencil<T>& stencil, CellBalance<T>& balance) const {
    if (link.kind == ScalarLink::Kind::finer) {
      balance.heat += static_cast<T>(link.weight * ends.fromFiner[link.place].heat);
      balance.mass += static_cast<T>(link.weight * ends.fromFiner[link.place].mass);
    } else if (link.kind == ScalarLink::Kind::coarser) {
      const FineSide given = stencil.addCoarseSide(link.side, ends.fromCoarser[link.place], balance);
      FineSide& sum = ends.toCoarser[link.place];
      sum = startsCoarserStep ? given : FineSide{sum.heat + given.heat, sum.mass + given.mass};
    } else {
      stencil.addLink(link, ends.givenAt(link, stencil), balance);
    }
  }

  /// Each pays what the cell has taken from it, less the part of the bypass between them that `mostBypass` cuts off.
  COPPICE_KERNEL void chargeConductors(std::int64_t item, const ScalarStencil<T>& stencil, T change) const {
    double weights = 0;
    double largest = 0;
    double inflow = 0;
    for (std::int64_t i = cellStarts[item]; i < cellStarts[item + 1]; ++i) {
      const ScalarLink& link = links[i];
      if (link.kind != ScalarLink::Kind::conductor) continue;
      weights += link.weight;
      largest = link.weight > largest ? link.weight : largest;
      inflow += static_cast<double>(stencil.conduction(link, ends.givenAt(link, stencil)));
    }
    if (weights == 0) return;
    const double bypass = bypassOf(largest, weights);
    const double kept = bypass > mostBypass ? mostBypass / bypass : 1;
    for (std::int64_t i = cellStarts[item]; i < cellStarts[item + 1]; ++i) {
      const ScalarLink& link = links[i];
      if (link.kind != ScalarLink::Kind::conductor) continue;
      const double flux = kept * static_cast<double>(stencil.conduction(link, ends.givenAt(link, stencil))) +
                          (1 - kept) * inflow * link.weight / weights;
      ends.conductorLosses[link.place] +=
          cellVolume *
          (static_cast<double>(view.duration) * flux - static_cast<double>(stencil.implicitConductance(link) * change));
    }
  }

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellAddress a = links[cellStarts[item]].cell;
    const ScalarStencil<T> stencil(view, a);
    CellBalance<T> balance;
    for (int axis = 0; axis < axes; ++axis) stencil.addNeighbours(axis, balance);
    for (std::int64_t i = cellStarts[item]; i < cellStarts[item + 1]; ++i) add(links[i], stencil, balance);
    const T change = stencil.write(balance, &next(a.slot, a.cell.x, a.cell.y, a.cell.z));
    if (ends.conductorLosses != nullptr) chargeConductors(item, stencil, change);
  }
};

/// A side of a coarse cell, and a fine cell beside it.
struct InterfaceSide {
  CellAddress cell;
  int side = 0;
  int corner = 0;  ///< Bit `axis` is set if the fine cell's neighbour lies in the coarse cell's upper half.
  std::int64_t place = 0;
};

template <class T>
struct TellFinerCells {
  ScalarView<T> view;
  int axes;
  const InterfaceSide* sides;
  CoarseSide* told;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const InterfaceSide at = sides[item];
    const ScalarStencil<T> stencil(view, at.cell);
    double along = 0;
    double towards = 0;
    double besideWall = 0;
    for (int axis = 0; axis < axes; ++axis) {
      const double quarter = (at.corner >> axis & 1) != 0 ? 0.25 : -0.25;
      (axis == at.side / 2 ? towards : along) += quarter * static_cast<double>(stencil.slope(axis, axes));
      besideWall += quarter * static_cast<double>(stencil.slopeBesideWall(axis));
    }
    const auto value = static_cast<double>(stencil.value());
    const T rise = stencil.outwardMomentum(at.side, stencil.across(at.side)) - stencil.outwardMomentum(at.side);
    told[at.place] = {value,
                      value + (along + towards),
                      value + (along - towards),
                      besideWall,
                      static_cast<double>(stencil.state(ScalarState::change)),
                      static_cast<double>(stencil.correction()),
                      stencil.isOpen(at.side) ? static_cast<double>(rise) / 4 : 0};
  }
};

/// Gives a value to each ghost cell that lies in a coarser leaf. The fine cell's own limits the slope beside a wall.
template <class T>
struct FillCoarseGhosts {
  ForestView<T> state;
  const ScalarLink* links;
  const CoarseSide* fromCoarser;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    using Stencil = ScalarStencil<T>;
    const ScalarLink& link = links[item];
    if (link.kind != ScalarLink::Kind::coarser) return;
    const CoarseSide& coarse = fromCoarser[link.place];
    const Vector3<int> cell = link.cell.cell;
    const Vector3<int> ghost = cell + directionOfSide(link.side);
    const T own = state(link.cell.slot, cell.x, cell.y, cell.z);
    const T near = static_cast<T>(coarse.near);
    const T sloped = static_cast<T>(coarse.near + coarse.besideWall);
    state(link.cell.slot, ghost.x, ghost.y, ghost.z) =
        Stencil::larger(Stencil::smaller(sloped, Stencil::larger(own, near)), Stencil::smaller(own, near));
  }
};

/// Smagorinsky's eddy viscosity C² |S| over the turbulent Prandtl number, from differences between fluid cells.
template <class T>
struct FindEddyDiffusivity {
  ScalarView<T> view;
  ForestView<T> flow;
  int axes;
  T factor;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const ScalarStencil<T> stencil(view, cell.slot, cell.x, cell.y, cell.z);
    const Vector3<T> dx = stencil.velocityDerivative(0, axes);
    const Vector3<T> dy = stencil.velocityDerivative(1, axes);
    const Vector3<T> dz = stencil.velocityDerivative(2, axes);
    const Vector3<T> stretch{dx.x, dy.y, dz.z};
    const Vector3<T> shear{dx.y + dy.x, dx.z + dz.x, dy.z + dz.y};
    (&flow(cell.slot, 0, cell.y, cell.z, Carrier::eddyDiffusivity))[cell.x] =
        factor * std::sqrt(2 * dot(stretch, stretch) + dot(shear, shear));
  }
};

/// Gives each fluid cell the flow's density, and clears the cells that have no value.
template <class T>
struct StartScalar {
  ForestView<T> state;
  ForestView<const T> flow;
  ForestView<const CellFlags> flags;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    state(cell, ScalarState::mass) = flow(cell, Carrier::density);
    if ((flags(cell) & materialBits) == 0) state(cell, ScalarState::value) = 0;
  }
};

template <class T>
struct WatchScalar {
  ForestView<const T> state;
  Watch watch;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    if (!(std::fabs(state(cell, ScalarState::value)) < T(1e30))) watch.report(cell.slot, cell.global());
  }
};

}  // namespace coppice::lbm::detail
