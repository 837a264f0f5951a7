#include "coppice/flow/scenario/heat.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/results/surface_output.hpp"
#include "coppice/flow/scenario/faces.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

std::optional<Range> fixedTemperatures(const FlowCase& flowCase, double duration) {
  std::optional<Range> all;
  for (const Boundary& boundary : boundariesOf(flowCase)) {
    if (!boundary.heat.temperature) continue;
    const Range range = boundary.sample(*boundary.heat.temperature, 0, duration);
    all = all ? all->joined(range) : range;
  }
  return all;
}

Range initialTemperatures(const FlowCase& flowCase) {
  return sample(flowCase.problem.heat.value().initial, flowCase.domain.grid.bounds(), flowCase.domain, 0, 0);
}

double medianOver(std::span<const Point> points, const Formula<double>& formula) {
  std::vector<double> values;
  for (const Point& point : points) {
    if (const double value = formula(point, 0); std::isfinite(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

/// That of the surroundings: beyond a face that holds the pressure, or of a stream that enters over most of a face.
std::optional<double> ambientTemperature(const FlowCase& flowCase) {
  std::optional<double> ofOpenFace;
  std::optional<double> ofStream;
  double largest = 0;
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = flowCase.problem.faces.at(index);
    if (!face.heat.temperature) continue;
    const std::vector<Point> points = pointsIn(faceRegion(flowCase.domain, index), flowCase.domain);
    if (isOpen(face.type)) ofOpenFace = medianOver(points, *face.heat.temperature);
    if (face.type != lbm::FaceType::velocity) continue;
    const double inward = (index % 2 == 0 ? 1 : -1) * medianOver(points, component(face.velocity, index / 2));
    // One that starts from rest is yet to show its speed.
    if (inward > largest || (!ofStream && inward == 0 && face.velocity.variesInTime())) {
      largest = inward;
      ofStream = medianOver(points, *face.heat.temperature);
    }
  }
  return ofStream ? ofStream : ofOpenFace;
}

/// What the fluid starts with if the scenario does not say: that of the fluid that enters, or else a middle one.
double defaultTemperature(const FlowCase& flowCase) {
  if (const std::optional<double> ambient = ambientTemperature(flowCase)) return *ambient;
  std::optional<Range> entering;
  for (const lbm::Opening& opening : flowCase.problem.openings) {
    if (!opening.temperature) continue;
    const Range range = sample(*opening.temperature, std::span(&opening.center, 1), 0, 0);
    entering = range.joined(entering.value_or(range));
  }
  return (entering ? *entering : fixedTemperatures(flowCase, 0).value_or(Range{})).middle();
}

}  // namespace

void readHeat(const Setting& table, FlowCase& flowCase) {
  if (!table.exists()) return;
  table.allowOnly({"diffusivity", "initial", "reference", "expansion", "gravity", "heat_capacity", "reference_length",
                   "reference_difference"});
  flowCase.problem.heat = {.diffusivity = table["diffusivity"].positive()};
  if (table["heat_capacity"].exists()) {
    flowCase.heat.capacityPerVolume = table["heat_capacity"].positive() * flowCase.problem.density;
  }
  if (table["reference_length"].exists()) flowCase.heat.length = table["reference_length"].positive();
}

lbm::HeatCondition readHeatCondition(const Setting& entry, const FlowCase& flowCase) {
  const std::optional<Setting> key = entry.atMostOneOf({"temperature", "heat_flux"});
  if (!key) return {};
  if (!flowCase.problem.heat) key->refuse("needs a [temperature] section, with the diffusivity");
  const Formula<double> given = key->formula();
  if (key->key() == "temperature") return {.temperature = given};
  const double capacity = flowCase.heat.capacityPerVolume;
  if (given.isZero()) return {.flux = given};
  if (capacity == 0) key->refuse(R"(is in W/m², so it needs "temperature.heat_capacity", in J/(kg K))");
  return {.flux = Formula<double>([=](const Point& position, double time) { return given(position, time) / capacity; },
                                  dependenceOf(given))};
}

void settleHeat(const Setting& table, FlowCase& flowCase) {
  if (!flowCase.problem.heat) return;
  lbm::Heat& heat = *flowCase.problem.heat;
  const int dimensions = flowCase.domain.dimensions;
  const Setting reference = table["reference"];
  heat.initial =
      table["initial"].orElse(reference.exists() ? reference.number() : defaultTemperature(flowCase)).formula();
  heat.reference =
      reference.orElse(ambientTemperature(flowCase).value_or(initialTemperatures(flowCase).middle())).number();
  heat.expansion = table["expansion"].orElse(0).number();
  if (heat.expansion != 0 && !table["gravity"].exists()) {
    table["expansion"].refuse(R"(has no effect without "temperature.gravity")");
  }
  heat.gravity = table["gravity"].orElse(Value::vector(Cell{}, dimensions)).point(dimensions);
}

void chooseTemperatureDifference(const Setting& table, FlowCase& flowCase) {
  if (!flowCase.problem.heat) return;
  double difference = 0;
  if (const std::optional<Range> fixed = fixedTemperatures(flowCase, flowCase.timeAt(flowCase.steps))) {
    difference = fixed->width() > 0 ? fixed->width() : fixed->joined(initialTemperatures(flowCase)).width();
  }
  const Setting key = table["reference_difference"];
  if (key.exists() || difference > 0) flowCase.heat.difference = key.orElse(difference).positive();
}

double estimateTemperatureSpread(const FlowCase& flowCase, double duration) {
  const lbm::Heat& heat = flowCase.problem.heat.value();
  Range range = initialTemperatures(flowCase).joined({heat.reference, heat.reference});
  range = range.joined(fixedTemperatures(flowCase, duration).value_or(range));
  double flux = 0;
  for (const Boundary& boundary : boundariesOf(flowCase)) {
    if (boundary.heat.flux) flux = std::max(flux, boundary.sample(*boundary.heat.flux, 0, duration).magnitude());
  }
  if (flux == 0) return range.width();
  // Conduction across the domain, unless convection at Deardorff's velocity carries the heat with less.
  const double height = flowCase.domain.longestSide();
  const double convection = std::cbrt(std::abs(heat.expansion) * magnitude(heat.gravity) * flux * height);
  return range.width() + flux / std::max(heat.diffusivity / height, convection / 10);
}

std::vector<HeatedWall> heatedWalls(const FlowCase& flowCase, const lbm::HeatFlows& flows) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const auto nusselt = [&](double flow, double area, double ownLength) {
    return std::abs(flow) / area * flowCase.heat.length.value_or(ownLength) /
           (problem.heat.value().diffusivity * flowCase.heat.difference);
  };
  std::vector<HeatedWall> walls;
  const Point size = flowCase.domain.size();
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = problem.faces.at(index);
    const bool closed = face.type == lbm::FaceType::wall || face.type == lbm::FaceType::slip;
    if (!closed || (!face.heat.temperature && !face.heat.flux)) continue;
    HeatedWall& wall = walls.emplace_back(HeatedWall{detail::faceKeys.at(index), flows.faces.at(index)});
    if (face.heat.temperature) wall.nusselt = nusselt(wall.flow, product(size) / size[index / 2], size[index / 2]);
  }
  for (std::size_t index = 0; index < problem.bodies.size(); ++index) {
    const lbm::Body& body = problem.bodies[index];
    if (!body.heat.temperature && !body.heat.flux) continue;
    const BodyReference& reference = flowCase.bodies[index];
    HeatedWall& wall = walls.emplace_back(HeatedWall{reference.name, flows.bodies.at(index)});
    if (body.heat.temperature) wall.nusselt = nusselt(wall.flow, wettedArea(flowCase, index), reference.length);
  }
  return walls;
}

}  // namespace coppice::flow
