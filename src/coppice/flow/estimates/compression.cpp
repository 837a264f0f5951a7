#include "coppice/flow/estimates/compression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

constexpr double largestQuietCompression = 0.03;
constexpr double impossibleCompression = 0.8;
constexpr double largestQuietDensityDrift = 0.02;

std::string densityRemedy(const ScheduledFlow& flow, double compression) {
  const double step = flow.problem.timeStep * std::sqrt(largestDefaultCompression / compression);
  return fmt::format("{} would keep that to about {:g}%", stepSetting(flow, step), 100 * largestDefaultCompression);
}

/// Of the prescribed pressures, as the lattice bears them.
Setting keyOfLargestPressure(const Setting& scenario, const ScheduledFlow& flow) {
  const detail::Domain& domain = flow.domain;
  const lbm::FlowProblem& problem = flow.problem;
  std::pair largest{scenario["fluid"]["pressure"],
                    sample(initialLatticePressure(problem), domain.grid.bounds(), domain, 0, 0).magnitude()};
  for (const Boundary& boundary : boundariesOf(flow)) {
    if (!boundary.pressure) continue;
    const double pressure = boundary.sample(*boundary.pressure, 0, flow.timeAt(flow.steps)).magnitude();
    if (pressure > largest.second) largest = {boundary.entry.value()["pressure"], pressure};
  }
  return largest.first;
}

}  // namespace

double defaultCompression(const lbm::FlowProblem& problem) {
  return largestDefaultCompression / (hasPorousZone(problem) ? 4 : 1);
}

double compressionBy(double pressure, const lbm::FlowProblem& problem) {
  return 3 * pressure / problem.density * std::pow(problem.timeStep / problem.grid.spacing, 2);
}

std::string stepSetting(const ScheduledFlow& flow, double timeStep) {
  const double speed = flow.units.referenceVelocity * timeStep / flow.problem.grid.spacing;
  return fmt::format("method.{} = {:.2g}", speed > 0 ? "lattice_velocity" : "time_step", speed > 0 ? speed : timeStep);
}

void checkCompression(const Setting& scenario, const ScheduledFlow& flow, const Log& log) {
  const lbm::FlowProblem& problem = flow.problem;
  const Drive drive = estimateDrive(flow, flow.timeAt(flow.steps));
  const double prescribed = compressionBy(drive.prescribedPressure, problem);
  const double expected = compressionBy(drive.pressure, problem);

  if (prescribed > largestQuietCompression) {
    const Setting key = keyOfLargestPressure(scenario, flow);
    const std::string statement = fmt::format(
        "reaches {:.3g} Pa from the other pressures, which changes the density on the lattice by {:.3g}%; {}",
        drive.prescribedPressure, 100 * prescribed, densityRemedy(flow, expected));
    if (prescribed > impossibleCompression) key.refuse(statement);
    log.warning(key.about(statement));
  } else if (expected > largestQuietCompression) {
    log.warning(scenario["method"]
                    .oneOf({"lattice_velocity", "relaxation_time", "time_step"})
                    .about(fmt::format("lets the pressure that this flow needs change the density by about {:.3g}%; {}",
                                       100 * expected, densityRemedy(flow, expected))));
  }
}

void warnOfDensityDrift(const ScheduledFlow& flow, double drift, const Log& log) {
  if (std::abs(drift) <= largestQuietDensityDrift) return;
  const bool open = holdsPressure(flow);
  // The run may have ended before the mean pressure rose to half of the drop.
  const double expected = compressionBy(estimateDrive(flow, flow.timeAt(flow.steps)).pressure / 2, flow.problem);
  log.warning(fmt::format(
      "the mean density has changed by {:+.3g}% since the start, so the results are not those of an incompressible "
      "flow; {}",
      100 * drift,
      open ? densityRemedy(flow, std::max(std::abs(drift), expected))
           : R"(a face of type "outflow" or "pressure" would hold it)"));
}

}  // namespace coppice::flow
