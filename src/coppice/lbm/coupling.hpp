#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/device/device.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::lbm {

namespace detail {
class Engine;
}  // namespace detail

/// The cells of one size in a flow.
struct FlowLevel {
  int number = 0;
  FlowProblem problem;               ///< With the grid and the time step of this level.
  Forest forest;                     ///< Its blocks alone, those beneath finer ones too.
  int firstSlot = 0;                 ///< Of its blocks in a field on the whole forest, for `ForestView::fromSlot`.
  detail::Engine* engine = nullptr;  ///< For Coppice's own couplings.

  /// Its own steps: 2^number for each of the flow's.
  std::int64_t stepCount() const;
  double time() const { return static_cast<double>(stepCount()) * problem.timeStep; }
};

/// A flow's levels, from the coarsest on. A uniform grid has one.
struct FlowLevels {
  Forest forest;
  Device device;
  std::vector<FlowLevel> levels;
};

/// Physics that runs in step with a flow: see `Flow::couple`. All ranks make all calls, in the same order.
///
/// A step of a level is `beforeStep`, the level's own update, two whole steps of the next finer level, `finishStep`,
/// the exchange with that finer level, and `afterStep`. So all levels are at one time, and agree, in `beforeStep` and
/// `afterStep` of level 0. Couplings nest: the one added last has the first `beforeStep` and the last `afterStep`.
class Coupling {
 public:
  virtual ~Coupling() = default;

  /// Once, when it is added. `flow` keeps its address as long as the coupling, and follows each regrid.
  virtual void start(const FlowLevels& /*flow*/) {}
  virtual void beforeStep(const FlowLevel& /*level*/) {}
  /// For a change to the flow that belongs to the step which is ending, and that the other levels must see.
  virtual void finishStep(const FlowLevel& /*level*/) {}
  virtual void afterStep(const FlowLevel& /*level*/) {}

  /// Once it is sure that the forest will change.
  virtual void beforeRegrid(const FlowLevels& /*flow*/) {}
  /// Before the first step, the flow has taken its initial state anew on the new cells.
  virtual void afterRegrid(const FlowLevels& /*flow*/) {}

  /// What a checkpoint must hold, on the whole forest.
  virtual void registerState(StateRegistry& /*registry*/) {}
  /// Where its own state first blew up, if it has.
  virtual std::optional<Divergence> divergence() { return std::nullopt; }
  /// What this rank has allocated on its device.
  virtual std::size_t bytes() const { return 0; }
};

}  // namespace coppice::lbm
