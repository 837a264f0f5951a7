#include "coppice/lbm/levels/refined_engine.hpp"

#include <algorithm>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/forest/detail/adaptation.hpp"
#include "coppice/lbm/engine/level_states.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/lbm/planning/flow_planner.hpp"

namespace coppice::lbm::detail {
namespace {

bool isSealed(const FlowProblem& problem) {
  for (int face = 0; face < 6; ++face) {
    const FaceType type = problem.faces[face].type;
    if (!problem.periodic[face / 2] && type != FaceType::wall && type != FaceType::slip) return false;
  }
  return problem.openings.empty();
}

void add(BodyLoad& sum, double factor, const BodyLoad& part) {
  sum.force += part.force * factor;
  sum.torque += part.torque * factor;
}

template <class T>
class RefinedEngine final : public Engine {
 public:
  RefinedEngine(LevelStack<T>& levels, std::shared_ptr<Scalars> scalars)
      : problem_(levels.problem()), levels_(levels), scalars_(std::move(scalars)), isSealed_(isSealed(problem_)) {
    survey();
  }

  void step() override {
    levels_.advance(0);
    if (!isSealed_ || stepCount() % massPeriod_ != 0) return;
    const double drift = restoreMass();
    if (drift > 4 * tolerableDrift) massPeriod_ = std::max<std::int64_t>(massPeriod_ / 2, 1);
    if (drift < tolerableDrift && stepCount() % (2 * massPeriod_) == 0)
      massPeriod_ = std::min<std::int64_t>(2 * massPeriod_, 32);
  }

  std::int64_t stepCount() const override { return levels_[0].stepCount(); }

  Regridding adapt() override {
    Regridding done;
    if (problem_.refinement.criteria.empty() || divergence()) return done;
    const TraceRange range("regrid");
    if (!planner_) planner_.emplace(problem_, forest().communicator(), forest().blockCells());
    // At the start, each round can see one level more.
    const int rounds = stepCount() == 0 ? problem_.refinement.finestLevel() + 1 : 1;
    for (int round = 0; round < rounds; ++round) {
      Adaptation next = coppice::detail::adapt(planner_->fixedTrees(), forest().communicator(), demands(),
                                               problem_.refinement.maxBlocks);
      done.refusedSplits = next.refusedSplits;
      if (next.trees.splits() == forest().trees().splits()) break;
      done.plan = planner_->plan(std::move(next.trees));
      regrid(done.plan->forest);
    }
    return done;
  }

  void regrid(const Forest& forest) override {
    levels_.regrid(forest);
    survey();
    if (isSealed_ && stepCount() > 0) restoreMass();
  }

  std::vector<int> bodiesAcrossLevels() const override { return bodiesAcrossLevels_; }

  std::optional<Divergence> divergence() override {
    std::vector<std::optional<Divergence>> found(levels_.count());
    for (int level = 0; level < levels_.count(); ++level) found[level] = levels_[level].divergence();
    return firstOfLevels(found);
  }

  FlowTotals totals() override {
    FlowTotals sum;
    for (int level = 0; level < levels_.count(); ++level) {
      const FlowTotals part = levels_[level].totals();
      const double depth = depthFactor(problem_, level);
      sum = {sum.mass + depth * part.mass, sum.kineticEnergy + depth * part.kineticEnergy,
             sum.dissipation + depth * part.dissipation, sum.meanVelocity + part.meanVelocity,
             sum.unyieldedVolume + depth * part.unyieldedVolume};
    }
    return sum;
  }

  FlowExtremes extremes() override {
    FlowExtremes all = levels_[0].extremes();
    for (int level = 1; level < levels_.count(); ++level) {
      const FlowExtremes part = levels_[level].extremes();
      all = {std::max(all.maxSpeed, part.maxSpeed), std::min(all.minPressure, part.minPressure),
             std::max(all.maxPressure, part.maxPressure)};
    }
    return all;
  }

