#pragma once

#include <optional>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/flow/case/flow_case.hpp"

// A scenario's temperatures.
namespace coppice::flow {

/// What [temperature] says before any face or body is read.
struct HeatSettings {
  std::optional<lbm::Heat> heat;  ///< With its diffusivity alone.
  HeatReference reference;
};

HeatSettings readHeat(const detail::Setting& table, double density);

/// From the `temperature` or `heat_flux` of a face, a body or an opening.
lbm::HeatCondition readHeatCondition(const detail::Setting& entry, const HeatSettings& settings);

/// With the defaults that follow from the boundaries' temperatures at the start.
std::optional<lbm::Heat> settleHeat(const detail::Setting& table, const FlowSetup& setup);

/// For the Nusselt numbers. 0 if there is none.
double chooseTemperatureDifference(const detail::Setting& table, const FlowSetup& setup, double duration);

}  // namespace coppice::flow
