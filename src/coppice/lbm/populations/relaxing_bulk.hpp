#pragma once

#include <memory>

#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/populations/population_bulk.hpp"

namespace coppice::lbm::detail {

/// For BGK, TRT or MRT. Each T has a translation unit of its own.
template <class T>
std::unique_ptr<PopulationBulk<T>> makeRelaxingBulk(Lattice lattice, const Collision<T>& collision, T shearRate,
                                                    const OtherRates<T>& others);

/// The same where the collision `varies`.
template <class T>
std::unique_ptr<PopulationBulk<T>> makeVaryingBulk(Lattice lattice, const Collision<T>& collision,
                                                   const OtherRates<T>& others);

}  // namespace coppice::lbm::detail
