#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/app/results/probe.hpp"
#include "coppice/app/run/invocation.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/app/scenario/refine_settings.hpp"
#include "coppice/app/scenario/view_settings.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/units.hpp"
#include "coppice/flow/estimates/wind.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/flow/scenario/heat.hpp"
#include "coppice/flow/scenario/openings.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::flow {

struct SteadyTest {
  double tolerance = 0;
  std::int64_t windowSteps = 0;
};

/// Everything that a flow scenario says, in SI units, with the defaults chosen.
struct FlowCase {
  detail::Domain domain;
  lbm::FlowProblem problem;
  Units units;
  Wind wind;
  std::vector<BodyReference> bodies;  ///< In the order of the problem's, as are the openings.
  std::vector<OpeningReference> openings;
  std::array<std::optional<detail::Setting>, 6> faceEntries;
  Pores pores;
  std::array<Narrows, 6> narrows;
  HeatReference heat;
  detail::RefineSettings refine;
  int resolvingLevel = 0;          ///< The finest that bodies lie in. It decides whether the grid resolves the flow.
  bool isCollisionOpen = false;    ///< The scenario leaves it to the flow's speed.
  bool hasSturdierMethod = false;  ///< The defaults take the flow for gentle, until it diverges.

  std::int64_t steps = 0;
  std::optional<SteadyTest> steady;
  std::int64_t averageFromStep = 0;

  detail::OutputSettings output;
  detail::ViewSettings views;
  detail::CheckpointSettings checkpoints;
  std::vector<detail::ProbeSettings> probes;
  bool writesSurface = false;
  bool keepsAverages = false;  ///< Of the fields, for the output, a picture or a probe.

  bool hasVoxels() const { return std::ranges::any_of(bodies, &BodyReference::isVoxels); }
  double timeAt(std::int64_t step) const { return static_cast<double>(step) * problem.timeStep; }
  double relaxationTimeOf(int level) const { return 0.5 + (problem.relaxationTime() - 0.5) * (1 << level); }
};

/// Whether a probe also gives time averages.
bool givesAverages(const detail::ProbeSettings& probe);

/// All that does not depend on the time step. Throws InputError. Collective.
FlowCase readFlowCase(const detail::Invocation& invocation);

/// The rest: the time step, and all that follows from it. Throws InputError. Collective.
void scheduleFlowCase(const detail::Invocation& invocation, const Attempt& attempt, FlowCase& flowCase);

}  // namespace coppice::flow
