#pragma once

#include <optional>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/scalars.hpp"

// A scenario's temperatures, and what faces, bodies and openings do to them.
namespace coppice::flow {

/// What [temperature] and the scalars' tables say before any face or body is read.
struct HeatSettings {
  std::optional<lbm::Heat> heat;  ///< With its diffusivity alone.
  HeatReference reference;
  std::vector<lbm::Scalar> scalars;  ///< Likewise.
  detail::Setting scalarTables;
};

HeatSettings readHeat(const detail::Setting& scenario, double density);

/// From the `temperature` or `heat_flux` of a face, a body or an opening.
lbm::HeatCondition readHeatCondition(const detail::Setting& entry, const HeatSettings& settings);

/// From a body's `conductivity` and the keys beside it.
std::optional<lbm::Conductor> readConductor(const detail::Setting& entry, const HeatSettings& settings, double depth);

/// With the defaults that follow from the boundaries' temperatures at the start.
std::optional<lbm::Heat> settleHeat(const detail::Setting& table, const FlowSetup& setup);

/// For the Nusselt numbers. 0 if there is none.
double chooseTemperatureDifference(const detail::Setting& table, const FlowSetup& setup, double duration);

}  // namespace coppice::flow
