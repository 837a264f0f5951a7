#include "coppice/flow/results/history.hpp"

namespace coppice::flow {

detail::Words historyColumns(const FlowSetup& flowCase) {
  detail::Words names{"mass", "kinetic_energy", "dissipation"};
  for (const BodyReference& body : flowCase.bodies) {
    for (const char* suffix : {"_fx", "_fy", "_fz"}) names.push_back(body.name + suffix);
  }
  for (const OpeningReference& opening : flowCase.openings) {
    for (const char* suffix : {"_flow", "_pressure"}) names.push_back(opening.name + suffix);
  }
  for (const lbm::Scalar& scalar : flowCase.problem.scalars) names.push_back(scalar.name + "_total");
  return names;
}

std::vector<double> historyRow(const FlowCase& flowCase, const lbm::FlowTotals& totals,
                               const std::vector<lbm::BodyLoad>& loads, const std::vector<lbm::OpeningState>& openings,
                               const std::vector<lbm::HeatFlows>& scalars) {
  const double depth = flowCase.domain.depth();
  std::vector<double> row{totals.mass / depth, totals.kineticEnergy / depth, totals.dissipation / depth};
  for (const lbm::BodyLoad& load : loads) {
    for (int axis = 0; axis < 3; ++axis) row.push_back(load.force[axis] / depth);
  }
  for (const lbm::OpeningState& opening : openings) row.insert(row.end(), {opening.flow / depth, opening.pressure});
  for (const lbm::HeatFlows& scalar : scalars) row.push_back(scalar.total / depth);
  return row;
}

}  // namespace coppice::flow
