#include "coppice/app/platform/block_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "coppice/app/platform/block_shape.hpp"
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/core/text.hpp"

namespace coppice::detail {
namespace {

Setting budgetKey(const Invocation& invocation) { return invocation.scenario["domain"]["max_blocks"]; }

/// The blocks of all levels, without those that the balance adds. It is exact while no level has many.
double estimateBlocks(const Domain& domain, const RefineSettings& settings, const Cell& blockCells) {
  constexpr std::size_t samples = 2048;
  const Octrees trees(domain.grid.cells, blockCells, domain.periodic);
  const SplitRule splits = splitRuleFor(domain.grid, settings.regions);
  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): all ranks must draw the same.
  std::vector<BlockId> blocks = trees.blocksOf(0);
  auto count = static_cast<double>(blocks.size());
  for (double weight = 1; !blocks.empty();) {
    if (blocks.size() > samples) {
      weight *= static_cast<double>(blocks.size()) / samples;
      std::ranges::shuffle(blocks, random);
      blocks.resize(samples);
    }
    std::vector<BlockId> children;
    for (const BlockId& block : blocks) {
      if (splits(block, trees.interval(block))) std::ranges::copy(trees.childrenOf(block), back_inserter(children));
    }
    count += weight * static_cast<double>(children.size());
    blocks = std::move(children);
  }
  return count;
}

const char* holderOf(const Invocation& invocation) { return invocation.resources.device.isGpu() ? "GPU" : "node"; }

[[noreturn]] void refuseForMemory(const Invocation& invocation, const std::string& what, const MemoryDemand& demand) {
  invocation.scenario["refine"].refuse(
      fmt::format("{0} {1} of memory on a {2} that has {3} free; refine less, lower a level, or use more {2}s", what,
                  bytesText(demand.needed), holderOf(invocation), bytesText(demand.free)));
}

/// For blocks that the ranks share evenly.
MemoryDemand demandOf(const Invocation& invocation, double blocks, double bytesPerBlock) {
  return largestDemand(invocation, blocks * bytesPerBlock / invocation.world.size());
}

}  // namespace

Cell chooseRefinedBlockCells(const Invocation& invocation, Domain domain) {
  const Value* const earlier = invocation.restart ? invocation.restart->blockShape() : nullptr;
  if (earlier == nullptr) return chooseBlockCells(invocation, domain, refinedBlockCells(domain));
  const Setting key = invocation.scenario["domain"]["block"];
  const std::optional<Cell> given = domain.block;
  Value computed = *earlier;
  computed.line = Value::computed;
  key.replace(computed);
  domain.block = readBlockCells(key, domain.dimensions);
  const auto used = [&](const Cell& block) { return componentMin(block, domain.grid.cells); };
  if (given && used(*given) != used(*domain.block)) {
    invocation.restart->refuse(fmt::format(
        R"(is of a refined run, whose blocks shape the fine region, so "domain.block" must stay {})", key.shown()));
  }
  return *domain.block;
}

void requireRegionsFit(const Invocation& invocation, const Domain& domain, const RefineSettings& settings,
                       const Cell& blockCells, double bytesPerCell) {
  // Nearer the limit, the exact count decides.
  constexpr double uncertainty = 1.25;
  const double blocks = estimateBlocks(domain, settings, blockCells);
  const Cell used = componentMin(blockCells, domain.grid.cells);
  const MemoryDemand demand = demandOf(invocation, blocks, product(used.as<double>()) * bytesPerCell);
  const std::string made = fmt::format("makes about {:.3g} blocks of {}", blocks, domain.sizeText(used));
  if (demand.share() > uncertainty) refuseForMemory(invocation, made + ", which need", demand);
  if (blocks > Forest::maxBlocks) {
    invocation.scenario["refine"].refuse(
        fmt::format("{}, and the limit is {}; use larger ones", made, Forest::maxBlocks));
  }
}

void requireRefinedBytesFit(const Invocation& invocation, double bytes) {
  const MemoryDemand demand = largestDemand(invocation, bytes);
  if (demand.share() > 1) refuseForMemory(invocation, "needs", demand);
}

std::int64_t chooseBlockBudget(const Invocation& invocation, const RefineSettings& settings, double bytesPerBlock,
                               std::int64_t firstBlocks) {
  const Setting key = budgetKey(invocation);
  if (!settings.adapts() && !key.exists()) return Forest::maxBlocks;
  const auto demandFor = [&](std::int64_t blocks) {
    return demandOf(invocation, static_cast<double>(blocks), bytesPerBlock);
  };
  std::int64_t fitting = Forest::maxBlocks;
  if (settings.adapts()) {
    const MemoryDemand first = demandFor(firstBlocks);
    if (first.share() > 1) refuseForMemory(invocation, "needs, to regrid the blocks that it starts with,", first);
    // Ranks share work evenly, but not memory.
    constexpr double headroom = 0.7;
    const double most = static_cast<double>(firstBlocks) * std::max(1.0, headroom / first.share());
    fitting = std::min(fitting, static_cast<std::int64_t>(std::min(most, 1e18)));
  }
  std::int64_t budget = key.orElse(fitting).integer(1, Forest::maxBlocks);
  if (const MemoryDemand demand = demandFor(budget); settings.adapts() && demand.share() > 1) {
    if (key.value().line != Value::computed) {
      key.refuse(fmt::format("= {} needs {} of memory on a {} that has {} free; {} would fit", budget,
                             bytesText(demand.needed), holderOf(invocation), bytesText(demand.free), fitting));
    }
    // A restart has kept the default of a larger machine.
    budget = fitting;
    key.replace(budget);
  }
  if (budget < firstBlocks) {
    key.refuse(fmt::format("must be at least {}, the blocks that the run starts with", firstBlocks));
  }
  return budget;
}

void warnOfSpentBudget(const Invocation& invocation, std::int64_t step) {
  const Setting key = budgetKey(invocation);
  invocation.log.warning(key.about(fmt::format(
      "= {} is reached at step {}; the run goes on, and splits only the blocks that exceed their threshold most",
      key.shown(), step)));
}

void describeLevels(const Invocation& invocation, const Domain& domain, const RefineSettings& settings,
                    const std::vector<LevelUse>& levels) {
  for (int level = 0; level < std::ssize(levels); ++level) {
    const LevelUse& use = levels[level];
    invocation.log.info(fmt::format("level {}: {} of {:.6g} m, {}, {}", level, counted(use.cells, "cell"),
                                    std::ldexp(domain.grid.spacing, -level), counted(use.blocks, "block"),
                                    bytesText(use.bytes)));
  }
  if (!settings.adapts()) return;
  invocation.log.info(fmt::format("adaptive: every {}, to level {} and {} blocks at most",
                                  counted(settings.everySteps, "step"), settings.finestLevel,
                                  budgetKey(invocation).shown()));
}

Value summarizeLevels(const Domain& domain, const std::vector<LevelUse>& levels) {
  Value list = Value::list();
  for (int level = 0; level < std::ssize(levels); ++level) {
    list.items.push_back(Value::table({{"spacing", std::ldexp(domain.grid.spacing, -level)},
                                       {"cells", levels[level].cells},
                                       {"blocks", levels[level].blocks},
                                       {"bytes", std::int64_t{std::llround(levels[level].bytes)}}}));
  }
  return list;
}

}  // namespace coppice::detail
