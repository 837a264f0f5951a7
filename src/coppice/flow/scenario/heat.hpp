#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/flow_results.hpp"

// A scenario's temperatures, and the numbers that follow from them.
namespace coppice::flow {

struct FlowCase;

/// What turns the solver's heat flows into watts and Nusselt numbers.
struct HeatReference {
  double capacityPerVolume = 0;  ///< ρc, or 0 if the scenario does not give it.
  double difference = 0;         ///< Of temperature, or 0 if there is none.
  std::optional<double> length;  ///< Default: each wall's own.
};

/// From [temperature], before any face or body is read. The initial state waits for `settleHeat`.
void readHeat(const detail::Setting& table, FlowCase& flowCase);

/// From the `temperature` or `heat_flux` of a face, a body or an opening.
lbm::HeatCondition readHeatCondition(const detail::Setting& entry, const FlowCase& flowCase);

/// Fills in the defaults that follow from the boundaries' temperatures at the start.
void settleHeat(const detail::Setting& table, FlowCase& flowCase);

/// Once the length of the run is known.
void chooseTemperatureDifference(const detail::Setting& table, FlowCase& flowCase);

/// The spread of temperature that the fluid may meet up to a time, with the buoyancy's reference.
double estimateTemperatureSpread(const FlowCase& flowCase, double duration);

struct HeatedWall {
  std::string name;
  double flow = 0;                ///< Into the fluid, as temperature times volume in unit time.
  std::optional<double> nusselt;  ///< For a wall of fixed temperature. Not finite without a difference or an area.
};

/// The faces and bodies that have a temperature or a heat flux.
std::vector<HeatedWall> heatedWalls(const FlowCase& flowCase, const lbm::HeatFlows& flows);

}  // namespace coppice::flow
