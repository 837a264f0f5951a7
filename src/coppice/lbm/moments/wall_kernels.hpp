#pragma once

#include <array>

#include "coppice/lbm/cells/step_parts.hpp"
#include "coppice/lbm/moments/creep.hpp"
#include "coppice/lbm/walls/wall_rules.hpp"

// The bulk step ignores bodies, and the solid cells at their surface are held at rest. The stored state is linear in
// the populations, so swapping each population that came along a cut link for the wall's is a correction to add.
namespace coppice::lbm::detail {

/// A linked cell as the rules of wall_rules.hpp see it, in the step that is to come.
template <class T>
class MomentCell : public LinkedState<T> {
 public:
  COPPICE_KERNEL MomentCell(const FlowView<T>& flow, const LinkedCell& cell, const Moments<T>& s)
      : LinkedState<T>(cell.directions, cell.address, flow.global(cell.address), s, flow.collision),
        flow_(flow),
        address_(cell.address),
        outgoing_(populationsOf(rawMomentsOf(relax(s, fluidOf(s), this->acceleration, 1 - this->rate)))) {
    if (flow.collision.viscosity.hasRheology()) creepShare = std::max(1 - T(0.875) * this->rate, T(0));
  }

  COPPICE_KERNEL static T weight(int d) {
    const Direction c = directionAt(d);
    return static_cast<T>(64 >> 2 * dot(c, c)) * T(1.0 / 216);
  }
  COPPICE_KERNEL T outgoing(int d) const { return outgoing_[d]; }
  COPPICE_KERNEL T slope(int d) const { return -3 * weight(d) * strainOf(this->stress, d); }
  COPPICE_KERNEL T bend(int d) const {
    return strainOf(this->stress, d) -
           strainOf(fluidOf(flow_.at({address_.slot, address_.cell - directionAt(d)})).stress, d);
  }
  COPPICE_KERNEL T returned(int d) const { return outgoing_[d]; }

  COPPICE_KERNEL Vector3<T> velocityAt(const Vector3<T>& point) const {
    Vector3<T> sum;
    forEachCorner(point,
                  [&](const Moments<T>& s, T share) { sum += Vector3<T>{s[1], s[2], s[3]} * (share / (1 + s[0])); });
    return sum + this->acceleration * T(0.5);
  }

  COPPICE_KERNEL T excessDensityAt(const Vector3<T>& point) const {
    T sum = 0;
    forEachCorner(point, [&](const Moments<T>& s, T share) { sum += s[0] * share; });
    return sum;
  }

  COPPICE_KERNEL T creep(int d) const {
    if (holds(this->directions, oppositeDirection(d))) return 0;
    return weight(d) * creepAlongLink(flow_, address_, directionAt(d), this->stress, this->rate, this->acceleration);
  }

  T creepShare = 0;  ///< Of its full creep, that which a plane wall has at this relaxation rate. 0 without a rheology.

 private:
  template <class Take>
  COPPICE_KERNEL void forEachCorner(const Vector3<T>& point, const Take& take) const {
    COPPICE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      CellAddress a = address_;
      T share = 1;
      COPPICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const bool steps = (corner >> axis & 1) != 0;
        a.cell[axis] += steps ? (point[axis] > 0 ? 1 : -1) : 0;
        share *= steps ? std::fabs(point[axis]) : 1 - std::fabs(point[axis]);
      }
      if (share != 0) take(flow_.at(a), share);
    }
  }

  COPPICE_KERNEL T strainOf(const SymmetricTensor<T>& tensor, int d) const {
    const Vector3<T> c = directionAt(d).as<T>();
    return T(-1.5) * this->rate * dot(c, tensor.times(c));
  }

  const FlowView<T>& flow_;
  CellAddress address_;
  std::array<T, directionCount> outgoing_;
};

template <class T>
struct MomentCells {
  FlowView<T> flow;
  const LinkedCell* cells;

  COPPICE_KERNEL MomentCell<T> operator()(std::int64_t i) const {
    const LinkedCell cell = cells[i];
    return MomentCell<T>(flow, cell, flow.at(cell.address));
  }
};

