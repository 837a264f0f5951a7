#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

struct RunSize {
  double bytes = 0;  ///< On this rank.
  std::int64_t steps = 0;
  double timeStep = 1;
  std::string aboutCells;      ///< Ends the line that gives the cells.
  std::optional<double> work;  ///< The weight of this rank's blocks, if that is not their cells.
};

/// The cells that tile the domain, those of blocks that are left out included.
std::int64_t leafCellCount(const Forest& forest);

/// Prints how evenly several ranks share the work, and warns of idle ones. Collective.
void describeBalance(const Log& log, const Forest& forest, std::optional<double> work = std::nullopt);

/// Prints the cells, blocks, balance, memory and time step, before a run and under `--check`. Collective.
void describeRun(const Invocation& invocation, const Domain& domain, const Forest& forest, const RunSize& size);

}  // namespace coppice::detail
