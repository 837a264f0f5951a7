#pragma once

#include <optional>

#include "coppice/app/scenario/domain.hpp"

// The keys that name a part of the domain.
namespace coppice::detail {

/// From a table's `min` and `max`. In 2-D it is flat, at z = 0.
BoundingBox readBounds(const Setting& table, int dimensions);

/// The part of the domain in a table's `box`, and by default all of it. With a `normal`, it is the plane across that
/// at the table's `position`, and by default the middle one.
BoundingBox readRegion(const Setting& table, const Domain& domain, std::optional<int> normal);

}  // namespace coppice::detail
