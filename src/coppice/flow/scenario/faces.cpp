#include "coppice/flow/scenario/faces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/heat.hpp"
#include "coppice/flow/scenario/wall_models.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;
using lbm::FaceType;

lbm::Face readFace(const Setting& table, int dimensions, const Setting& scalars, bool hasOwnKeys) {
  const detail::Words carried = withScalarKeys({"temperature", "heat_flux"}, scalars, ScalarKeys::valueAndFlux);
  if (!table["type"].exists() && std::ranges::any_of(carried, [&](const auto& key) { return table[key].exists(); })) {
    table["type"].replace("wall");
  }
  if (table["wall_model"].exists() || table["roughness"].exists()) table["type"].orElse("wall");
  if (hasOwnKeys && !table["velocity"].exists() && !table["pressure"].exists()) table["type"].orElse("wall");
  const detail::Words keys = withScalarKeys(
      {"type", "velocity", "pressure", "wall_model", "roughness", "sustain", "turbulence", "temperature", "heat_flux"},
      scalars, ScalarKeys::valueAndFlux);
  hasOwnKeys ? table.knowKeys(keys) : table.allowOnly(keys);
  const std::string type = table["type"].choice({"wall", "velocity", "slip", "pressure", "outflow"});
  const Setting velocity = table["velocity"];
  const Setting pressure = table["pressure"];
  const std::string unused = fmt::format(R"(has no meaning on a face of type "{}")", type);
  if (velocity.exists() && type != "wall" && type != "velocity") velocity.refuse(unused);
  if (pressure.exists() && type != "pressure") pressure.refuse(unused);
  if (table["turbulence"].exists() && type != "velocity") table["turbulence"].refuse(unused);
  for (const char* key : {"wall_model", "roughness", "sustain"}) {
    if (table[key].exists() && type != "wall") table[key].refuse(unused);
  }
  // Values and fluxes alternate.
  for (std::size_t flux = 1; flux < carried.size() && type != "wall" && type != "slip"; flux += 2) {
    if (table[carried[flux]].exists()) table[carried[flux]].refuse(unused);
  }

  if (type == "slip") return {.type = FaceType::slip};
  if (type == "outflow") return {.type = FaceType::outflow};
  if (type == "pressure") return {.type = FaceType::pressure, .pressure = pressure.orElse(0).formula()};
  if (type == "wall") velocity.orElse(Value::vector(Cell{}, dimensions));
  return {.type = type == "wall" ? FaceType::wall : FaceType::velocity,
          .velocity = velocity.vectorFormula(dimensions),
          .wallModel = asksForWallModel(table),
          .roughness = readRoughness(table)};
}

}  // namespace

Faces readFaces(const Setting& boundary, const detail::Domain& domain, const HeatSettings& heat, bool hasOwnKeys) {
  Faces faces;
  for (const auto& [index, table] : detail::facesOf(boundary, domain)) {
    lbm::Face& face = faces.conditions.at(index);
    face = readFace(table.orElse(Value::table({{"type", "wall"}})), domain.dimensions, heat.scalarTables, hasOwnKeys);
    face.heat = readHeatCondition(table, heat);
    face.scalars = readScalarConditions(table, heat.scalars);
    faces.entries.at(index) = table;
  }
  return faces;
}

std::array<lbm::Face, 6> settleFaces(const Setting& boundary, const FlowSetup& setup, double duration, const Log& log) {
  const detail::Domain& domain = setup.domain;
  std::array<lbm::Face, 6> faces = setup.problem.faces;
  std::vector<int> crossed;
  for (int face = 0; face < 6; ++face) {
    const Formula<Point>& velocity = faces.at(face).velocity;
    const BoundingBox region = faceRegion(domain, face);
    const double normal = sample(component(velocity, face / 2), region, domain, 0, duration).magnitude();
    constexpr double roundOff = 1e-9;
    if (normal <= roundOff * sample(speed(velocity), region, domain, 0, duration).magnitude()) continue;
    crossed.push_back(face);
    if (faces.at(face).type != FaceType::wall) continue;
    boundary[detail::faceKeys.at(face)]["velocity"].refuse(fmt::format(
        R"(has a component along {}, normal to the wall; a wall moves only along itself, and an inlet has type = "velocity")",
        "xyz"[face / 2]));
  }
  const bool open = holdsPressure(setup);
  if (!open && !setup.openings.empty()) {
    log.warning(setup.openings.front().entry.about(
        "lets fluid cross, but nothing holds the pressure, so the mass will drift; give an outlet pressure = 0"));
  }
  if (!open && !crossed.empty()) {
    log.warning(boundary[detail::faceKeys.at(crossed.front())].about(
        R"(lets fluid cross, but no face holds the pressure, so the mass will drift; an outlet has type = "outflow" or "pressure")"));
  }
  for (int face = 0; face < 6; ++face) {
    FaceType& type = faces.at(face).type;
    if (type != FaceType::velocity) continue;
    // Samples can miss a narrow jet, so they decide only where it would have no way out.
    const Setting velocity = boundary[detail::faceKeys.at(face)]["velocity"];
    const bool isTangential = velocity.isList() && velocity.items().at(face / 2).formula().isZero();
    if ((!open && crossed.empty()) || isTangential) type = FaceType::wall;
  }
  return faces;
}

}  // namespace coppice::flow
