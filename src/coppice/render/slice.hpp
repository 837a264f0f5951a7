#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

/// One layer of the finest level's cells.
struct Plane {
  int normal = 2;
  std::int64_t layer = 0;
  std::optional<CellInterval> window{};  ///< The part of it that is wanted, if not all.

  /// The axes that run to the right and up in a picture.
  std::array<int, 2> axes() const { return {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2}; }
};

/// The values of evenly spread cells of a plane.
struct Slice {
  struct Sample {
    double value = 0;
    bool solid = false;
  };

  std::array<int, 2> size{};
  std::vector<Sample> samples;  ///< Row by row, from the bottom.
};

/// Takes a field's values, or a vector field's magnitudes, from at most `maxSize` cells along the plane's axes.
/// Collective. Only rank 0 gets the samples.
Slice gatherSlice(const Forest& forest, const Plane& plane, const std::array<int, 2>& maxSize, const CellData& field,
                  const std::optional<CellData>& solid);

}  // namespace coppice::detail
