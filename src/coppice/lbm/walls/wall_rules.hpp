#pragma once

#include <algorithm>
#include <cmath>
#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/walls/wall_model.hpp"

// What comes back along the cut links of one cell, for any engine, in lattice units. The cell is an accessor with
//   directions        the cut ones; `position`, its global index
//   excessDensity, velocity, and inertia: the density by which its equilibrium multiplies the velocity
//   acceleration      in its collision
//   weight(d)         0 for a direction that the lattice lacks
//   outgoing(d)       after the collision, as a deviation from rest
//   slope(d)          what the velocity's gradient adds to the outgoing population a link upstream: −3 w u', where u is
//                     the velocity times the link
//   bend(d)           on moments alone: u'', if the link opposite to d is not cut
//   creepShare, creep(d)  on moments alone: see moments/creep.hpp
//   velocityAt(p), excessDensityAt(p)  on moments alone: trilinear, at a point among its neighbours
//   returned(d)       what comes back along d if the rules leave it alone
namespace coppice::lbm::detail {

/// What its moments say of a linked cell.
template <class T>
struct LinkedState {
  COPPICE_KERNEL LinkedState(DirectionSet cut, const CellAddress& address, const Cell& cell, const Moments<T>& s,
                             const Collision<T>& collision)
      : directions(cut), position(cell), excessDensity(s[0]) {
    const Fluid<T> fluid = fluidOf(s);
    const Relaxing<T> relaxing = collision.at(address, cell, fluid);
    inertia = fluid.density;
    acceleration = relaxing.acceleration;
    velocity = fluid.velocity + acceleration * T(0.5);
    stress = fluid.stress;
    rate = 1 / relaxing.relaxationTime;
  }

  /// The viscous stress on a plane.
  COPPICE_KERNEL Vector3<T> traction(const Vector3<T>& normal) const { return stress.times(normal) * (rate / 2 - 1); }

