#pragma once

#include <cmath>
#include <numeric>
#include <span>

#include "coppice/field/cell_data.hpp"

namespace coppice::detail {

/// What a picture shows of a cell: its one value, or the magnitude of several.
template <class T>
double shownValue(std::span<const T> components) {
  if (components.size() == 1) return components.front();
  if (components.size() == 3) return std::hypot(static_cast<double>(components[0]), components[1], components[2]);
  return std::accumulate(components.begin(), components.end(), 0.0,
                         [](double a, double b) { return std::hypot(a, b); });
}

/// One component of a field, as a field of its own.
CellData componentOf(const CellData& field, int component);

}  // namespace coppice::detail
