#include "coppice/app/scenario/region_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace coppice::detail {

BoundingBox readBounds(const Setting& table, int dimensions) {
  table.allowOnly({"min", "max"});
  const BoundingBox box{table["min"].point(dimensions), table["max"].point(dimensions)};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.max[axis] > box.min[axis]) continue;
    table["max"].refuse(fmt::format("must exceed the box's min, {:.6g}, along {}", box.min[axis], "xyz"[axis]));
  }
  return box;
}

BoundingBox readRegion(const Setting& table, const Domain& domain, std::optional<int> normal) {
  BoundingBox region = domain.grid.bounds();
  const Setting box = table["box"];
  if (box.exists()) {
    const BoundingBox given = readBounds(box, domain.dimensions);
    region = {componentMax(region.min, given.min), componentMin(region.max, given.max)};
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      if (region.max[axis] <= region.min[axis])
        box.refuse("lies outside the domain, " + domain.text(domain.grid.bounds()));
    }
  }
  if (!normal) return region;
  double& low = region.min[*normal];
  double& high = region.max[*normal];
  const Setting key = table["position"].orElse((low + high) / 2);
  const double position = key.number();
  const double roundOff = 1e-6 * domain.grid.spacing;
  if (position < low - roundOff || position > high + roundOff) {
    key.refuse(fmt::format("= {:.6g} lies outside the {}, whose {} runs from {:.6g} to {:.6g}", position,
                           box.exists() ? "box" : "domain", "xyz"[*normal], low, high));
  }
  low = high = std::clamp(position, low, high);
  return region;
}

}  // namespace coppice::detail
