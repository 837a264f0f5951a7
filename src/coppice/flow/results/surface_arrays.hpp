#pragma once

#include <span>
#include <vector>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/results/surface_loads.hpp"
#include "coppice/io/surface_file.hpp"

namespace coppice::flow {

struct WetVertex {
  int body = 0;
  double spacing = 0;  ///< Of the cells beside it.
  SurfaceLoad load;
};

/// Those of surface.vtp. The coefficients come only if a body has a reference velocity, and are 0 on any that has none.
std::vector<SurfaceArray> surfaceArraysOf(const FlowCase& flowCase, std::span<const WetVertex> vertices);

}  // namespace coppice::flow
