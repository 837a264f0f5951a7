#pragma once

#include <array>
#include <vector>
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/flow/scenario/heat.hpp"

namespace coppice::flow {

/// What the openings lie in.
struct OpeningSite {
  const detail::Domain& domain;
  const std::array<lbm::Face, 6>& faces;
  const Bodies& bodies;
  int finestLevel;
};

struct Openings {
  std::vector<OpeningReference> references;
  std::vector<lbm::Opening> disks;
  std::vector<lbm::OpenEnd> vesselEnds;  ///< For the only body, if the fluid has no other way into it.
};

/// From the [[opening]] entries. An entry gives one for each of its ends.
Openings readOpenings(const detail::Setting& list, const OpeningSite& site, const HeatSettings& heat, const Log& log);

}  // namespace coppice::flow
