#include "coppice/lbm/flow.hpp"

#include <cmath>
#include <limits>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/launch_graphs.hpp"
#include "coppice/lbm/couplings/averages.hpp"
#include "coppice/lbm/couplings/heat_transport.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/levels/level_stack.hpp"
#include "coppice/lbm/levels/refined_engine.hpp"
#include "coppice/lbm/planning/validation.hpp"

namespace coppice::lbm {
namespace {

detail::HeatTransport& required(const std::unique_ptr<detail::HeatTransport>& heat) {
  if (!heat) throw UsageError("the flow problem has no heat, and so no temperature");
  return *heat;
}

}  // namespace

Flow::Flow(const FlowProblem& given, const Forest& forest, Device device)
    : forest_(forest), grid_(given.grid), graphs_(std::make_unique<coppice::detail::LaunchGraphs>(device)) {
  detail::validate(given);
  detail::ReducedProblem reduced(given);
  FlowProblem& problem = reduced.problem;
  problem.openBoundaries = openBoundaries_ = std::make_shared<detail::OpenBoundaries>(reduced);
  if (forest.cells() != problem.grid.cells ||
      problem.periodic != std::array{forest.isPeriodic(0), forest.isPeriodic(1), forest.isPeriodic(2)}) {
    throw UsageError("the forest's cells or periodic axes are not the flow problem's: take it from planFlow");
  }
  const bool isRefined = forest.levels() > 1 || !problem.refinement.criteria.empty();
  if (isRefined && problem.heat) throw UsageError("a flow with heat cannot be refined");
  const auto start = [&]<class T>(T /*precision*/) {
    std::unique_ptr<detail::TypedEngine<T>> engine;
    if (isRefined) {
      engine = detail::makeRefinedEngine<T>(problem, forest, device);
    } else {
      auto uniform = detail::makeLevelEngine<T>(problem, forest, device);
      if (problem.heat) heat_ = detail::makeHeatTransport(*uniform, problem, forest, device);
      engine = std::move(uniform);
    }
    averages_ = detail::makeAverages(*engine, problem, forest, device);
    engine_ = std::move(engine);
  };
  if (problem.precision == Precision::fp64) {
    start(double{});
  } else {
    start(float{});
  }
}

Flow::~Flow() = default;
Flow::Flow(Flow&&) noexcept = default;
Flow& Flow::operator=(Flow&&) noexcept = default;

void Flow::step() {
  openBoundaries_->prepareStep(*engine_);
  graphs_->run(static_cast<int>(stepCount() % 2), [this] { heat_ ? heat_->step() : engine_->step(); });
}

std::int64_t Flow::stepCount() const { return engine_->stepCount(); }

Regridding Flow::adapt() {
  Regridding done = engine_->adapt([this] { averages_->prepareMove(); });
  if (done.plan) averages_->moveTo(forest_ = done.plan->forest);
  return done;
}

std::vector<int> Flow::bodiesAcrossLevels() const { return engine_->bodiesAcrossLevels(); }

std::optional<Divergence> Flow::divergence() {
  const std::optional<Divergence> ofFlow = engine_->divergence();
  const std::optional<Divergence> ofHeat = heat_ ? heat_->divergence() : std::nullopt;
  return ofHeat && (!ofFlow || ofHeat->step <= ofFlow->step) ? ofHeat : ofFlow;
}

FlowTotals Flow::totals() { return engine_->totals(); }

FlowExtremes Flow::extremes() { return engine_->extremes(); }

std::vector<BodyLoad> Flow::loads() { return openBoundaries_->withDatum(engine_->loads()); }

std::vector<OpeningState> Flow::openings() { return openBoundaries_->withDatum(engine_->openings()); }

std::vector<SurfaceSample> Flow::surface() {
  std::vector<SurfaceSample> samples = engine_->surface();
  const detail::Datum datum = openBoundaries_->datum();
  for (SurfaceSample& sample : samples) sample.pressure += datum.at(sample.position);
  return samples;
}

HeatFlows Flow::heatFlows() { return required(heat_).heatFlows(); }

void Flow::addToAverages() { averages_->addSample(openBoundaries_->datum().level); }

void Flow::clearAverages() { averages_->clear(); }

double Flow::velocityChange() {
  const detail::VelocityChange sums = engine_->velocityChange();
  if (!sums) return std::numeric_limits<double>::infinity();
  return (*sums)[0] == 0 ? 0 : std::sqrt((*sums)[0] / (*sums)[1]);
}

CellData Flow::cellData(Quantity quantity) const {
  if (quantity == Quantity::temperature) return required(heat_).temperature();
  const bool isAverage = quantity == Quantity::averageVelocity || quantity == Quantity::averagePressure;
  CellData data = isAverage ? averages_->cellData(quantity) : engine_->cellData(quantity);
  const bool isPressure = quantity == Quantity::pressure || quantity == Quantity::averagePressure;
  if (!isPressure || !openBoundaries_->hasDatum()) return data;
  const auto datum = [boundaries = openBoundaries_.get(), averages = averages_.get(), isAverage] {
    detail::Datum present = boundaries->datum();
    if (isAverage) present.level = averages->meanLevel().value_or(present.level);
    return present;
  };
  return detail::withDatum(std::move(data), engine_->cellData(Quantity::solid), forest_, grid_, datum);
}

void Flow::registerState(StateRegistry& registry) const {
  engine_->registerState(registry);
  openBoundaries_->registerState(registry, *engine_);
  if (heat_) heat_->registerState(registry);
  averages_->registerState(registry);
}

std::size_t Flow::bytes() const { return engine_->bytes() + (heat_ ? heat_->bytes() : 0) + averages_->bytes(); }

}  // namespace coppice::lbm
