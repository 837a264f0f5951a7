#pragma once

#include <array>
#include <memory>

#include "coppice/core/error.hpp"
#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/engine/level_cells.hpp"
#include "coppice/lbm/faces/boundary_meter.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/walls/seam_terms.hpp"
#include "coppice/lbm/walls/surface_means.hpp"
#include "coppice/lbm/walls/wall_geometry.hpp"

namespace coppice::lbm::detail {

/// The squares of the velocity's change and of the velocity, summed over the cells. Nothing the first time.
using VelocityChange = std::optional<std::array<double, 2>>;

/// What couplings prescribe for all cells of a level, covered ones too, in the problem's units. It adds to what the
/// problem says.
struct GivenInputs {
  std::optional<ForestView<const float>> acceleration;
  std::optional<ForestView<const float>> viscosity;
  std::optional<ForestView<const float>> drag;  ///< The acceleration is minus this times the velocity.
};

/// One way to store and advance a flow. Each member does what that of `Flow` says.
class Engine : public BoundaryMeter {
 public:
  virtual void step() = 0;
  virtual Regridding adapt() { return {}; }
  virtual void regrid(const Forest& /*forest*/) { throw UsageError("only a refined flow can change its forest"); }
  virtual std::vector<int> bodiesAcrossLevels() const { return {}; }
  virtual std::optional<Divergence> divergence() = 0;
  virtual FlowTotals totals() = 0;
  virtual FlowExtremes extremes() = 0;
  virtual std::vector<BodyLoad> loads(LoadsOf what) = 0;
  virtual std::vector<SurfaceSample> surface() = 0;
  virtual VelocityChange velocityChange() = 0;
  virtual CellData cellData(Quantity quantity) const = 0;
  virtual void registerState(StateRegistry& registry) = 0;
  virtual std::size_t bytes() const = 0;
};

/// An engine on cells of one size, with what couplings and a refined flow need of it, in lattice units. All of that is
/// collective.
template <class T>
class LevelEngine : public Engine {
 public:
  /// Writes the velocity and the excess density as four components of a field on its forest. They are zero in solids.
  virtual void sample(const ForestView<T>& state) const = 0;
  /// Adds `perUnit` times a field's first component to each fluid cell's velocity, and keeps its density and stress.
  virtual void accelerate(const ForestField<T>& amounts, const Vector3<T>& perUnit) = 0;

  /// Copies them. They hold until the next call, and the velocity that is read has half a step of their acceleration.
  virtual void setInputs(const GivenInputs& inputs) = 0;
  /// Its links cost nothing more before the next step, and are traced anew after that.
  virtual WallGeometry& geometry() = 0;
  /// Writes 1 for a fluid cell, and 0 for a solid one.
  void markFluid(const ForestView<double>& marks) { cells()->markFluid(marks); }

  virtual void addToSurfaceMeans() = 0;
  virtual SurfaceMeans& surfaceMeans() = 0;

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
