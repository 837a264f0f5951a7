#include "coppice/flow/scenario/heat.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/temperatures.hpp"
#include "coppice/flow/scenario/faces.hpp"
#include "coppice/flow/scenario/values.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

Formula<double> dividedBy(const Formula<double>& formula, double divisor) {
  return {[=](const Point& position, double time) { return formula(position, time) / divisor; }, dependenceOf(formula)};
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
std::optional<double> ambientTemperature(const FlowSetup& setup) {
  std::optional<double> ofOpenFace;
  std::optional<double> ofStream;
  double largest = 0;
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = setup.problem.faces.at(index);
    if (!face.heat.temperature) continue;
    const std::vector<Point> points = pointsIn(faceRegion(setup.domain, index), setup.domain);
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
double defaultTemperature(const FlowSetup& setup) {
  if (const std::optional<double> ambient = ambientTemperature(setup)) return *ambient;
  std::optional<Range> entering;
  for (const lbm::Opening& opening : setup.problem.openings) {
    if (!opening.temperature) continue;
    const Range range = sample(*opening.temperature, std::span(&opening.center, 1), 0, 0);
    entering = range.joined(entering.value_or(range));
  }
  return (entering ? *entering : fixedValues(setup, setup.problem.heat.value(), 0).value_or(Range{})).middle();
}

}  // namespace

HeatSettings readHeat(const Setting& scenario, double density) {
  HeatSettings settings{.scalars = readScalars(scenario["scalar"]), .scalarTables = scenario["scalar"]};
  const Setting table = scenario["temperature"];
  if (!table.exists()) return settings;
  table.allowOnly({"diffusivity", "initial", "reference", "expansion", "gravity", "source", "heat_capacity",
                   "reference_length", "reference_difference"});
  settings.heat = lbm::Heat{.diffusivity = table["diffusivity"].positive()};
  if (table["heat_capacity"].exists()) {
    settings.reference.capacityPerVolume = table["heat_capacity"].positive() * density;
  }
  if (table["reference_length"].exists()) settings.reference.length = table["reference_length"].positive();
  return settings;
}

lbm::HeatCondition readHeatCondition(const Setting& entry, const HeatSettings& settings) {
  const std::optional<Setting> key = entry.atMostOneOf({"temperature", "heat_flux"});
  if (!key) return {};
  if (!settings.heat) key->refuse("needs a [temperature] section, with the diffusivity");
  const Formula<double> given = key->formula();
  if (key->key() == "temperature") return {.temperature = given};
  const double capacity = settings.reference.capacityPerVolume;
  if (given.isZero()) return {.flux = given};
  if (capacity == 0) key->refuse(R"(is in W/m², so it needs "temperature.heat_capacity", in J/(kg K))");
  return {.flux = dividedBy(given, capacity)};
}

std::optional<lbm::Conductor> readConductor(const Setting& entry, const HeatSettings& settings, double depth) {
  const Setting conductivity = entry["conductivity"];
  if (!conductivity.exists()) {
    for (const char* key : {"density", "heat_capacity", "initial_temperature", "heat_source", "power"}) {
      if (entry[key].exists()) entry[key].refuse(R"(has no effect without "conductivity")");
    }
    return std::nullopt;
  }
  const double given = conductivity.positive();
  if (!settings.heat) conductivity.refuse("needs a [temperature] section, with the diffusivity");
  const double ofFluid = settings.reference.capacityPerVolume;
  if (ofFluid == 0) conductivity.refuse(R"(is in W/(m K), so it needs "temperature.heat_capacity", in J/(kg K))");
  if (const std::optional<Setting> key = entry.atMostOneOf({"temperature", "heat_flux"})) {
    key->refuse(
        R"(cannot be combined with "conductivity", which takes "initial_temperature", "heat_source" and "power")");
  }
  lbm::Conductor conductor{.conductivity = given / ofFluid};
  if (entry["density"].exists() || entry["heat_capacity"].exists()) {
    conductor.capacity = entry["density"].positive() * entry["heat_capacity"].positive() / ofFluid;
  }
  if (entry["initial_temperature"].exists()) conductor.initial = entry["initial_temperature"].formula();
  if (entry["heat_source"].exists()) conductor.source = dividedBy(entry["heat_source"].formula(), ofFluid);
  if (entry["power"].exists()) conductor.power = dividedBy(readFormulaOfTime(entry["power"]), ofFluid / depth);
  return conductor;
}

std::optional<lbm::Heat> settleHeat(const Setting& table, const FlowSetup& setup) {
  if (!setup.problem.heat) return std::nullopt;
  lbm::Heat heat = *setup.problem.heat;
  const Setting reference = table["reference"];
  heat.initial = table["initial"].orElse(reference.exists() ? reference.number() : defaultTemperature(setup)).formula();
  heat.reference =
      reference.orElse(ambientTemperature(setup).value_or(sampleAtStart(heat.initial, setup.domain).middle())).number();
  return withEffects(heat, table, setup.domain.dimensions);
}

double chooseTemperatureDifference(const Setting& table, const FlowSetup& setup, double duration) {
  if (!setup.problem.heat) return 0;
  double difference = 0;
  if (const std::optional<Range> fixed = fixedValues(setup, *setup.problem.heat, duration)) {
    const Range initial = sampleAtStart(setup.problem.heat->initial, setup.domain);
    difference = fixed->width() > 0 ? fixed->width() : fixed->joined(initial).width();
  }
  const Setting key = table["reference_difference"];
  return key.exists() || difference > 0 ? key.orElse(difference).positive() : 0;
}

}  // namespace coppice::flow
