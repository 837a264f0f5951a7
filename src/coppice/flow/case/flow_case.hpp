#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>
#include "coppice/app/results/probe.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/app/scenario/refine_settings.hpp"
#include "coppice/app/scenario/view_settings.hpp"
#include "coppice/flow/case/heat_reference.hpp"
#include "coppice/flow/case/references.hpp"
#include "coppice/flow/case/tunnel.hpp"
#include "coppice/flow/case/wind.hpp"
#include "coppice/lbm/flow_problem.hpp"

// A flow scenario as plain values in SI units, with the defaults chosen. Each stage adds to the one before it.
namespace coppice::flow {

/// Whether the face sets the pressure.
constexpr bool isOpen(lbm::FaceType type) { return type == lbm::FaceType::pressure || type == lbm::FaceType::outflow; }

/// The space that the bodies leave to the fluid.
struct Pores {
  /// The mean length of the fluid's chords, along the axis on which that is least.
  double size = std::numeric_limits<double>::infinity();
  double porosity = 1;
};

/// The fluid's share of the domain's section, on the way from an inlet to the open face opposite.
struct Narrows {
  double atInlet = 1;
  double least = 1;
};

struct SteadyTest {
  double tolerance = 0;
  std::int64_t windowSteps = 0;
};

/// All that does not depend on the time step.
struct FlowSetup {
  detail::Domain domain;
  lbm::FlowProblem problem;
  std::vector<BodyReference> bodies;  ///< In the order of the problem's, as are the openings and zones.
  std::vector<OpeningReference> openings;
  std::vector<ZoneReference> zones;
  std::array<std::optional<detail::Setting>, 6> faceEntries;
  HeatReference heat;
  detail::RefineSettings refine;
  int resolvingLevel = 0;        ///< The finest that bodies lie in. It decides whether the grid resolves the flow.
  bool isCollisionOpen = false;  ///< The scenario leaves it to the flow's speed.
  std::optional<SteadyTest> steady;
  bool lacksInitialState = false;  ///< A restart that has lost the file of an initial field can only go on.
  Pores pores;
  std::array<Narrows, 6> narrows;
  double brakingRate = 0;  ///< At which porous zones damp a change of the flow through the domain.
  std::optional<Tunnel> tunnel;

  double resolvingSpacing() const { return std::ldexp(domain.grid.spacing, -resolvingLevel); }
  bool hasVoxels() const { return std::ranges::any_of(bodies, &BodyReference::isVoxels); }
};

/// What ties a scenario's seconds to the lattice's steps.
struct Units {
  double timeStep = 1;
  double referenceVelocity = 0;   ///< 0 if nothing drives the flow.
  double largestSpeed = 0;        ///< An estimate, with that of jets.
  bool isReferenceGiven = false;  ///< By the user, so that the coefficients refer to it too.
  bool mayShortenStep = false;    ///< The time step is a default, which the run may give up for a shorter one.
  double machNumber = 0;          ///< On the lattice, of the reference velocity or any larger prescribed speed.
};

/// What a run has learnt from its earlier starts.
struct Attempt {
  int number = 1;
  double longestStep = std::numeric_limits<double>::infinity();
  double speed = 0;       ///< The largest that the flow was heading for.
  bool isSturdy = false;  ///< It takes the cumulant collision, and a turbulence model where that may be needed.

  int most = 5;

  bool isFinal() const { return number == most; }
};

/// With the time step, and the method and the measures that follow from it.
struct ScheduledFlow : FlowSetup {
  Units units;
  std::int64_t steps = 0;
  std::int64_t averageFromStep = 0;
  std::int64_t coarseSteps = 0;    ///< The first so many do without the finest level.
  bool hasSturdierMethod = false;  ///< The defaults take the flow for gentle, until it diverges.
  Wind wind;

  double timeAt(std::int64_t step) const { return static_cast<double>(step) * problem.timeStep; }
  double relaxationTimeOf(int level) const { return 0.5 + (problem.relaxationTime() - 0.5) * (1 << level); }
};

/// What a run writes.
struct FlowOutput {
  detail::OutputSettings output;
  std::vector<detail::ProbeSettings> probes;
  detail::ViewSettings views;
  detail::CheckpointSettings checkpoints;
  bool writesSurface = false;
  bool keepsAverages = false;  ///< Of the fields, for the output, a picture or a probe.
  bool keepsFluctuations = false;
};

struct FlowCase : ScheduledFlow, FlowOutput {};

/// Whether a probe also gives time averages.
inline bool givesAverages(const detail::ProbeSettings& probe) { return probe.entry["average"].orElse(false).flag(); }

}  // namespace coppice::flow
