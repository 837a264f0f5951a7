#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coppice/device/device.hpp"
#include "coppice/field/cell_data.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/coupling.hpp"
#include "coppice/lbm/flow_fields.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::detail {
class LaunchGraphs;
struct Resident;
}  // namespace coppice::detail

namespace coppice::lbm {

namespace detail {
class Averages;
class CoupledLevels;
class Engine;
class FieldCoupling;
class OpenBoundaries;
class Scalars;
}  // namespace detail

/// What `Flow::adapt` has done.
struct Regridding {
  std::optional<FlowPlan> plan;    ///< If any block has split or merged.
  std::int64_t refusedSplits = 0;  ///< For the budget's sake.
};

/// A running lattice Boltzmann simulation. It speaks the units of its problem, and no result depends on the blocks,
/// threads or ranks, except that the blocks shape a refined region. The constructor and all members that are not const
/// are collective.
class Flow {
 public:
  /// `forest` comes from `planFlow`, or is that of an `App`. Any flow within an `App` is part of its checkpoints.
  Flow(const FlowProblem& given, const Forest& forest, Device device);
  ~Flow();
  Flow(Flow&&) noexcept;
  Flow& operator=(Flow&&) noexcept;

  /// Runs further physics with each step and regrid from now on, and counts its state as the flow's.
  void couple(std::shared_ptr<Coupling> coupling);
  /// For sweeps that read the flow, or act on it.
  FlowFields& fields();
  const Forest& forest() const;

  /// One step of level 0, and 2^n of level n. On a GPU it returns before the step is done.
  void step();
  std::int64_t stepCount() const;
  /// Splits and merges blocks by the problem's criteria. Before the first step it goes on until they are met, and takes
  /// new cells from the initial state. Cell data and registries from before are then of no use.
  Regridding adapt();
  /// Moves a refined flow to another forest of the same blocks, such as that of a plan with one level more.
  void regrid(const Forest& forest);
  /// Those whose surface crosses the border of two levels, where loads are less exact and a thin sheet leaks.
  std::vector<int> bodiesAcrossLevels() const;

  /// Where the flow first blew up, if it has. Each step watches every cell of the state that it starts from, so this
  /// is cheap, and exact however rarely it is called. `totals` adds the present state to what is watched.
  std::optional<Divergence> divergence();
  FlowTotals totals();
  FlowExtremes extremes();
  /// For each body, or for each part of each body, by momentum exchange.
  std::vector<BodyLoad> loads(LoadsOf what = LoadsOf::bodies);
  std::vector<OpeningState> openings();
  /// One for each of this rank's fluid cells beside a body.
  std::vector<SurfaceSample> surface();
  /// For a problem with `heat`.
  HeatFlows heatFlows() { return scalarFlows("temperature"); }
  HeatFlows scalarFlows(const std::string& name);
  /// Adds the present state to `averageVelocity`, `averagePressure` and the scalars' averages.
  void addToAverages();
  /// Likewise to the means of `surface`, for a problem that `keepsSurfaceMeans`.
  void addToSurfaceMeans();
  /// Of both kinds.
  void clearAverages();
  /// The L2 norm of the change of velocity since the last call, over that of the velocity. The first call gives
  /// infinity, and a fluid that stays at rest gives 0.
  double velocityChange();

  /// A view of the present state, valid as long as the flow. On populations, the vorticity and the Q-criterion are
  /// copies of it instead, and asking for them is collective.
  CellData cellData(Quantity quantity) const;
  CellData scalar(const std::string& name) const;
  CellData averageScalar(const std::string& name) const;
  /// The registry serves until the flow next changes.
  void registerState(StateRegistry& registry) const;
  /// What this rank has allocated on its device.
  std::size_t bytes() const;

 private:
  int scalarIndex(const std::string& name) const;

  std::unique_ptr<coppice::detail::LaunchGraphs> graphs_;
  std::shared_ptr<detail::OpenBoundaries> openBoundaries_;
  std::unique_ptr<detail::CoupledLevels> levels_;
  std::unique_ptr<detail::Engine> refined_;   ///< Null on a uniform grid.
  detail::Engine* engine_ = nullptr;          ///< That, or the only level's.
  std::shared_ptr<detail::Scalars> scalars_;  ///< Null without any.
  std::shared_ptr<detail::Averages> averages_;
  std::shared_ptr<detail::FieldCoupling> fields_;
  std::shared_ptr<coppice::detail::Resident> resident_;
};

}  // namespace coppice::lbm
