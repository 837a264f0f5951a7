#include "coppice/app/run/field_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/run/divergence.hpp"
#include "coppice/app/run/moment_terms.hpp"
#include "coppice/field/detail/chunks.hpp"

namespace coppice::detail {
namespace {

std::optional<Cell> firstNotFinite(const CellData& data, const Forest& forest) {
  const CellInterval domain = CellInterval::ofSize(forest.cells());
  std::int64_t first = domain.cellCount();
  for (const BlockChunk& chunk : localChunks(Tiling(forest))) {
    const BlockId block = forest.localId(chunk.block);
    if (!forest.isLeaf(block)) continue;
    const std::vector<double> values = data.readAsDouble(chunk.block, chunk.cells);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      if (std::isfinite(values[i])) continue;
      first =
          std::min(first, domain.indexOf(chunk.cells.cellAt(i / data.components) / (std::int64_t{1} << block.level)));
    }
  }
  first = forest.communicator().allReduce(first, [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
  return first < domain.cellCount() ? std::optional(domain.cellAt(first)) : std::nullopt;
}

}  // namespace

Words FieldWatch::columns(const FieldList& fields) {
  Words names;
  for (const AppField& field : fields.fields()) {
    field.ifReal([&](const auto& values) {
      for (const std::string& name : componentNames(field.data.name, values.components())) {
        names.insert(names.end(), {name + "_mean", name + "_rms"});
      }
    });
  }
  return names;
}

const std::vector<double>& FieldWatch::check() {
  if (checkedStep_ == clock_->step) return values_;
  values_.clear();
  const double cells = product(domain_->grid.cells.as<double>());
  for (const AppField& field : fields_->fields()) {
    field.ifReal([&]<class T>(const ForestField<T>& values) {
      for (int f = 0; f < values.components(); ++f) {
        const auto [sum, squares] =
            summation_.overCells(values.pool()->leaves(), MomentTerms<T>{values.constView(), f, domain_->dimensions})
                .valuesOver(values.forest().communicator());
        if (!std::isfinite(sum)) requireFinite(field.data, values.forest());
        values_.insert(values_.end(), {sum / cells, std::sqrt(squares / cells)});
      }
    });
  }
  checkedStep_ = clock_->step;
  return values_;
}

void FieldWatch::requireFinite(const CellData& data, const Forest& forest) {
  divergedCell_ = firstNotFinite(data, forest);
  if (!divergedCell_) return;
  const std::string remedy =
      checkedStep_ < 0 ? fmt::format(R"(Check that "initial.{}" is finite there)", data.name)
                       : fmt::format(
                             "It was finite at step {}. Check that the scenario's expressions are finite there; if "
                             "they are, take smaller steps",
                             checkedStep_);
  throw DivergenceError(fmt::format("{} diverged {}. {}", inQuotes(data.name),
                                    divergenceText(*domain_, clock_->step, clock_->time(), *divergedCell_), remedy));
}

}  // namespace coppice::detail
