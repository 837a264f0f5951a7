#pragma once

#include <array>
#include <string>
#include <vector>
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/framing.hpp"
#include "coppice/flow/scenario/heat.hpp"

namespace coppice::flow {

/// The same bodies, for the results and for the solver.
struct Bodies {
  std::vector<BodyReference> references;
  std::vector<lbm::Body> solids;
};

bool hasVoxelBody(const detail::Setting& list);

/// Where each of the entries lies, and how it wraps round periodic faces.
std::vector<BodyReference> placeShapes(const detail::Setting& list, const Frame& frame,
                                       const std::array<lbm::Face, 6>& faces, const Log& log);

/// The space that it takes: its outline, wrapped, or all but that. Refuses one that lies outside the domain.
std::shared_ptr<const Shape> spaceOf(const BodyReference& placed, const detail::Domain& domain);

/// From the [[body]] entries. Their areas and widths wait for `measureBodies`.
Bodies readBodies(const detail::Setting& list, const Frame& frame, const std::array<lbm::Face, 6>& faces,
                  const HeatSettings& heat, const Log& log);

/// With each body's area, length and blockage as seen along the wind, and the velocity that its coefficients refer to.
std::vector<BodyReference> measureBodies(const FlowSetup& setup, const Wind& wind, const Units& units);

/// Throws the InputError for a body that does not suit the grid: `fault`, its bounding box, and the usual cause.
[[noreturn]] void refusePlacement(const BodyReference& body, const detail::Domain& domain, const std::string& fault);

}  // namespace coppice::flow
