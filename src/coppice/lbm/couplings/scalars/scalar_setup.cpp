#include "coppice/lbm/couplings/scalars/scalar_setup.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "coppice/core/error.hpp"

namespace coppice::lbm::detail {

ScalarSetup::ScalarSetup(const FlowProblem& problem, int index)
    : scalar(problem.allScalars().at(index)),
      isHeat(problem.heat && index == 0),
      hasConductors(isHeat && problem.hasConductors()),
      buoyancy(scalar.gravity * -scalar.expansion) {
  const double inCorner = scalar.initial(problem.grid.center({}), 0);
  base = buoyancy == Point{} && std::isfinite(inCorner) ? inCorner : scalar.reference;
}

std::vector<ScalarCondition> ScalarSetup::conditionsIn(const FlowProblem& problem) const {
  std::vector<ScalarCondition> conditions;
  const auto add = [&](const HeatCondition& heat, const ScalarConditions& others) {
    const auto found = others.find(scalar.name);
    if (isHeat) {
      conditions.push_back({heat.temperature, heat.flux});
    } else {
      conditions.push_back(found == others.end() ? ScalarCondition{} : found->second);
    }
  };
  for (const Face& face : problem.faces) add(face.heat, face.scalars);
  for (const Body& body : problem.bodies) add(body.conductor ? HeatCondition{} : body.heat, body.scalars);
  for (const Opening& opening : problem.openings) add({.temperature = opening.temperature}, opening.scalars);
  return conditions;
}

void validateScalars(const FlowProblem& problem) {
  const auto require = [](bool holds, const std::string& what) {
    if (!holds) throw UsageError("a flow problem needs " + what);
  };
  require(!problem.heat || problem.heat->name == "temperature", R"(the name "temperature" for its heat)");
  std::set<std::string> names;
  for (const Scalar& scalar : problem.scalars) {
    require(scalar.name != "temperature" && names.insert(scalar.name).second, "a name of its own for each scalar");
  }
  const auto requireKnown = [&](const auto& byName) {
    for (const auto& entry : byName) {
      require(names.contains(entry.first), fmt::format(R"(the scalar "{}" that it names)", entry.first));
    }
  };
  for (const Face& face : problem.faces) requireKnown(face.scalars);
  for (const Body& body : problem.bodies) {
    requireKnown(body.scalars);
    const auto positive = [](double value) { return std::isfinite(value) && value > 0; };
    require(!body.conductor || (positive(body.conductor->conductivity) && positive(body.conductor->capacity)),
            "a positive conductivity and capacity for a conductor");
  }
  for (const Opening& opening : problem.openings) {
    requireKnown(opening.scalars);
    for (const auto& entry : opening.scalars) require(!entry.second.flux, "a value for a scalar at an opening");
  }
  if (problem.heat) names.insert("temperature");
  for (const Zone& zone : problem.zones) requireKnown(zone.sources);
  for (const Criterion& criterion : problem.refinement.criteria) {
    require(criterion.kind != Criterion::Kind::scalarGradient || names.contains(criterion.scalar),
            "the scalar that its criterion names");
  }
}

std::size_t PrescribedValues::addFormula(Formula<double> formula, double base, double unit) {
  sources_.push_back({std::move(formula), base, unit});
  return sources_.size() - 1;
}

std::int64_t PrescribedValues::add(std::size_t formula, const Point& position) {
  Source& source = sources_[formula];
  if (source.sharedPlace >= 0) return source.sharedPlace;
  const std::int64_t place = std::ssize(values_);
  values_.push_back(source(position, 0));
  if (source.formula.variesInTime()) changing_.push_back({place, formula, position});
  if (!source.formula.variesInSpace()) source.sharedPlace = place;
  return place;
}

const std::vector<double>& PrescribedValues::at(double time) {
  for (const auto& [place, source, position] : changing_) values_[place] = sources_[source](position, time);
  return values_;
}

PrescribedValues valuesOfOwners(const std::vector<ScalarCondition>& conditions, double base, double fluxUnit) {
  PrescribedValues values;
  for (const auto& [value, flux] : conditions) {
    if (value) {
      values.addFormula(*value, base);
    } else {
      values.addFormula(flux.value_or(0.0), 0, fluxUnit);
    }
  }
  return values;
}

}  // namespace coppice::lbm::detail
