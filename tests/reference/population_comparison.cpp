#include "reference/population_comparison.hpp"

#include <cmath>

#include "coppice/lbm/flow_plan.hpp"
#include "reference/plain_populations.hpp"

namespace coppice::reference {

Difference compareWithPlainPopulations(lbm::FlowProblem problem, const Communicator& ranks, const Cell& blockCells,
                                       Device device, int steps) {
  problem.reducedPressure = false;  // The plain loop has all of it on the lattice.
  const Forest forest = lbm::planFlow(problem, ranks, blockCells).forest;
  lbm::Flow flow(problem, forest, device);
  StateRegistry registry(forest);
  flow.registerState(registry);
  const CellData& populations = registry.cellData().front();
  PlainPopulations plain(problem, gatherAll(forest, populations));
  for (int step = 0; step < steps; ++step) {
    flow.step();
    plain.step();
  }

  Difference difference;
  const std::vector<double> found = gatherAll(forest, populations);
  const std::vector<double> expected = plain.state();
  for (std::size_t i = 0; i < found.size(); ++i)
    difference.moments = worse(difference.moments, std::abs(found[i] - expected[i]));
  const std::vector<lbm::BodyLoad> loads = flow.loads();
  for (std::size_t body = 0; body < loads.size(); ++body) {
    const Point gap = loads[body].force - plain.forces()[body];
    difference.loads = worse(difference.loads, std::sqrt(dot(gap, gap)));
  }
  return difference;
}

}  // namespace coppice::reference
