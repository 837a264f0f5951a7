#pragma once

#include <optional>

namespace coppice::flow {

/// What turns the solver's heat flows into watts and Nusselt numbers.
struct HeatReference {
  double capacityPerVolume = 0;  ///< ρc, or 0 if the scenario does not give it.
  double difference = 0;         ///< Of temperature, or 0 if there is none.
  std::optional<double> length;  ///< Default: each wall's own.
};

}  // namespace coppice::flow