  DirectionSet directions;
  Cell position;
  T excessDensity;
  T inertia;
  Vector3<T> acceleration;
  Vector3<T> velocity;
  SymmetricTensor<T> stress;
  T rate;  ///< Of the shear stress's relaxation.
};

/// One cut link in one step.
template <class T>
struct Crossing {
  int direction = 0;  ///< Towards the wall.
  Link link;
  T incoming = 0;
  T kept = 0;  ///< The mass that goes to the cell's rest population.
  Vector3<T> wallVelocity;
  Vector3<T> keptVelocity;  ///< Of that mass.
  bool slips = false;       ///< `wallVelocity` is a wall model's, and not the body's.
};

/// The population that a wall sends back is `atRest - drag * dot(c, its velocity)`.
template <class T>
struct Reflection {
  T atRest;
  T drag;
};

template <class Linked>
COPPICE_KERNEL auto momentumAlong(const Linked& cell, int d) {
  return cell.inertia * dot(directionAt(d).as<decltype(cell.inertia)>(), cell.velocity);
}

/// −6 w u, where u is the velocity times the link. Without the force's share, fluid under gravity would not come to
/// rest.
template <class T, class Linked>
COPPICE_KERNEL T turningOf(const Linked& cell, int d) {
  const T forced = 3 * cell.weight(d) * cell.inertia * dot(directionAt(d).as<T>(), cell.acceleration);
  return cell.outgoing(oppositeDirection(d)) - cell.outgoing(d) + forced;
}

/// Bounce-back from a front through which fluid leaves would send each disturbance back larger. So half of what comes
/// back is that of a flow which goes on as it is.
template <class T, class Linked>
COPPICE_KERNEL Reflection<T> throughFront(const Linked& cell, int d) {
  const T drag = 3 * cell.weight(d);
  return {cell.outgoing(oppositeDirection(d)) + cell.slope(d) / 2 + drag * momentumAlong(cell, d), drag};
}

/// On moments, the cell's stress gives the slope of the velocity along the link, so the rule is local. With u the
/// velocity times the link, a smooth flow sends back the population that left less 3 w (2 u + u'). To that it adds
/// 6 w α times what u + q u' + q² u'' / 2 misses the wall's velocity by, at the fraction q.
///
/// Any α gives the same steady flow. With α = 1, as in bounce-back, the wall does not damp momentum that alternates
/// from cell to cell and from step to step, nor does the collision, and the slope then makes it grow. This α damps it.
///
/// In a duct, the term in u'' keeps the staircase from acting as roughness at a low viscosity. In the thin layer on a
/// body it would be mostly error.
template <class T, class Linked>
  requires requires(const Linked& cell) { cell.bend(0); }
COPPICE_KERNEL Reflection<T> reflect(const WallView<T>& /*walls*/, const Linked& cell, int d, T fraction,
                                     WallRule rule) {
  T sent = cell.outgoing(d);
  if (cell.creepShare > 0) sent += cell.creep(d);
  const T weight = 3 * cell.weight(d);
  // A wall that slips feeds that momentum, and turns it into a jet along itself. So it never takes α = 1.
  if (fraction == T(0.5) && rule != WallRule::modelled) return {sent, 2 * weight * cell.inertia};
  // Beyond halfway, Bouzidi's α damps too, and needs no slope.
  const T alpha =
      1 / (fraction > T(0.5) && rule == WallRule::noSlip ? 2 * fraction : 1 + fraction + fraction * fraction);
  T back = sent + (1 - 2 * alpha * fraction) * cell.slope(d);
  if (rule != WallRule::duct) return {back + (1 - alpha) * turningOf<T>(cell, d), 2 * weight * cell.inertia * alpha};
  // The populations' difference also holds the product of velocity and stress, which would leak.
  back -= (1 - alpha) * 2 * weight * momentumAlong(cell, d);
  // The viscous part is the mean of that at a plane wall and in a round pipe.
  if (!holds(cell.directions, oppositeDirection(d)))
    back +=
        weight * cell.bend(d) * (alpha * fraction * fraction - (1 - cell.creepShare) * (1 / cell.rate - T(0.5)) / 2);
  return {back, 2 * weight * cell.inertia * alpha};
}

/// On populations, the central rule is that of Ginzburg, Verhaeghe and d'Humières (2008), with which TRT's steady state
/// does not depend on the viscosity. The other is that of Bouzidi, Firdaouss and Lallemand (2001), which never
/// extrapolates.
template <class T, class Linked>
COPPICE_KERNEL Reflection<T> reflect(const WallView<T>& walls, const Linked& cell, int d, T fraction,
                                     WallRule /*rule*/) {
  const T sent = cell.outgoing(d);
  const T drag = 6 * cell.weight(d) * cell.inertia;
  if (!walls.central && fraction > T(0.5)) {
    const T share = 1 - T(0.5) / fraction;
    return {sent + share * turningOf<T>(cell, d), (1 - share) * drag};
  }
  if (fraction == T(0.5) || holds(cell.directions, oppositeDirection(d))) return {sent, drag};
  if (!walls.central) return {sent + (1 - 2 * fraction) * cell.slope(d), drag};
  const T share = (1 - 2 * fraction) / (1 + 2 * fraction);
  return {sent + share * (cell.slope(d) - turningOf<T>(cell, d)), (1 + share) * drag};
}

/// A link carries just the mass that the wall's velocity stands for, which on a wall that slips is `passed`, and the
/// cell keeps the rest. That also stops what flows along a staircase, so an open duct, which can bear a leak, does
/// without it.
template <class T, class Linked>
COPPICE_KERNEL void sendBack(const WallView<T>& walls, const WallCell& wall, const Linked& cell, WallRule rule,
                             T passed, Crossing<T>& crossing) {
  const int d = crossing.direction;
  const T towardsWall = dot(directionAt(d).as<T>(), crossing.wallVelocity);
  const Reflection<T> reflection = crossing.link.kind == LinkKind::openingFront
                                       ? throughFront<T>(cell, d)
                                       : reflect(walls, cell, d, static_cast<T>(crossing.link.wallFraction), rule);
  crossing.incoming = reflection.atRest - reflection.drag * towardsWall;
  if (walls.passesMass && rule == WallRule::duct && !crossing.link.endsInFluid && !wall.shutIn) return;
  crossing.kept = cell.outgoing(d) - crossing.incoming - (crossing.slips ? passed : 6 * cell.weight(d) * towardsWall);
}

template <class T, class Linked>
COPPICE_KERNEL T shearPassed(const WallView<T>& walls, int entry, const WallCell& wall, const Linked& cell) {
  if constexpr (requires { cell.bend(0); }) {
    return -3 * cell.rate *
           dot(walls.models[entry].shearPassage.template as<T>(), cell.stress.times(wall.normal.as<T>()));
  } else {
    return 0;
  }
}

/// Calls `take(crossing)` for each cut link of the linked cell `i`, in the order of the directions. It changes nothing.
template <class T, class Linked, class Take>
COPPICE_KERNEL void crossLinks(const WallView<T>& walls, std::int64_t i, const Linked& cell, const Take& take) {
  const int entry = walls.entries[i];
  const WallCell wall = entry >= 0 ? walls.cells[entry] : WallCell();
  const Vector3<T> slip = walls.isModelled(entry) ? walls.slips[entry] : Vector3<T>{T(unstartedMean), 0, 0};
  const bool slips = isPlausible(dot(slip, slip));
  const T passed = slips ? cell.inertia * (dot(slip, walls.models[entry].passage.template as<T>()) +
                                           shearPassed(walls, entry, wall, cell))
                         : T(0);
  T weights = 0;
  for (DirectionSet rest = slips ? cell.directions : 0; rest != 0; rest &= rest - 1)
    weights += cell.weight(firstOf(rest));
  int index = wall.firstLink;
  for (DirectionSet rest = cell.directions; rest != 0; rest &= rest - 1, ++index) {
    const int d = firstOf(rest);
    if (cell.weight(d) == 0) continue;
    Crossing<T> crossing;
    crossing.direction = d;
    crossing.incoming = cell.returned(d);
    if constexpr (requires { cell.bend(0); }) crossing.keptVelocity = slips ? slip : Vector3<T>();
    if (entry < 0) {
      crossing.link.body = static_cast<std::uint16_t>(-1 - entry);
    } else {
      crossing.link = walls.links[index];
      const WallRule rule = walls.ruleOf(crossing.link);
      if (rule != WallRule::own) {
        crossing.slips = slips && rule == WallRule::modelled;
        crossing.wallVelocity = crossing.slips ? slip : walls.velocityOf(index);
        sendBack(walls, wall, cell, rule, passed * cell.weight(d) / (slips ? weights : T(1)), crossing);
      }
    }
    take(crossing);
  }
}

/// What a cell gets back of the mass that its links have carried off. In a pocket, nothing else refills what a wall
/// sweeps away. So a cell keeps its mass if it is shut in, and more and more so as the wall drives its density from 3%
/// to 6% off the fluid's.
template <class T>
COPPICE_KERNEL T refillOf(const WallView<T>& walls, int entry, T excessDensity, T leak) {
  const T driven = leak > 0 ? -excessDensity : excessDensity;
  const T closed = walls.cells[entry].shutIn ? T(1) : std::min(std::max(driven * T(1 / 0.03) - 1, T(0)), T(1));
  return closed * leak + walls.refund * std::fabs(leak - closed * leak);
}

/// `crossLinks` as part of a step. It returns the mass for the cell's rest population.
template <class T, class Linked, class Take>
COPPICE_KERNEL T applyWalls(const WallView<T>& walls, std::int64_t i, const Linked& cell, const Take& take) {
  const int entry = walls.entries[i];
  // The loads are those of the step to come on moments, and of the last on populations, and must meet the same slip.
  const bool adjustsAfter = requires { cell.bend(0); } && walls.isModelled(entry) && isPlausible(walls.slips[entry].x);
  if (walls.isModelled(entry) && !adjustsAfter) adjustSlip(walls, entry, cell);
  T mass = 0;
  T leak = 0;
  crossLinks(walls, i, cell, [&](const Crossing<T>& crossing) {
    take(crossing);
    mass += crossing.kept;
    if (crossing.link.kind != LinkKind::body) return;
    leak += cell.outgoing(crossing.direction) - crossing.incoming - crossing.kept;
  });
  if (adjustsAfter) adjustSlip(walls, entry, cell);
  if (walls.leaks == nullptr || entry < 0) return mass;

  const T refilled = refillOf(walls, entry, cell.excessDensity, leak);
  walls.leaks[2 * entry] += leak - refilled;
  if (!walls.cells[entry].shutIn) walls.leaks[2 * entry + 1] += std::fabs(leak);
  return mass + refilled;
}

/// The velocity one link beyond a cell, continued through the wall that cuts the link.
template <class T>
COPPICE_KERNEL Vector3<T> velocityBeyond(const WallView<T>& walls, std::int64_t i, DirectionSet directions, int d,
                                         const Vector3<T>& velocity) {
  if (walls.entries[i] < 0) return -velocity;
  int index = walls.cells[walls.entries[i]].firstLink;
  for (DirectionSet rest = directions; firstOf(rest) != d; rest &= rest - 1) ++index;
  const Link link = walls.links[index];
  if (link.kind == LinkKind::openingFront) return velocity;
  // Nearer than this, the quotient would be mostly error.
  const T fraction = std::max(static_cast<T>(link.wallFraction), T(0.1));
  return velocity + (walls.velocityOf(index) - velocity) / fraction;
}

}  // namespace coppice::lbm::detail
