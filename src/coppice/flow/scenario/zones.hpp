#pragma once

#include <array>
#include <vector>
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/bodies.hpp"

namespace coppice::flow {

/// The same zones, for the estimates and results, and for the solver.
struct Zones {
  std::vector<ZoneReference> references;
  std::vector<lbm::Zone> effects;
};

/// What the zones lie in.
struct ZoneSite {
  const detail::Domain& domain;
  const Bodies& bodies;
  int finestLevel;
  double density;
  std::vector<lbm::Scalar> carried;
};

/// Where the [[zone]] entries lie.
std::vector<BodyReference> placeZones(const detail::Setting& list, const detail::Domain& domain,
                                      const std::array<lbm::Face, 6>& faces, const Log& log);

/// What they do, followed by a zone of the whole domain for `everywhere`, unless that is zero. Collective.
Zones readZones(const std::vector<BodyReference>& placed, const Formula<Point>& everywhere, const ZoneSite& site);

}  // namespace coppice::flow
