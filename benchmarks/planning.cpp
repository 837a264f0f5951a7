// What one rank of a very large flow run does before it allocates its fields. See docs/scaling.md.

#include <sys/resource.h>

#include <ctime>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "coppice/comm/detail/handle.hpp"
#include "coppice/comm/mpi_session.hpp"
#include "coppice/core/error.hpp"
#include "coppice/field/detail/pieces.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/halo/detail/exchange_plan.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::detail {
namespace {

/// This process alone, under the number of one rank of many. A reduction gives back this rank's own values.
Communicator standInFor(int rank, int ranks) {
  Communicator alone = Communicator::self();
  auto& handle = const_cast<std::remove_cvref_t<decltype(MpiAccess::handleOf(alone))>&>(MpiAccess::handleOf(alone));
  handle.rank = rank;
  handle.size = ranks;
  return alone;
}

/// The figures count from the start of the process.
void report(const std::string& done) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout.precision(3);
  std::cout << static_cast<double>(std::clock()) / CLOCKS_PER_SEC << " s of CPU, " << usage.ru_maxrss * 1024 / 1000000
            << " MB at most: " << done << '\n';
}

void planAs(std::int64_t blocksAlong, int ranks, int rank) {
  if (blocksAlong < 1 || rank < 0 || rank >= ranks) throw UsageError("there is no such rank, or no block");
  constexpr std::int64_t blockEdge = 32;
  const Cell cells = Cell{1, 1, 1} * (blocksAlong * blockEdge);
  const Point middle = cells.as<double>() / 2.0;
  const lbm::FlowProblem problem{.grid = {.cells = cells},
                                 .bodies = {{.shape = std::make_shared<Sphere>(middle, 0.9 * middle.x)}}};
  const Communicator communicator = standInFor(rank, ranks);
  report("MPI has started");
  const lbm::FlowPlan plan = lbm::planFlow(problem, communicator, {blockEdge, blockEdge, blockEdge});
  report("a forest of " + std::to_string(plan.forest.blockCount()) + " blocks, " +
         std::to_string(plan.forest.localBlockCount()) + " of them on this rank");
  report("an exchange with " + std::to_string(planExchange(Tiling(plan.forest), 1).sends.size()) + " ranks");
  report("ParaView pieces: " + std::to_string(localBoxes(plan.forest).size()));
}

}  // namespace
}  // namespace coppice::detail

int main(int argc, char** argv) {
  const coppice::MpiSession mpi;
  try {
    const int ranks = argc > 2 ? std::stoi(argv[2]) : 4096;
    coppice::detail::planAs(argc > 1 ? std::stoi(argv[1]) : 101, ranks, argc > 3 ? std::stoi(argv[3]) : ranks / 2);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\nUsage: benchmark-planning [BLOCKS_ALONG_AN_AXIS [RANKS [RANK]]]\n";
    return 2;
  }
}
