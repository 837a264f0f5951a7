#include "coppice/lbm/populations/relaxing_bulk_impl.hpp"

namespace coppice::lbm::detail {

template std::unique_ptr<PopulationBulk<double>> makeRelaxingBulk(Lattice, const Collision<double>&, double,
                                                                  const OtherRates<double>&);
template std::unique_ptr<PopulationBulk<double>> makeVaryingBulk(Lattice, const Collision<double>&,
                                                                 const OtherRates<double>&);

}  // namespace coppice::lbm::detail
