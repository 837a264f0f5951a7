#pragma once

#include <cstdint>
#include <vector>

#include "coppice/lbm/flow_results.hpp"

namespace coppice::lbm::detail {

/// What crosses the open faces.
struct FaceFlows {
  double outflow = 0;       ///< The net volume in unit time.
  double pressureArea = 0;  ///< Of the fluid at the faces that set the pressure.
  double fluidVolume = 0;   ///< Of the whole domain.
};

/// What `OpenBoundaries` asks of a flow. All that is not const is collective.
class BoundaryMeter {
 public:
  virtual ~BoundaryMeter() = default;

  virtual std::int64_t stepCount() const = 0;
  virtual std::vector<OpeningState> openings() = 0;
  virtual FaceFlows faceFlows() = 0;
};

}  // namespace coppice::lbm::detail
