#pragma once

#include <map>
#include <string>
#include <vector>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/lbm/flow_problem.hpp"

// A scenario's [scalar.NAME] tables, and the keys that they add to other tables.
namespace coppice::flow {

/// The keys that a scalar gives to an entry.
enum class ScalarKeys : std::uint8_t { value, valueAndFlux };

/// With their names and diffusivities alone.
std::vector<lbm::Scalar> readScalars(const detail::Setting& tables);

/// Refuses a scalar whose key an entry has already.
detail::Words withScalarKeys(detail::Words keys, const detail::Setting& tables, ScalarKeys added);

/// Of a face, a body or an opening.
lbm::ScalarConditions readScalarConditions(const detail::Setting& entry, const std::vector<lbm::Scalar>& scalars);

/// A zone's `source`. `carried` has the temperature too.
std::map<std::string, Formula<double>> readSources(const detail::Setting& table,
                                                   const std::vector<lbm::Scalar>& carried);

/// Adds `expansion`, `gravity` and `source`, which [temperature] has too.
lbm::Scalar withEffects(lbm::Scalar scalar, const detail::Setting& table, int dimensions);

/// With all that their tables say.
std::vector<lbm::Scalar> settleScalars(const detail::Setting& tables, std::vector<lbm::Scalar> scalars, int dimensions);

}  // namespace coppice::flow
