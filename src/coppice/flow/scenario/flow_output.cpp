#include <algorithm>
#include "coppice/app/platform/restart.hpp"
#include "coppice/flow/results/field_output.hpp"
#include "coppice/flow/scenario/flow_case_reader.hpp"

namespace coppice::flow {

FlowOutput readFlowOutput(const detail::Invocation& invocation, const ScheduledFlow& flow,
                          const std::vector<detail::ViewOffer::Field>& ownFields) {
  const detail::Setting& scenario = invocation.scenario;
  const detail::Setting table = scenario["output"];
  const double timeStep = flow.problem.timeStep;
  detail::FieldChoice choice{.offered = fieldNames(flow.problem), .byDefault = {"velocity", "pressure"}};
  for (const lbm::Scalar& scalar : flow.problem.allScalars()) choice.byDefault.push_back(scalar.name);
  for (const detail::ViewOffer::Field& field : ownFields) {
    choice.offered.push_back(field.name);
    choice.byDefault.push_back(field.name);
  }
  if (flow.tunnel) choice.byDefault.insert(choice.byDefault.end(), {"average_velocity", "average_pressure"});
  detail::ViewOffer offer = viewOffer(flow, choice.byDefault);
  offer.fields.insert(offer.fields.end(), ownFields.begin(), ownFields.end());

  const detail::OutputSettings output = detail::readOutput(table, choice, flow.steps, timeStep);
  for (const std::string& name : output.fields) {
    if (flow.problem.heat || (name != "temperature" && name != "average_temperature")) continue;
    table["fields"].refuse("holds " + detail::inQuotes(name) + ", which needs a [temperature] section");
  }
  const bool hasSurface = !std::ranges::all_of(flow.bodies, &BodyReference::isVoxels);
  const bool writesSurface =
      table["surface"].orElse(hasSurface && (flow.tunnel || !output.fields.empty())).flag() && hasSurface;
  const std::vector<detail::ProbeSettings> probes =
      detail::readProbes(scenario["probe"], flow.domain, timeStep, {"average"});
  const detail::ViewSettings views = detail::readViews(scenario, flow.domain, offer, timeStep);
  const auto isAverage = [](const std::string& name) { return name.starts_with("average_"); };
  const bool keepsFluctuations =
      std::ranges::any_of(output.fields, isFluctuation) || std::ranges::any_of(views.fields(), isFluctuation);
  const bool keepsAverages = std::ranges::count_if(probes, givesAverages) > 0 || keepsFluctuations ||
                             std::ranges::any_of(output.fields, isAverage) ||
                             std::ranges::any_of(views.fields(), isAverage);
  return {.output = output,
          .probes = probes,
          .views = views,
          .checkpoints = detail::readCheckpointSettings(
              scenario, {"run.steady", "run.steady_window", "run.average_from", "method.storage", "tunnel.tolerance"}),
          .writesSurface = writesSurface,
          .keepsAverages = keepsAverages,
          .keepsFluctuations = keepsFluctuations};
}

void finishReading(const detail::Invocation& invocation, const FlowCase& flowCase) {
  invocation.scenario.refuseUnknownKeys();
  if (invocation.restart)
    invocation.restart->requireContinuedBy(invocation.scenario, flowCase.checkpoints, flowCase.steps);
}

}  // namespace coppice::flow