  std::vector<BodyLoad> loads(LoadsOf what) override {
    std::vector<BodyLoad> sums;
    for (int level = 0; level < levels_.count(); ++level) {
      const std::vector<BodyLoad> parts = levels_[level].loads(what);
      sums.resize(parts.size());
      for (std::size_t body = 0; body < sums.size(); ++body) add(sums[body], depthFactor(problem_, level), parts[body]);
    }
    if (bodiesAcrossLevels_.empty() || what == LoadsOf::parts) return sums;
    const std::vector<SeamTerms> seams = allSeams(true);
    for (const int body : bodiesAcrossLevels_) {
      const double excessDensity = seams[body].carried / seams[body].weights;
      add(sums[body], -excessDensity, seams[body].unitLoad);
      add(sums[body], excessDensity, seams[body].wholeUnitLoad);
    }
    return sums;
  }

  std::vector<OpeningState> openings() override {
    const int finest = levels_.count() - 1;
    std::vector<OpeningState> states = levels_[finest].openings();
    for (OpeningState& state : states) state.flow *= depthFactor(problem_, finest);
    return states;
  }

  FaceFlows faceFlows() override {
    FaceFlows sum;
    for (int level = 0; level < levels_.count(); ++level) {
      const FaceFlows part = levels_[level].faceFlows();
      const double depth = depthFactor(problem_, level);
      sum = {sum.outflow + depth * part.outflow, sum.pressureArea + depth * part.pressureArea,
             sum.fluidVolume + depth * part.fluidVolume};
    }
    return sum;
  }

  std::vector<SurfaceSample> surface() override {
    std::vector<SurfaceSample> samples;
    for (int level = 0; level < levels_.count(); ++level)
      std::ranges::copy(levels_[level].surface(), std::back_inserter(samples));
    return samples;
  }

  VelocityChange velocityChange() override {
    std::array<double, 2> sums{};
    bool isFirst = false;
    for (int level = 0; level < levels_.count(); ++level) {
      const VelocityChange part = levels_[level].velocityChange();
      isFirst |= !part;
      for (int k = 0; k < 2 && part; ++k) sums[k] += (*part)[k] * cellVolume(problem_, level);
    }
    return isFirst ? std::nullopt : VelocityChange(sums);
  }

  CellData cellData(Quantity quantity) const override {
    std::vector<CellData> parts;
    parts.reserve(levels_.count());
    for (int level = 0; level < levels_.count(); ++level) parts.push_back(levels_[level].cellData(quantity));
    return joinedLevels(forest(), std::move(parts));
  }

  void registerState(StateRegistry& registry) override {
    if (registry.forest() != forest()) throw UsageError("the registry is not on the forest that the flow now has");
    std::vector<StateRegistry> parts;
    parts.reserve(levels_.count());
    for (int level = 0; level < levels_.count(); ++level)
      levels_[level].registerState(parts.emplace_back(forest().level(level)));
    registerLevels(registry, parts);
    registry.addNumber("sealed_density", meanDensity_);
    registry.addNumber("mass_period", massPeriod_);
  }

  std::size_t bytes() const override { return levels_.bytes(); }

 private:
  /// The share of the mass that may go astray in a period. It sets the period, as each ends with two passes over the
  /// cells.
  static constexpr double tolerableDrift = 5e-8;

  const Forest& forest() const { return levels_.forest(); }

  std::vector<SeamTerms> allSeams(bool withLoads) {
    std::vector<SeamTerms> sums(problem_.bodies.size());
    for (int level = 0; level < levels_.count(); ++level) {
      const std::vector<SeamTerms> parts = levels_[level].seams(withLoads);
      for (std::size_t body = 0; body < sums.size(); ++body) {
        sums[body].carried += parts[body].carried;
        sums[body].weights += parts[body].weights;
        add(sums[body].unitLoad, depthFactor(problem_, level), parts[body].unitLoad);
        add(sums[body].wholeUnitLoad, 1, parts[body].wholeUnitLoad);
      }
    }
    return sums;
  }

