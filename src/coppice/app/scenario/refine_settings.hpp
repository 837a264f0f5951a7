#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/forest/refinement.hpp"

namespace coppice::detail {

/// What an app lets [[refine]] name.
struct RefineOffer {
  struct Body {
    std::string name;
    /// Whether any of its surface lies within a distance of a box.
    std::function<bool(const BoundingBox&, double distance)> isNear;
  };

  std::vector<Body> bodies;  ///< For `near`.
  bool vorticity = false;
  Words gradientFields;
};

/// An adaptive entry of [[refine]]: a block is split where a value exceeds the threshold.
struct RefineCriterion {
  enum class Kind : std::uint8_t { vorticity, gradient, where };

  Kind kind = Kind::where;
  int level = 1;
  double threshold = 1;
  std::string field;  ///< For `gradient`.
  /// For `where`: twice the threshold if the expression is positive in a box at a time, or else 0.
  std::function<double(const BoundingBox&, double time)> function;
};

/// A scenario's [[refine]].
struct RefineSettings {
  std::vector<RefinedRegion> regions;
  std::vector<RefineCriterion> criteria;
  std::int64_t everySteps = 0;  ///< Between two regrids, if there are criteria.
  int finestLevel = 0;

  bool refines() const { return finestLevel > 0; }
  bool adapts() const { return !criteria.empty(); }
};

/// Not collective.
RefineSettings readRefine(const Setting& list, const Domain& domain, const RefineOffer& offer);

/// The default of a refined run. It shapes the fine region, so it depends on neither the ranks nor the device.
Cell refinedBlockCells(const Domain& domain);

}  // namespace coppice::detail
