#pragma once

#include <array>
#include <memory>

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/engine/level_cells.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/walls/seam_terms.hpp"

namespace coppice::lbm::detail {

/// The squares of the velocity's change and of the velocity, summed over the cells. Nothing the first time.
using VelocityChange = std::optional<std::array<double, 2>>;

/// What crosses the open faces.
struct FaceFlows {
  double outflow = 0;       ///< The net volume in unit time.
  double pressureArea = 0;  ///< Of the fluid at the faces that set the pressure.
  double fluidVolume = 0;   ///< Of the whole domain.
};

/// What couplings prescribe for all cells of a level, covered ones too, in the problem's units. It adds to what the
/// problem says.
struct GivenInputs {
  std::optional<ForestView<const float>> acceleration;
  std::optional<ForestView<const float>> viscosity;
  std::optional<ForestView<const float>> drag;  ///< The acceleration is minus this times the velocity.
};

/// One way to store and advance a flow. Each member does what that of `Flow` says.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void step() = 0;
  virtual std::int64_t stepCount() const = 0;
  /// Calls `before` once it is sure that the forest will change.
  virtual Regridding adapt(const std::function<void()>& /*before*/) { return {}; }
  virtual std::vector<int> bodiesAcrossLevels() const { return {}; }
  virtual std::optional<Divergence> divergence() = 0;
  virtual FlowTotals totals() = 0;
  virtual FlowExtremes extremes() = 0;
  virtual std::vector<BodyLoad> loads() = 0;
  virtual std::vector<OpeningState> openings() = 0;
  virtual FaceFlows faceFlows() = 0;
  virtual std::vector<SurfaceSample> surface() = 0;
  virtual VelocityChange velocityChange() = 0;
  virtual CellData cellData(Quantity quantity) const = 0;
  virtual void registerState(StateRegistry& registry) = 0;
  virtual std::size_t bytes() const = 0;
};

/// What averages need of an engine, in lattice units.
template <class T>
class TypedEngine : public Engine {
 public:
  /// Writes the velocity and the excess density as four components of a field on its forest. They are zero in solids.
  virtual void sample(const ForestView<T>& state) const = 0;
  /// Writes 1 for a fluid cell, and 0 for a solid one.
  virtual void markFluid(const ForestView<double>& marks) = 0;
};

/// An engine on cells of one size, with what heat and a refined flow need of it. All of that is collective.
template <class T>
class LevelEngine : public TypedEngine<T> {
 public:
  /// Adds `perUnit` times a field's first component to each fluid cell's velocity, and keeps its density and stress.
  virtual void accelerate(const ForestField<T>& amounts, const Vector3<T>& perUnit) = 0;

  /// Copies them. They hold until the next call, and the velocity that is read has half a step of their acceleration.
  virtual void setInputs(const GivenInputs& /*inputs*/) {}
  void markFluid(const ForestView<double>& marks) final { cells()->markFluid(marks); }

  virtual void setCover(Cover cover) = 0;
  /// Of its leaves.
  virtual std::int64_t fluidCells() const = 0;
  virtual std::vector<SeamTerms> seams(bool withLoads) = 0;
  /// They serve until the next step.
  virtual std::unique_ptr<LevelCells> cells() = 0;
  /// Follows a change to the cells. Running means take in the present state for so many steps.
  virtual void settle(int steps) = 0;
  /// The state as a field's pool. The engine is of no use after it.
  virtual std::shared_ptr<Pool> releaseState() = 0;
  /// For one that has started blank. `state` is such a pool, moved to its forest, if the level had any.
  virtual void adoptState(const std::shared_ptr<Pool>& state, std::int64_t step) = 0;
};

/// Each T has a translation unit of its own.
template <class T>
std::unique_ptr<LevelEngine<T>> makeMomentEngine(const FlowProblem& problem, const Forest& forest, Device device);

}  // namespace coppice::lbm::detail
