#include "coppice/flow/scenario/inflow_turbulence.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/lbm/synthetic_eddies.hpp"

namespace coppice::flow {
namespace {

Formula<Point> withEddies(const ScheduledFlow& flow, int face, const detail::Setting& table, const Log& log) {
  table.allowOnly({"intensity", "length", "seed"});
  const detail::Domain& domain = flow.domain;
  const Formula<Point>& mean = flow.problem.faces.at(face).velocity;
  const BoundingBox region = faceRegion(domain, face);
  const Formula<double> intensity = table["intensity"].formula();
  if (const Range given = sample(intensity, region, domain, 0, flow.timeAt(flow.steps));
      given.least < 0 || given.most > 1)
    table["intensity"].refuse("must lie between 0 and 1: it is a share of the velocity, so 5% is 0.05");
  const double length = table["length"].positive();
  if (const double cells = length / gridOfLevel(domain.grid, flow.refine.finestLevel).spacing; cells < 1) {
    table["length"].refuse(fmt::format("is {:.2g} of a cell, so the grid cannot carry such eddies", cells));
  } else if (length < 3 * domain.grid.spacing) {
    log.warning(table["length"].about(fmt::format(
        "is only {:.2g} cells of level 0. Where the grid is not finer, the eddies die out within a few lengths",
        length / domain.grid.spacing)));
  }
  const double crossing = mean.variesInTime() ? flow.units.referenceVelocity
                                              : std::abs(meanOver(pointsIn(region, domain), mean, 0)[face / 2]);
  const lbm::SyntheticEddies eddies(
      {.face = region,
       .axis = face / 2,
       .dimensions = domain.dimensions,
       .length = length,
       .speed = face % 2 == 0 ? crossing : -crossing,
       .seed = static_cast<std::uint64_t>(table["seed"].orElse(face).integer(0, 1 << 30))});
  return {[=](const Point& at, double time) {
            const Point velocity = mean(at, time);
            return velocity + eddies(at, time) * (intensity(at, time) * magnitude(velocity));
          },
          {}};
}

}  // namespace

std::array<lbm::Face, 6> withInflowTurbulence(const ScheduledFlow& flow, const Log& log) {
  std::array<lbm::Face, 6> faces = flow.problem.faces;
  for (int face = 0; face < 6; ++face) {
    const std::optional<detail::Setting>& entry = flow.faceEntries.at(face);
    if (!entry || !(*entry)["turbulence"].exists()) continue;
    if (faces.at(face).type != lbm::FaceType::velocity) (*entry)["turbulence"].refuse("needs a flow through the face");
    faces.at(face).velocity = withEddies(flow, face, (*entry)["turbulence"], log);
  }
  return faces;
}

}  // namespace coppice::flow
