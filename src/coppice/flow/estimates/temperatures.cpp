#include "coppice/flow/estimates/temperatures.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::flow {
namespace {

/// A region in which a scalar is released.
struct Release {
  Formula<double> rate;  ///< As if it were all fluid.
  std::vector<Point> points;
  Point size;
  double volume;
};

void addConductor(const FlowSetup& setup, std::size_t index, std::vector<Release>& releases) {
  const lbm::Conductor& conductor = setup.problem.bodies[index].conductor.value();
  const BodyReference& body = setup.bodies[index];
  const BoundingBox box = body.isHollow ? body.tile : detail::intersection(body.bounds, body.tile);
  const Point size = componentMax(box.max - box.min, Point{1, 1, 1} * (1e-3 * setup.domain.grid.spacing));
  releases.push_back({conductor.source, pointsIn(box, setup.domain), size, product(size)});
  const auto perVolume = [power = conductor.power, volume = product(size)](const Point& at, double time) {
    return power(at, time) / volume;
  };
  releases.push_back({{perVolume, dependenceOf(conductor.power)}, {box.center()}, size, product(size)});
}

std::vector<Release> releasesOf(const FlowSetup& setup, const lbm::Scalar& scalar) {
  const detail::Domain& domain = setup.domain;
  std::vector<Release> releases;
  if (!scalar.source.isZero()) {
    releases.push_back({scalar.source, pointsIn(domain.grid.bounds(), domain), domain.size(), product(domain.size())});
  }
  for (std::size_t index = 0; index < setup.zones.size(); ++index) {
    const auto& sources = setup.problem.zones[index].sources;
    const ZoneReference& zone = setup.zones[index];
    if (!sources.contains(scalar.name)) continue;
    releases.push_back({sources.at(scalar.name), zone.points, zone.bounds.max - zone.bounds.min, zone.volume});
  }
  for (std::size_t index = 0; index < setup.bodies.size(); ++index) {
    if (scalar.name == "temperature" && setup.problem.bodies[index].conductor) addConductor(setup, index, releases);
  }
  return releases;
}

/// The least of what the run's length, diffusion, a stream and a plume of its own let build up.
double riseBy(const Release& release, const FlowSetup& setup, const lbm::Scalar& scalar, double duration) {
  const auto magnitudeOf = [&](const Point& at, double time) { return std::abs(release.rate(at, time)); };
  const Range rate = sample({magnitudeOf, dependenceOf(release.rate)}, release.points, 0, duration);
  if (rate.most == 0) return 0;
  const double height = setup.domain.longestSide();
  const bool isFlat = setup.domain.dimensions == 2;
  const double width = std::max({release.size.x, release.size.y, isFlat ? 0 : release.size.z});
  const double flux = rate.mean * release.volume / (width * (isFlat ? setup.domain.depth() : width));
  double rise = flux / std::max({scalar.diffusivity / height, largestBoundarySpeed(setup, duration), 1e-30});
  if (duration > 0) rise = std::min(rise, rate.most * duration);
  const double buoyancy = std::abs(scalar.expansion) * magnitude(scalar.gravity);
  if (buoyancy == 0) return rise;
  // That whose free-fall speed is the plume's, which is two to three times the cube root of its buoyancy flux.
  const double plume = 3 * std::cbrt(buoyancy * flux * width);
  return std::min(rise, plume * plume / (buoyancy * height));
}

}  // namespace

std::optional<Range> fixedValues(const FlowSetup& setup, const lbm::Scalar& scalar, double duration) {
  std::optional<Range> all;
  for (const Boundary& boundary : boundariesOf(setup)) {
    const std::optional<Formula<double>> value = boundary.conditionOf(scalar.name).value;
    if (!value) continue;
    const Range range = boundary.sample(*value, 0, duration);
    all = all ? all->joined(range) : range;
  }
  return all;
}

double estimateSpread(const FlowSetup& setup, const lbm::Scalar& scalar, double duration) {
  Range range = sampleAtStart(scalar.initial, setup.domain).joined({scalar.reference, scalar.reference});
  range = range.joined(fixedValues(setup, scalar, duration).value_or(range));
  for (const lbm::Body& body : setup.problem.bodies) {
    if (scalar.name != "temperature" || !body.conductor || !body.conductor->initial) continue;
    range = range.joined(sampleAtStart(*body.conductor->initial, setup.domain));
  }
  double spread = range.width();
  for (const Release& release : releasesOf(setup, scalar)) spread += riseBy(release, setup, scalar, duration);
  double flux = 0;
  for (const Boundary& boundary : boundariesOf(setup)) {
    const std::optional<Formula<double>> given = boundary.conditionOf(scalar.name).flux;
    if (given) flux = std::max(flux, boundary.sample(*given, 0, duration).magnitude());
  }
  if (flux == 0) return spread;
  // Conduction across the domain, unless convection at Deardorff's velocity carries the heat with less.
  const double height = setup.domain.longestSide();
  const double convection = std::cbrt(std::abs(scalar.expansion) * magnitude(scalar.gravity) * flux * height);
  const double speed = std::max(scalar.diffusivity / height, convection / 10);
  return spread + (speed > 0 ? flux / speed : flux * duration / setup.domain.grid.spacing);
}

bool sourcesStay(const FlowSetup& setup, double from, double until, double tolerance) {
  for (const lbm::Scalar& scalar : setup.problem.allScalars()) {
    for (const Release& release : releasesOf(setup, scalar)) {
      const Formula<double>& rate = release.rate;
      if (!rate.variesInTime()) continue;
      const auto change = [&](const Point& at, double time) { return rate(at, time) - rate(at, from); };
      if (sample({change, dependenceOf(rate)}, release.points, from, until).magnitude() >
          tolerance * sample(rate, release.points, 0, until).magnitude()) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace coppice::flow
