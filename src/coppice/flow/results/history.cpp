#include "coppice/flow/results/history.hpp"

namespace coppice::flow {
namespace {

detail::Words columns(const FlowCase& flowCase) {
  detail::Words names{"step", "time", "mass", "kinetic_energy", "dissipation"};
  for (const BodyReference& body : flowCase.bodies) {
    for (const char* suffix : {"_fx", "_fy", "_fz"}) names.push_back(body.name + suffix);
  }
  for (const OpeningReference& opening : flowCase.openings) {
    for (const char* suffix : {"_flow", "_pressure"}) names.push_back(opening.name + suffix);
  }
  return names;
}

}  // namespace

History::History(detail::ResultFolder& folder, const FlowCase& flowCase)
    : flowCase_(&flowCase), file_(&folder.table("history.csv", columns(flowCase))) {}

void History::add(std::int64_t step, const lbm::FlowTotals& totals, const std::vector<lbm::BodyLoad>& loads,
                  const std::vector<lbm::OpeningState>& openings) {
  const double depth = flowCase_->domain.depth();
  detail::CsvFile::Row row{static_cast<double>(step), flowCase_->timeAt(step), totals.mass / depth,
                           totals.kineticEnergy / depth, totals.dissipation / depth};
  for (const lbm::BodyLoad& load : loads) {
    for (int axis = 0; axis < 3; ++axis) row.push_back(load.force[axis] / depth);
  }
  for (const lbm::OpeningState& opening : openings) row.insert(row.end(), {opening.flow / depth, opening.pressure});
  file_->append({row});
}

}  // namespace coppice::flow