  /// For each new forest.
  void survey() {
    fluidVolume_ = 0;
    for (int level = 0; level < levels_.count(); ++level) {
      fluidVolume_ += static_cast<double>(levels_[level].fluidCells()) * cellVolume(problem_, level);
    }
    if (isSealed_ && stepCount() == 0) meanDensity_ = totals().mass / fluidVolume_;
    bodiesAcrossLevels_.clear();
    const std::vector<SeamTerms> seams = allSeams(false);
    for (int body = 0; body < std::ssize(seams); ++body) {
      if (seams[body].weights > 0) bodiesAcrossLevels_.push_back(body);
    }
  }

  /// Interpolation between levels keeps the mass only to its order of accuracy. With no open face the error would add
  /// up, so all cells get it back in equal shares, which sets nothing in motion.
  double restoreMass() {
    const double missing = meanDensity_ * fluidVolume_ / totals().mass - 1;
    if (std::isfinite(missing)) levels_.addDensity(missing);
    return std::abs(missing);
  }

  std::vector<Demand> demands() const {
    std::vector<Demand> all;
    for (const Criterion& criterion : problem_.refinement.criteria) {
      for (int level = 0; level < levels_.count(); ++level) {
        if (criterion.kind == Criterion::Kind::function) {
          askFunction(criterion, level, all);
        } else {
          askCells(criterion, level, all);
        }
      }
    }
    return all;
  }

  /// Leaves that are left out as solid too, since finer cells may find fluid in them.
  void askFunction(const Criterion& criterion, int level, std::vector<Demand>& all) const {
    const double time = static_cast<double>(stepCount()) * problem_.timeStep;
    for (const BlockId& block : forest().trees().blocksOf(level)) {
      if (!forest().isLeaf(block) || forest().rankAt(block) != forest().communicator().rank()) continue;
      const double value = criterion.function(boundsOf(problem_.grid, level, forest().interval(block)), time);
      all.push_back({block, value / criterion.threshold, criterion.level});
    }
  }

  void askCells(const Criterion& criterion, int level, std::vector<Demand>& all) const {
    const Units units = Units::of(problem_, level);
    const double unit =
        criterion.kind == Criterion::Kind::pressureGradient ? units.pressure() / units.length : 1 / units.time;
    int local = forest().firstLocalOf(level);
    const std::vector<double> scores = criterion.kind == Criterion::Kind::scalarGradient
                                           ? scalars_->scores(criterion.scalar, level, criterion.threshold)
                                           : levels_[level].cells()->scores(criterion.kind, criterion.threshold / unit);
    for (const double score : scores) {
      all.push_back({forest().localId(local++), score, criterion.level});
    }
  }

  const FlowProblem& problem_;
  LevelStack<T>& levels_;
  std::shared_ptr<Scalars> scalars_;
  bool isSealed_;
  double fluidVolume_ = 0;  ///< In cells of level 0. It changes with the staircases of the bodies.
  double meanDensity_ = 0;  ///< The mass over that, at the start, if it is sealed.
  std::vector<int> bodiesAcrossLevels_;
  std::int64_t massPeriod_ = 1;
  std::optional<FlowPlanner> planner_;
};

}  // namespace

template <class T>
std::unique_ptr<Engine> makeRefinedEngine(LevelStack<T>& levels, std::shared_ptr<Scalars> scalars) {
  return std::make_unique<RefinedEngine<T>>(levels, std::move(scalars));
}

template std::unique_ptr<Engine> makeRefinedEngine(LevelStack<float>&, std::shared_ptr<Scalars>);
template std::unique_ptr<Engine> makeRefinedEngine(LevelStack<double>&, std::shared_ptr<Scalars>);

}  // namespace coppice::lbm::detail
