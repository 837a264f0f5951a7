#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/run/clock.hpp"
#include "coppice/app/run/field_list.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::detail {

/// Takes the mean and the root mean square of each component of an app's real fields, by volume, which also shows
/// whether all their values are finite.
class FieldWatch {
 public:
  FieldWatch(const FieldList& fields, const Domain& domain, const Clock& clock, Device device)
      : fields_(&fields), domain_(&domain), clock_(&clock), summation_(device) {}

  /// Of what `check` returns.
  static Words columns(const FieldList& fields);

  /// Measures each state once. Throws the same DivergenceError on all ranks. Collective.
  const std::vector<double>& check();
  /// After a DivergenceError from `check`: the first cell of level 0, with x running fastest, that is not finite.
  const std::optional<Cell>& divergedCell() const { return divergedCell_; }

 private:
  void requireFinite(const CellData& data, const Forest& forest);

  const FieldList* fields_;
  const Domain* domain_;
  const Clock* clock_;
  Summation summation_;
  std::int64_t checkedStep_ = -1;
  std::vector<double> values_;
  std::optional<Cell> divergedCell_;
};

}  // namespace coppice::detail
