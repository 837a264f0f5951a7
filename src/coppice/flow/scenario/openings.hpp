#pragma once

#include <string>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"

namespace coppice::flow {

struct FlowCase;

struct OpeningReference {
  std::string name;
  detail::Setting entry;
  double area = 0;      ///< Of the part of its disk that has fluid before it.
  double diameter = 0;  ///< Of a circle of that area, or in 2-D the width of the slot.
};

/// From the [[opening]] entries, after the bodies and the faces. An entry gives one for each of its ends.
void readOpenings(const detail::Setting& list, const Log& log, FlowCase& flowCase);

/// The speed at the centre of an opening with a flow rate, over that rate.
double peakSpeedPerFlow(const FlowCase& flowCase, std::size_t opening);

}  // namespace coppice::flow
