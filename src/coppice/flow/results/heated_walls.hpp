#pragma once

#include <optional>
#include <string>
#include <vector>
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

struct HeatedWall {
  std::string name;
  double flow = 0;                ///< Into the fluid, as temperature times volume in unit time.
  std::optional<double> nusselt;  ///< For a wall of fixed temperature. Not finite without a difference or an area.
};

/// The faces and bodies that have a temperature, a heat flux or a conductivity.
std::vector<HeatedWall> heatedWalls(const FlowCase& flowCase, const lbm::HeatFlows& flows);

}  // namespace coppice::flow
