#include "description.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coppice/app/run/run_description.hpp"
#include "coppice/core/text.hpp"
#include "raster_tools.hpp"

namespace coppice::coding {

void describe(const detail::Invocation& invocation, const Job& job) {
  const Log& log = invocation.log;
  const Series& first = job.series.front();
  const sparse::CodingOptions& options = job.method.options;
  const Forest forest = job.forestFor(invocation.world, first);
  log.info(fmt::format("images: {}{} of {}, up to {} in a batch", job.imageCount(),
                       job.series.size() > 1 ? ", the first" : "", sizeText(first.size), job.batch));
  log.info(fmt::format("dictionary: {} of {} x {} x {}, with a stride of {} x {}",
                       detail::counted(job.dictionary.patches, "feature"), job.dictionary.patch.x,
                       job.dictionary.patch.y, job.dictionary.channels, options.stride.x, options.stride.y));
  log.info(fmt::format("cells: {} ({})", product(forest.cells()), detail::sizeText(forest.cells())));
  log.info(fmt::format("blocks: {} of {}", forest.blockCount(), detail::sizeText(forest.blockCells())));
  detail::describeBalance(log, forest);
  log.info("memory per rank: " + detail::bytesText(job.bytesPerRank));
  log.info(fmt::format("rule: {}, {}{}{}", invocation.scenario["coding"]["rule"].text(),
                       options.tolerance ? "at most " : "", detail::counted(std::llround(job.stepCount()), "step"),
                       job.task == Task::learn ? " in " + detail::counted(job.epochs, "epoch") : ""));
  if (options.rule != sparse::Rule::fista) {
    log.info(fmt::format("time step: {}, with tau = {}",
                         options.adaptive ? "adaptive" : fmt::format("{}", options.timeStep), options.tau));
  }
}

}  // namespace coppice::coding
