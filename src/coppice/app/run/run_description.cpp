#include "coppice/app/run/run_description.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coppice/core/text.hpp"
#include "coppice/forest/detail/balance.hpp"

namespace coppice::detail {

std::int64_t leafCellCount(const Forest& forest) {
  const std::int64_t gained = (std::int64_t{1} << forest.trees().dimensions()) - 1;
  std::int64_t cells = product(forest.cells());
  for (const BlockId& block : forest.trees().splits()) cells += gained * forest.interval(block).cellCount();
  return cells;
}

void describeBalance(const Log& log, const Forest& forest, std::optional<double> work) {
  const int ranks = forest.communicator().size();
  if (ranks == 1) return;
  const Balance balance = balanceOf(forest, work);
  log.info(fmt::format("imbalance: {:.3f} (the busiest rank's work over the mean)", balance.imbalance));
  if (balance.idleRanks == 0) return;
  log.warning(fmt::format("with {}, {} of the {} ranks would have none; use smaller blocks or fewer ranks",
                          counted(forest.blockCount(), "block"), balance.idleRanks, ranks));
}

void describeRun(const Invocation& invocation, const Domain& domain, const Forest& forest, const RunSize& size) {
  const Log& log = invocation.log;
  const double bytes = invocation.world.allReduce(size.bytes, [](double a, double b) { return std::max(a, b); });
  if (forest.levels() == 1) {
    log.info(fmt::format("cells: {} ({}) of {:.6g} m{}", domain.grid.interval().cellCount(),
                         domain.sizeText(domain.grid.cells), domain.grid.spacing, size.aboutCells));
  } else {
    log.info(fmt::format("cells: {} on {} levels (level 0 is {}){}", leafCellCount(forest), forest.levels(),
                         domain.sizeText(domain.grid.cells), size.aboutCells));
  }
  log.info(fmt::format("blocks: {} of {}", forest.blockCount(), domain.sizeText(forest.blockCells())));
  describeBalance(log, forest, size.work);
  log.info("memory per rank: " + bytesText(bytes));
  log.info(fmt::format("time step: {:.6g} s, {} to {:.6g} s", size.timeStep, counted(size.steps, "step"),
                       static_cast<double>(size.steps) * size.timeStep));
}

}  // namespace coppice::detail
