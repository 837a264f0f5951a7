#include "reference/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/lbm/flow_plan.hpp"
#include "reference/plain_flow.hpp"

namespace coppice::reference {

std::vector<double> gatherAll(const Forest& forest, const CellData& data) {
  const CellInterval domain = CellInterval::ofSize(forest.cells());
  std::vector<double> all(domain.cellCount() * data.components);
  for (const int block : forest.localBlocks()) {
    const CellInterval cells = forest.interval(forest.localId(block));
    const std::vector<double> values = data.readAsDouble(block, cells);
    cells.forEach([&](const Cell& cell) {
      for (int f = 0; f < data.components; ++f) {
        all[domain.indexOf(cell) * data.components + f] =
            values[cells.indexOf(cell) * data.components + f] - data.absent;
      }
    });
  }
  forest.communicator().allReduce(std::span(all), std::plus{});
  for (double& value : all) value += data.absent;
  return all;
}

Difference compareWithPlainLoop(lbm::FlowProblem problem, const Communicator& ranks, const Cell& blockCells,
                                Device device, int steps) {
  problem.reducedPressure = false;  // The plain loop has all of it on the lattice.
  const Forest forest = lbm::planFlow(problem, ranks, blockCells).forest;
  const CellInterval domain = problem.grid.interval();
  lbm::Flow flow(problem, forest, device);
  StateRegistry registry(forest);
  flow.registerState(registry);

  std::vector<double> moments = gatherAll(forest, registry.cellData().front());
  const auto stateOf = [&](const Cell& cell) {
    State state{};
    std::copy_n(&moments[domain.indexOf(cell) * state.size()], state.size(), state.begin());
    return state;
  };
  PlainFlow plain(problem, stateOf);

  std::vector<lbm::BodyLoad> loads;
  for (int step = 0; step < steps; ++step) {
    if (step == steps - 1) loads = flow.loads();
    flow.step();
    plain.step();
  }

  Difference difference;
  moments = gatherAll(forest, registry.cellData().front());
  domain.forEach([&](const Cell& cell) {
    const State ours = stateOf(cell);
    const State theirs = plain.state(cell);
    for (std::size_t k = 0; k < ours.size(); ++k)
      difference.moments = worse(difference.moments, std::abs(ours[k] - theirs[k]));
  });
  for (std::size_t body = 0; body < loads.size(); ++body) {
    for (const Point& gap :
         {loads[body].force - plain.loads()[body].force, loads[body].torque - plain.loads()[body].torque}) {
      difference.loads = worse(difference.loads, std::sqrt(dot(gap, gap)));
    }
  }
  return difference;
}

}  // namespace coppice::reference
