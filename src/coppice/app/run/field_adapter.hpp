#pragma once

#include <cstdint>

#include "coppice/app/run/field_set.hpp"

namespace coppice::detail {

/// Moves an app's fields to the forests that the criteria of [[refine]] ask for, within the block budget. All of it is
/// collective.
class FieldAdapter {
 public:
  /// Once the app has all its fields.
  FieldAdapter(const Invocation& invocation, FieldSet& fields);

  /// Adapts until the forest suits the first state. The scenario's initial values are taken anew on the finer cells,
  /// unless the app has changed them.
  void settle();
  /// True if the forest has changed.
  bool adapt(std::int64_t step, double time);

 private:
  std::vector<double> scoresOf(const RefineCriterion& criterion, double time) const;

  const Invocation* invocation_;
  FieldSet* fields_;
  std::int64_t budget_;
  Octrees fixed_;
  bool hasWarned_ = false;
};

}  // namespace coppice::detail
