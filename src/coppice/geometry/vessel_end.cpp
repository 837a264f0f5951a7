#include "coppice/geometry/vessel_end.hpp"

#include <algorithm>

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice {

std::vector<VesselEnd> endsOfSection(const std::vector<VesselEnd>& ends) {
  std::vector<VesselEnd> lines;
  for (const VesselEnd& end : ends) {
    std::vector<Point> cuts;
    for (std::size_t i = 0; i < end.rim.size(); ++i) {
      const Point& a = end.rim[i];
      const Point& b = end.rim[(i + 1) % end.rim.size()];
      if ((a.z > 0) != (b.z > 0)) cuts.push_back(a + (b - a) * (a.z / (a.z - b.z)));
    }
    if (cuts.size() != 2 || cuts[0] == cuts[1]) continue;
    cuts[0].z = cuts[1].z = 0;
    const Point along = cuts[1] - cuts[0];
    const double length = magnitude(along);
    lines.push_back({.center = 0.5 * (cuts[0] + cuts[1]),
                     .normal = detail::facing({-along.y, along.x, 0}, -end.normal),
                     .radius = length / 2,
                     .area = length,
                     .group = end.group,
                     .rim = cuts});
  }
  return lines;
}

}  // namespace coppice
