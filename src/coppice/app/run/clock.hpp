#pragma once

#include <cstdint>
#include <optional>

namespace coppice::detail {

/// How far an app's simulation has come.
struct Clock {
  std::optional<double> givenTimeStep;
  std::int64_t step = 0;

  double timeStep() const { return givenTimeStep.value_or(1); }
  double time() const { return static_cast<double>(step) * timeStep(); }
};

}  // namespace coppice::detail
