#pragma once

#include <string>

#include "coppice/app/scenario/value.hpp"

namespace coppice::detail {

/// An empty value and a number that is not finite become null.
std::string toJson(const Value& value);

}  // namespace coppice::detail
