#include "coppice/lbm/populations/relaxing_bulk_impl.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<PopulationBulk<float>> makeRelaxingBulk(Lattice, const Collision<float>&, float,
                                                                 const OtherRates<float>&);
template std::unique_ptr<PopulationBulk<float>> makeVaryingBulk(Lattice, const Collision<float>&,
                                                                const OtherRates<float>&);

}  // namespace coppice::lbm::detail
