#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/app/platform/block_budget.hpp"
#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/run/field_list.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/field/detail/residents.hpp"

namespace coppice::detail {

/// An app's fields, on the scenario's domain. Nothing is allocated before the memory check has passed it, and under
/// `--check` the fields cover only a corner of the domain. What is not const is collective.
class FieldSet {
 public:
  FieldSet(const Invocation& invocation, Residents& residents);

  const Domain& domain() const { return domain_; }
  /// Reads [[refine]], which is refused otherwise. It comes before all that needs blocks.
  void allowRefinement(const Words& gradientFields);
  const RefineSettings& refinement() const { return refinement_; }
  /// With the blocks that are split whatever the fields hold.
  ForestOptions fixedLayout() const;
  /// The blocks of the whole domain.
  const Forest& layout();
  /// The blocks of the fields.
  const Forest& forest();

  const AppField& add(const std::string& name, ElementType type, const FieldOptions& options);
  void reserve(double bytesPerCell);
  /// For what the app has beside its fields, and may have reserved memory for by itself.
  void reserveAtLeast(double bytesPerCell);
  void moveTo(const Forest& forest);

  FieldList& list() { return list_; }
  const Residents& residents() const { return *residents_; }
  /// What this rank needs for the whole domain.
  double bytes();
  /// The most that a block takes, while the largest field is on two forests.
  double bytesToRegridBlock() const;
  std::vector<LevelUse> levelUses();

 private:
  double bytesOfBlock() const;

  const Invocation* invocation_;
  Residents* residents_;
  Domain domain_;
  RefineSettings refinement_;
  bool allowsRefinement_ = false;
  Cell blockCells_;
  double bytesPerCell_ = 0;       ///< For each cell of a block, used or not.
  double fieldBytesPerCell_ = 0;  ///< The fields' part of that.
  double largestFieldBytes_ = 0;  ///< Of one buffer, for a block.
  std::optional<Forest> layout_;
  std::optional<Forest> corner_;
  FieldList list_;
};

}  // namespace coppice::detail
