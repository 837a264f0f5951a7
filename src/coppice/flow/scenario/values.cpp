#include "coppice/flow/scenario/values.hpp"

#include "coppice/core/magnitude.hpp"

namespace coppice::flow {

Formula<double> readFormulaOfTime(const detail::Setting& key) {
  Formula<double> formula = key.formula();
  if (formula.variesInSpace()) key.refuse("may depend on t, but not on x, y or z");
  return formula;
}

Point readDirection(const detail::Setting& key, int dimensions) {
  const Point direction = key.point(dimensions);
  if (magnitude(direction) == 0) key.refuse("is a direction, so it cannot be zero");
  return direction / magnitude(direction);
}

}  // namespace coppice::flow
