#pragma once

#include <string>
#include <vector>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/flow/case/wind.hpp"

namespace coppice::flow {

/// What the domain, the faces and the levels of a tunnel follow from.
struct TunnelLayout {
  Wind wind;
  std::vector<BoundingBox> bodies;
  double width = 0;    ///< The root of their frontal area.
  double spacing = 0;  ///< On the finest level.
  std::string ground;
  double groundHeight = 0;  ///< The coordinate along the upright axis.
  bool isOnGpu = false;
};

/// Fills in what [domain], [boundary], [[refine]] and [[picture]] leave out.
void layOutTunnel(const detail::Setting& scenario, const TunnelLayout& layout);

}  // namespace coppice::flow
