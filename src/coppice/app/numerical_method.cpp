#include "coppice/app/numerical_method.hpp"

#include "coppice/app/scenario/words.hpp"
#include "coppice/core/error.hpp"

namespace coppice {

CellData NumericalMethod::field(const std::string& name) {
  throw UsageError("a method that names the field " + detail::inQuotes(name) + " must override NumericalMethod::field");
}

}  // namespace coppice
