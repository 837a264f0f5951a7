#pragma once

#include <filesystem>
#include <functional>

#include "coppice/app/results/field_views.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// What `output.fields` may name.
detail::Words fieldNames(const lbm::FlowProblem& problem);

inline bool isFluctuation(const std::string& name) {
  return name == "rms_velocity" || name == "rms_pressure" || name == "reynolds_stress";
}

/// What extracts and pictures may show, once the bodies and the units are known.
detail::ViewOffer viewOffer(const ScheduledFlow& flowCase, detail::Words byDefault);

/// All three must outlive it, and may change meanwhile.
detail::FieldSource fieldSource(const FlowCase& flowCase, const Forest& forest, const lbm::Flow& flow,
                                std::function<void()> prepare);

struct ProbeColumns {
  detail::Words fields;
  detail::Words columns;  ///< For all their components.
};
ProbeColumns probeColumns(const lbm::FlowProblem& problem, bool withAverages);

/// A byte that is 0 in the bodies that conduct heat, and 1 elsewhere. `problem` must outlive it.
CellData outsideConductors(const lbm::FlowProblem& problem, const Forest& forest);

/// A picture of the speed in the mid-plane. Collective.
void writeSpeedPreview(const std::filesystem::path& file, const FlowCase& flowCase, const Forest& forest,
                       const lbm::Flow& flow);

}  // namespace coppice::flow
