#include "coppice/flow/scenario/scalars.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coppice/flow/results/field_output.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;
using detail::Words;

Words scalarNamesIn(const Setting& tables) {
  if (!tables.exists()) return {};
  if (tables.value().kind != Value::Kind::table) tables.refuse("must hold tables, each headed [scalar.NAME]");
  return tables.value().keys;
}

/// A name becomes a field, a column and a key.
void checkScalarName(const Setting& table) {
  constexpr std::size_t longestName = 64;
  const std::string& name = table.key();
  if (table.value().kind != Value::Kind::table) table.refuse("must be a table, headed [scalar.NAME]");
  const auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto fits = [&](char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-'; };
  if (name.empty() || name.size() > longestName || !isLetter(name.front()) || !std::ranges::all_of(name, fits)) {
    table.refuse(
        fmt::format(R"(needs a name of up to {} letters, digits, "_" and "-", with a letter first)", longestName));
  }
  Words taken = fieldNames({});
  taken.insert(taken.end(), {"level", "time", "x", "y", "z", "ux", "uy", "uz", "p", "T"});
  if (std::ranges::count(taken, name) > 0 || name.starts_with("average_") || name.ends_with("_mean")) {
    table.refuse("has a name that the results use for another field or column");
  }
}

}  // namespace

std::vector<lbm::Scalar> readScalars(const Setting& tables) {
  std::vector<lbm::Scalar> scalars;
  for (const std::string& name : scalarNamesIn(tables)) {
    const Setting table = tables[name];
    checkScalarName(table);
    table.allowOnly({"diffusivity", "initial", "reference", "expansion", "gravity", "source"});
    scalars.push_back({.diffusivity = table["diffusivity"].nonNegative(), .name = name});
  }
  return scalars;
}

Words withScalarKeys(Words keys, const Setting& tables, ScalarKeys added) {
  for (const std::string& name : scalarNamesIn(tables)) {
    for (const std::string& key : added == ScalarKeys::value ? Words{name} : Words{name, name + "_flux"}) {
      if (std::ranges::count(keys, key) > 0) {
        tables[name].refuse(fmt::format("needs another name: a face, a body or an opening has the key {} already",
                                        detail::inQuotes(key)));
      }
      keys.push_back(key);
    }
  }
  return keys;
}

lbm::ScalarConditions readScalarConditions(const Setting& entry, const std::vector<lbm::Scalar>& scalars) {
  lbm::ScalarConditions conditions;
  for (const lbm::Scalar& scalar : scalars) {
    const std::optional<Setting> key = entry.atMostOneOf({scalar.name, scalar.name + "_flux"});
    if (!key) continue;
    lbm::ScalarCondition& condition = conditions[scalar.name];
    (key->key() == scalar.name ? condition.value : condition.flux) = key->formula();
  }
  return conditions;
}

std::map<std::string, Formula<double>> readSources(const Setting& table, const std::vector<lbm::Scalar>& carried) {
  std::map<std::string, Formula<double>> sources;
  if (!table.exists()) return sources;
  if (table.value().kind != Value::Kind::table)
    table.refuse("must be a table of rates by scalar, such as { smoke = 1 }");
  for (const std::string& name : Words(table.value().keys)) {
    if (std::ranges::count(carried, name, &lbm::Scalar::name) == 0) {
      Words names;
      for (const lbm::Scalar& scalar : carried) names.push_back(scalar.name);
      table[name].refuse(fmt::format("needs a [{}] section, with the diffusivity{}",
                                     name == "temperature" ? name : "scalar." + name,
                                     names.empty() ? "" : detail::suggestion(name, names)));
    }
    sources.emplace(name, table[name].formula());
  }
  return sources;
}

lbm::Scalar withEffects(lbm::Scalar scalar, const Setting& table, int dimensions) {
  scalar.expansion = table["expansion"].orElse(0).number();
  if (scalar.expansion != 0 && !table["gravity"].exists()) {
    const std::string section = scalar.name == "temperature" ? scalar.name : "scalar." + scalar.name;
    table["expansion"].refuse(fmt::format(R"(has no effect without "{}.gravity")", section));
  }
  scalar.gravity = table["gravity"].orElse(Value::vector(Cell{}, dimensions)).point(dimensions);
  if (table["source"].exists()) scalar.source = table["source"].formula();
  return scalar;
}

std::vector<lbm::Scalar> settleScalars(const Setting& tables, std::vector<lbm::Scalar> scalars, int dimensions) {
  for (lbm::Scalar& scalar : scalars) {
    const Setting table = tables[scalar.name];
    scalar.reference = table["reference"].orElse(0).number();
    scalar.initial = table["initial"].orElse(scalar.reference).formula();
    scalar = withEffects(scalar, table, dimensions);
  }
  return scalars;
}

}  // namespace coppice::flow
