#pragma once

#include <memory>

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/populations/own_physics.hpp"
#include "coppice/lbm/wall_link.hpp"

// Physics of your own, on the population engine and in lattice units. In a CUDA build, nvcc must compile the source
// that calls these: list it under SOURCES in `coppice_add_app`.
namespace coppice::lbm {

/// `collide(Populations<VelocitySet, T>& f)` is a COPPICE_KERNEL that collides one cell, body force included. It sets
/// the problem's lattice and precision, but for `float` it keeps fp16. The problem's acceleration then only shifts the
/// velocity that is reported, by half a step's worth, and its viscosity serves only for the initial stress and the
/// reported stresses.
template <class VelocitySet, class T, class Collide>
void useCollision(FlowProblem& problem, const Collide& collide) {
  problem.lattice =
      VelocitySet::count == 9 ? Lattice::d2q9 : (VelocitySet::count == 19 ? Lattice::d3q19 : Lattice::d3q27);
  if (detail::computedIn(problem.precision) != detail::precisionOf<T>) problem.precision = detail::precisionOf<T>;
  const std::shared_ptr<const detail::PopulationBulk<T>> bulk =
      std::make_shared<detail::CollidingBulk<VelocitySet, T, Collide, detail::CellByCell>>(collide);
  problem.ownCollision =
      std::make_shared<detail::OwnCollision>(detail::OwnCollision{problem.lattice, detail::precisionOf<T>, bulk});
}

/// `rule(const WallLink<T>& link)` is a COPPICE_KERNEL that gives the population that comes back along a link to the
/// body. T is the flow's precision, and `float` for fp16. Giving `link.outgoing` is halfway bounce-back.
template <class T, class Rule>
void useBoundary(Body& body, const Rule& rule) {
  const std::shared_ptr<const detail::LinkRule<T>> applied = std::make_shared<detail::OwnLinkRule<T, Rule>>(rule);
  body.ownBoundary = std::make_shared<detail::OwnBoundary>(detail::OwnBoundary{detail::precisionOf<T>, applied});
}

}  // namespace coppice::lbm
