#include "coppice/sweep/detail/sweep_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "coppice/device/detail/trace_range.hpp"
#include "coppice/halo/detail/level_exchange.hpp"

namespace coppice::detail {
namespace {

CopyBatch copyOfBlocks(const Pool& pool, const BlockSubset& subset) {
  std::vector<StridedCopy> copies;
  for (const int block : pool.forest().localBlocks(subset)) {
    const StridedCells cells = pool.cellsOf(block, {});
    copies.push_back({cells, cells, pool.blockShape(block).xyzSize().size(), pool.options().components});
  }
  return {pool.device(), pool.slotShape().elementBytes(), copies};
}

}  // namespace

SweepPlan::SweepPlan(Pools inputs, Elements elements, Pools outputs, SweepOptions options, int returnedComponents,
                     bool perLevel)
    : inputs_(std::move(inputs)),
      elements_(std::move(elements)),
      outputs_(std::move(outputs)),
      all_(inputs_),
      options_(std::move(options)),
      perLevel_(perLevel) {
  options_.blocks.leavesOnly = true;
  all_.insert(all_.end(), outputs_.begin(), outputs_.end());
  if (options_.mask) all_.push_back(options_.mask->pool());
  for (const auto& pool : all_) unitStride_ = unitStride_ && pool->slotShape().xStride() == 1;
  for (const auto& pool : inputs_) {
    const GhostLayers& layers = pool->options().ghostLayers;
    reachAlongX_ = std::max(reachAlongX_, static_cast<int>(std::max(layers.low.x, layers.high.x)));
  }
  const int components = outputs_.front()->options().components;
  if (returnedComponents == 3 && components != 3) {
    throw UsageError(fmt::format("a kernel that returns a vector writes a field of 3 components, not {}", components));
  }
  if (returnedComponents == 1 && components != 1) {
    throw UsageError(
        "a kernel that returns one value cannot write a field of several components: let it take a Result");
  }
  for (const auto& pool : outputs_) {
    if (std::ranges::count(outputs_, pool) > 1) throw UsageError("a sweep writes the same field twice");
  }
  plan();
  strayRead_ = Buffer(outputs_.front()->device(), std::vector{StrayRead::none});
}

void SweepPlan::plan() {
  const Pool& output = *outputs_.front();
  for (const auto& pool : all_) requireSameBlocks(*pool, output);
  for (std::size_t i = 0; i < inputs_.size(); ++i) LevelExchange::requirePossible(*inputs_[i], elements_[i]);

  blocks_.clear();
  std::int64_t swept = 0;
  for (int level = 0; level < (perLevel_ ? output.forest().levels() : 1); ++level) {
    BlockSubset subset = options_.blocks;
    // No block is of level -1.
    if (perLevel_) subset.level = subset.level.value_or(level) == level ? level : -1;
    swept += blocks_.emplace_back(output.tiling(), output.device(), subset).entries().count();
  }
  copiesBack_.clear();
  for (const auto& pool : outputs_) {
    // Memory that is lacking should show now, and not in the first step.
    if (isRead(*pool)) pool->spare();
    if (swept == output.leaves().entries().count()) continue;
    copiesBack_.push_back(isRead(*pool) ? copyOfBlocks(*pool, options_.blocks) : CopyBatch());
  }
  split_.reset();
  if (output.forest().levels() == 1) splitBlocks();
  planned_ = output.forest();
}

void SweepPlan::splitBlocks() {
  const Pool& output = *outputs_.front();
  if (output.forest().communicator().size() == 1 || options_.blocks.part != BlockSubset::Part::all) return;
  if (!std::ranges::all_of(inputs_, [](const auto& pool) { return Halo::of(*pool).innerBlocksNeedNoMessage(); }))
    return;
  const auto tableOf = [&](BlockSubset::Part part) {
    return BlockTable(output.tiling(), output.device(), {part, options_.blocks.level});
  };
  Split split{tableOf(BlockSubset::Part::inner), tableOf(BlockSubset::Part::border)};
  if (split.inner.entries().count() > 0 && split.border.entries().count() > 0) split_ = std::move(split);
}

bool SweepPlan::isRead(const Pool& pool) const {
  return (options_.mask && options_.mask->pool().get() == &pool) ||
         std::ranges::any_of(inputs_, [&](const auto& input) { return input.get() == &pool; });
}

void SweepPlan::progress() const {
  for (Halo* halo : refreshing_) halo->progress();
}

void SweepPlan::refreshAndSweep(const Pass& pass, const Selection& selection) {
  refreshing_.clear();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Halo& halo = Halo::of(*inputs_[i]);
    if (std::ranges::count(refreshing_, &halo) == 0 && halo.startRefresh(elements_[i])) refreshing_.push_back(&halo);
  }
  const bool overlaps = split_ && !refreshing_.empty();
  if (overlaps) {
    const TraceRange range("inner sweep");
    // This is right for the inner blocks. The faces of the others mirror messages too, and are filled again.
    for (Halo* halo : refreshing_) halo->fillFaces(Halo::BareFaces::zeroed);
    pass(selection, split_->inner, 0);
  }
  for (Halo* halo : refreshing_) halo->finishRefresh();
  refreshing_.clear();
  if (overlaps) return pass(selection, split_->border, 0);
  for (int level = 0; level < std::ssize(blocks_); ++level) pass(selection, blocks_[level], level);
}

void SweepPlan::requireNoStrayRead() {
  const std::uint64_t word = outputs_.front()->forest().communicator().allReduce(
      strayRead_.download().front(), [](std::uint64_t a, std::uint64_t b) { return std::min(a, b); });
  if (word == StrayRead::none) {
    strayRead_ = {};
    return;
  }
  const auto [input, dx, dy, dz, component] = StrayRead::unpacked(word);
  const FieldOptions& options = inputs_.at(input)->options();
  const std::string field = inputs_.size() == 1 ? "its field" : fmt::format("field {} of those it reads", input + 1);
  if (component < 0 || component >= options.components) {
    throw UsageError(fmt::format("a stencil reads the component {} of {}, which has {}, numbered from 0", component,
                                 field, options.components));
  }
  const auto text = [](const Cell& offset) { return fmt::format("({}, {}, {})", offset.x, offset.y, offset.z); };
  throw UsageError(fmt::format(
      "a stencil reads the offset {} of {}, whose ghost layers reach from {} to {}: give the field more ghost layers",
      text({dx, dy, dz}), field, text(-options.ghostLayers.low), text(options.ghostLayers.high)));
}

void SweepPlan::run(const Pass& pass) {
  if (std::ranges::any_of(all_, [&](const auto& pool) { return pool->forest() != planned_; })) plan();
  const bool coloured = options_.order == SweepOrder::redBlack;
  for (int colour = coloured ? 0 : -1; colour < (coloured ? 2 : 0); ++colour) {
    refreshAndSweep(pass, {options_.mask ? options_.mask->constView() : ForestView<const std::uint8_t>(),
                           options_.maskBits, options_.mask.has_value(), colour});
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      Pool& pool = *outputs_[i];
      pool.setGhosts(Pool::Ghosts::staleEverywhere);
      if (!isRead(pool)) continue;
      if (copiesBack_.empty()) {
        pool.swapWithSpare();
      } else {
        copiesBack_[i].run(pool.spare(), pool.data());
      }
    }
  }
  if (strayRead() != nullptr) requireNoStrayRead();
}

}  // namespace coppice::detail
