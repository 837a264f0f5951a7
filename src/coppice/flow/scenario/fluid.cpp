#include "coppice/flow/scenario/fluid.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <map>
#include "coppice/app/scenario/expression.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// Refuses a key of no model before it asks for the model, and then one of another model.
std::string readModel(const Setting& table) {
  const std::map<std::string, detail::Words> keysOf{
      {"power_law", {"consistency", "index"}},
      {"bingham", {"yield_stress", "plastic_viscosity"}},
      {"herschel_bulkley", {"yield_stress", "consistency", "index"}},
      {"casson", {"yield_stress", "plastic_viscosity"}},
      {"carreau_yasuda", {"zero_shear_viscosity", "infinite_shear_viscosity", "time_constant", "index", "transition"}}};
  detail::Words models;
  detail::Words all{"model"};
  for (const auto& [model, keys] : keysOf) {
    models.push_back(model);
    std::ranges::copy_if(keys, std::back_inserter(all),
                         [&](const std::string& key) { return std::ranges::count(all, key) == 0; });
  }
  table.allowOnly(all);
  std::string model = table["model"].choice(models);
  const detail::Words& own = keysOf.at(model);
  for (const std::string& key : table.value().keys) {
    if (key != "model" && std::ranges::count(own, key) == 0)
      table[key].refuse(
          fmt::format(R"(has no meaning for the model "{}", which takes "{}")", model, fmt::join(own, R"(", ")")));
  }
  return model;
}

/// Beyond these bounds, the stress is all but a step in the shear rate.
double readIndex(const Setting& key) {
  const double index = key.positive();
  if (index < 0.01 || index > 10) key.refuse(fmt::format("must lie between 0.01 and 10, not {}", index));
  return index;
}

lbm::Rheology readCarreauYasuda(const Setting& table, double density) {
  const double atRest = table["zero_shear_viscosity"].positive();
  const Setting limit = table["infinite_shear_viscosity"].orElse(0);
  const double timeConstant = table["time_constant"].nonNegative();
  const double index = readIndex(table["index"]);
  if (index > 1 && limit.nonNegative() > atRest)
    limit.refuse(R"(must not exceed "zero_shear_viscosity" with an index above 1, or the viscosity turns negative)");
  return lbm::Rheology::carreauYasuda(atRest / density, limit.nonNegative() / density, timeConstant, index,
                                      table["transition"].orElse(2).positive());
}

lbm::Rheology readRheology(const Setting& fluid, double density, const Log& log) {
  const Setting table = fluid["rheology"];
  const Setting viscosity = fluid["viscosity"];
  const std::string model = readModel(table);
  const bool isPlastic = model == "bingham" || model == "casson";
  const bool takesViscosity = isPlastic && viscosity.exists() && !table["plastic_viscosity"].exists();
  if (viscosity.exists() && viscosity.positive() > 0 && !takesViscosity)
    log.info("note: " + viscosity.about(R"(is not used, as "fluid.rheology" sets the viscosity)"));
  if (model == "carreau_yasuda") return readCarreauYasuda(table, density);
  const double yieldStress = model == "power_law" ? 0 : table["yield_stress"].nonNegative() / density;
  if (!isPlastic) {
    const double consistency = table["consistency"].positive() / density;
    return lbm::Rheology::herschelBulkley(yieldStress, consistency, readIndex(table["index"]));
  }
  const double plastic = takesViscosity ? viscosity.positive() : table["plastic_viscosity"].positive() / density;
  return model == "casson" ? lbm::Rheology::casson(yieldStress, plastic) : lbm::Rheology::bingham(yieldStress, plastic);
}

std::pair<Point, Formula<Point>> readAcceleration(const Setting& key, int dimensions) {
  const Formula<Point> whole = key.vectorFormula(dimensions);
  if (!key.isList()) return {Point{}, whole};
  Point constant;
  std::array<Formula<double>, 3> varying;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Formula<double> part = key.items()[axis].formula();
    if (part.variesInSpace() || part.variesInTime()) {
      varying.at(axis) = part;
    } else {
      constant[axis] = part({}, 0);
    }
  }
  return {constant, detail::vectorFormula(varying[0], varying[1], varying[2])};
}

}  // namespace

Fluid readFluid(const Setting& table, int dimensions, double density, const Log& log) {
  const detail::Value zero = detail::Value::vector(Cell{}, dimensions);
  const std::optional<lbm::Rheology> rheology =
      table["rheology"].exists() ? std::optional(readRheology(table, density, log)) : std::nullopt;
  const double viscosity = rheology ? rheology->viscosityAt(1) : table["viscosity"].positive();
  const auto [constant, varying] = readAcceleration(table["acceleration"].orElse(zero), dimensions);
  return {.viscosity = viscosity,
          .rheology = rheology,
          .acceleration = constant,
          .varyingAcceleration = varying,
          .initialVelocity = table["velocity"].orElse(zero).vectorFormula(dimensions),
          .initialPressure = table["pressure"].orElse(0).formula()};
}

}  // namespace coppice::flow
