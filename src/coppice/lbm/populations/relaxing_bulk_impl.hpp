#pragma once

#include "coppice/lbm/populations/population_vectors.hpp"
#include "coppice/lbm/populations/relaxing_bulk.hpp"

namespace coppice::lbm::detail {

template <class T>
std::unique_ptr<PopulationBulk<T>> makeRelaxingBulk(Lattice lattice, const Collision<T>& collision, T shearRate,
                                                    const OtherRates<T>& others) {
  return withVelocitySet(lattice, [&](auto set) -> std::unique_ptr<PopulationBulk<T>> {
    using Collide = Relaxation<decltype(set), T>;
    const Collide collide{collision.viscosity, collision.acceleration, shearRate, others};
    if (usesAvx512())
      return std::make_unique<CollidingBulk<decltype(set), T, Collide, OnWideVectors<decltype(set), T>>>(collide);
    return std::make_unique<CollidingBulk<decltype(set), T, Collide, OnVectors<decltype(set), T>>>(collide);
  });
}

template <class T>
std::unique_ptr<PopulationBulk<T>> makeVaryingBulk(Lattice lattice, const Collision<T>& collision,
                                                   const OtherRates<T>& others) {
  return withVelocitySet(lattice, [&](auto set) -> std::unique_ptr<PopulationBulk<T>> {
    using Collide = VaryingRelaxation<decltype(set), T>;
    return std::make_unique<CollidingBulk<decltype(set), T, Collide, OnVectors<decltype(set), T, Simd<T>, Collide>>>(
        Collide{collision, others});
  });
}

}  // namespace coppice::lbm::detail
