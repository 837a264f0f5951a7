#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "coppice/device/detail/bits.hpp"
#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/walls/links.hpp"

namespace coppice::lbm::detail {

/// Where a rank's fluid meets its bounds. It knows nothing of how an engine stores the fluid.
struct LinkList {
  std::vector<LinkedCell> cells;  ///< In the order of `precedes`.
  std::vector<Link> links;
  std::vector<Vector3<float>> normals;     ///< Into the fluid, where links meet the surface. Zero on a staircase.
  std::vector<CellAddress> surfaceSolids;  ///< The solid cells that have a fluid neighbour.
  std::vector<SeamCell> seams;
  std::vector<std::int64_t> solidCells;  ///< By slot.
};

/// Keeps what `findLinks` has found in the blocks of a level, for the next forest.
class SurveyCache;
std::shared_ptr<SurveyCache> makeSurveyCache();

/// Also sets `solid`, which is zero before, to 1 in the bodies.
LinkList findLinks(const FlowProblem& problem, ForestField<std::uint8_t>& solid);

}  // namespace coppice::lbm::detail
