#include "coppice/app/run/field_adapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "coppice/app/platform/block_budget.hpp"
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/run/field_settings.hpp"
#include "coppice/forest/detail/trees_of.hpp"
#include "coppice/transfer/adapt.hpp"

namespace coppice::detail {

FieldAdapter::FieldAdapter(const Invocation& invocation, FieldSet& fields)
    : invocation_(&invocation),
      fields_(&fields),
      budget_(chooseBlockBudget(invocation, fields.refinement(), fields.bytesToRegridBlock(),
                                fields.layout().blockCount())),
      fixed_(treesOf(fields.fixedLayout())) {
  for (const RefineCriterion& criterion : fields.refinement().criteria) {
    if (criterion.kind != RefineCriterion::Kind::gradient) continue;
    bool isReal = false;
    for (const AppField& field : fields.list().fields()) {
      field.ifReal([&](const auto& /*values*/) { isReal = isReal || field.data.name == criterion.field; });
    }
    if (isReal) continue;
    throw UsageError(
        fmt::format("App::allowRefinement names {}, which is no field of double or float", inQuotes(criterion.field)));
  }
}

void FieldAdapter::settle() {
  if (!fields_->refinement().adapts()) return;
  std::vector<const AppField*> untouched;
  for (const AppField& field : fields_->list().fields()) {
    if (digestOf(field) == field.initialDigest) untouched.push_back(&field);
  }
  // A round adds one level. The finer values may show more to split, and for ever so if a block flickers.
  for (int round = 0; round < 2 * fields_->refinement().finestLevel && adapt(0, 0); ++round) {
    for (const AppField* field : untouched) {
      setInitialValues(*field, invocation_->scenario["initial"], fields_->domain());
    }
  }
}

std::vector<double> FieldAdapter::scoresOf(const RefineCriterion& criterion, double time) const {
  const Grid& grid = fields_->domain().grid;
  const Forest& forest = fields_->forest();
  BlockScores scores(forest.localBlockCount());
  if (criterion.kind == RefineCriterion::Kind::gradient) {
    fields_->list().named(criterion.field).ifReal([&](const auto& values) {
      scores = gradientScores(values, criterion.threshold, grid.spacing);
    });
    return scores;
  }
  for (const int leaf : forest.localBlocks({.leavesOnly = true})) {
    const BlockId block = forest.localId(leaf);
    scores[leaf] = criterion.function(boundsOf(grid, block.level, forest.interval(block)), time) / criterion.threshold;
  }
  return scores;
}

bool FieldAdapter::adapt(std::int64_t step, double time) {
  const Forest& forest = fields_->forest();
  std::vector<Demand> demands;
  for (const RefineCriterion& criterion : fields_->refinement().criteria) {
    std::ranges::copy(demandsOf(forest, scoresOf(criterion, time), criterion.level), std::back_inserter(demands));
  }
  Adaptation wanted = detail::adapt(fixed_, invocation_->world, demands, budget_);
  if (wanted.refusedSplits > 0 && !std::exchange(hasWarned_, true)) warnOfSpentBudget(*invocation_, step);
  if (wanted.trees.splits() == forest.trees().splits()) return false;

  const Forest next(invocation_->world, std::move(wanted.trees), {});
  // Ranks share cells evenly, so one with many partly used blocks holds more than its share of the budget.
  if (largestDemand(*invocation_, next.localBlockCount() * fields_->bytesToRegridBlock()).share() > 1) {
    if (!std::exchange(hasWarned_, true)) {
      invocation_->log.warning(fmt::format(
          "a rank has no memory for its part of {} blocks at step {}; the run goes on, and skips such regrids",
          next.blockCount(), step));
    }
    return false;
  }
  fields_->moveTo(next);
  return true;
}

}  // namespace coppice::detail
