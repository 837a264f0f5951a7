#pragma once

#include "coppice/app/run/app_field.hpp"
#include "coppice/app/scenario/domain.hpp"

// What a scenario says about one field, under the field's name. Both are collective.
namespace coppice::detail {

/// `initial` has one formula for all components, or a list with one for each.
void setInitialValues(const AppField& field, const Setting& initial, const Domain& domain);

/// Each face of `boundary` has a formula for the value, or a table with the outward "gradient".
void setFaces(const AppField& field, const Setting& boundary, const Domain& domain);

}  // namespace coppice::detail
