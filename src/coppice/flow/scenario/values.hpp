#pragma once

#include "coppice/app/scenario/setting.hpp"

// Kinds of value that several sections have.
namespace coppice::flow {

/// Refuses one that depends on x, y or z.
Formula<double> readFormulaOfTime(const detail::Setting& key);

/// A unit vector, from one of any length.
Point readDirection(const detail::Setting& key, int dimensions);

}  // namespace coppice::flow