/// Corrections are stored by moment, then by cell.
template <class T>
struct FindCorrections {
  MomentCells<T> linked;
  WallView<T> walls;
  std::int64_t count;
  const T* sentAtRest;  ///< By direction. Not zero under a body force.
  T* corrections;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const CellAddress a = linked.cells[i].address;
    Moments<T> correction{};
    Vector3<T> velocity;
    const T mass = applyWalls(walls, i, linked(i), [&](const Crossing<T>& crossing) {
      const Direction c = directionAt(crossing.direction);
      const int back = oppositeDirection(crossing.direction);
      const T streamed =
          crossing.link.endsInFluid ? linked.flow.outgoing({a.slot, a.cell + c})[back] : sentAtRest[back];
      addPopulation(correction, -c, crossing.incoming - streamed);
      velocity = crossing.keptVelocity;
    });
    correction[0] += mass;
    COPPICE_UNROLL
    for (int p = 0; p < 3; ++p) {
      correction[1 + p] += mass * velocity[p];
      COPPICE_UNROLL
      for (int q = 0; q < 3; ++q) {
        if (q >= p) correction[secondMoment(p, q)] += mass * velocity[p] * velocity[q];
      }
    }
    COPPICE_UNROLL
    for (int k = 0; k < momentCount; ++k) corrections[k * count + i] = correction[k];
  }
};

/// The items are the linked cells, and then the surface solids.
template <class T>
struct ApplyCorrections {
  MomentField<T> next;
  const LinkedCell* cells;
  std::int64_t count;
  const T* corrections;
  const CellAddress* surfaceSolids;
  Items items;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const std::int64_t i = items[item];
    const CellAddress a = i < count ? cells[i].address : surfaceSolids[i - count];
    Moments<T> s{};
    if (i < count) {
      s = next.load(a);
      COPPICE_UNROLL
      for (int k = 0; k < momentCount; ++k) s[k] += corrections[k * count + i];
    }
    next.store(a, s);
  }
};

/// Along a flat face, a cell's mirror image sends in just the mass that the cell sends out. Where the face ends, it
/// does not. This finds the deficit, which the cell then gets back. Each of a seam cell's 27
/// neighbours is an item with a term of its own, as one thread for all would hold up a small grid's step.
template <class T>
struct FindDeficits {
  FlowView<T> flow;
  const SeamCell* seams;
  T* deficits;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const SeamCell seam = seams[item / directionCount];
    const int d = static_cast<int>(item % directionCount);
    const DirectionSet crossing = d == centreDirection ? seam.ghosts : entering(seam, d);
    T mass = 0;
    if (crossing != 0) {
      const auto outgoing = flow.outgoing({seam.address.slot, seam.address.cell + directionAt(d)});
      COPPICE_UNROLL
      for (int c = 0; c < directionCount; ++c) mass += holds(crossing, c) ? outgoing[c] : T(0);
    }
    deficits[item] = d == centreDirection ? mass : -mass;
  }

  /// The directions in which the neighbour `d` sends into the fluid, if it is a mirror image of the seam cell.
  COPPICE_KERNEL static DirectionSet entering(const SeamCell& seam, int d) {
    const Direction image = directionAt(d);
    if ((image.x != 0 && holds(seam.inside, directionIndex({image.x, 0, 0}))) ||
        (image.y != 0 && holds(seam.inside, directionIndex({0, image.y, 0}))) ||
        (image.z != 0 && holds(seam.inside, directionIndex({0, 0, image.z})))) {
      return 0;
    }
    DirectionSet directions = 0;
    for (int c = 0; c < directionCount; ++c) {
      const Direction landing = image + directionAt(c);
      const bool near = CellInterval{{-1, -1, -1}, {1, 1, 1}}.contains(landing.as<std::int64_t>());
      if (!near || !holds(seam.inside, directionIndex(landing))) continue;
      // The image's link is cut if its own mirror image, which starts at the seam cell, is.
      const Direction mirrored{image.x != 0 ? image.x : landing.x, image.y != 0 ? image.y : landing.y,
                               image.z != 0 ? image.z : landing.z};
      if (holds(seam.ghosts, directionIndex(mirrored))) directions |= 1U << c;
    }
    return directions;
  }
};

template <class T>
struct ApplyDeficits {
  MomentField<T> next;
  const SeamCell* seams;
  const T* deficits;
  Items items;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const std::int64_t i = items[item];
    T deficit = 0;
    COPPICE_UNROLL
    for (int d = 0; d < directionCount; ++d) deficit += deficits[i * directionCount + d];
    const SeamCell seam = seams[i];
    const Direction walls = seam.senders.template as<int>();
    if (walls == Direction()) return next.addDensity(seam.address, deficit);
    const T each = deficit / static_cast<T>(dot(walls, walls));
    Moments<T> s = next.load(seam.address);
    if (walls.x != 0) addPopulation(s, {walls.x, 0, 0}, each);
    if (walls.y != 0) addPopulation(s, {0, walls.y, 0}, each);
    if (walls.z != 0) addPopulation(s, {0, 0, walls.z}, each);
    next.store(seam.address, s);
  }
};

}  // namespace coppice::lbm::detail
