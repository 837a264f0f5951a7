#include "coppice/lbm/flow.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/launch_graphs.hpp"
#include "coppice/field/detail/residents.hpp"
#include "coppice/lbm/couplings/averages.hpp"
#include "coppice/lbm/couplings/flow_fields_coupling.hpp"
#include "coppice/lbm/couplings/scalars.hpp"
#include "coppice/lbm/couplings/scalars/scalar_setup.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/levels/level_stack.hpp"
#include "coppice/lbm/levels/refined_engine.hpp"
#include "coppice/lbm/planning/corner.hpp"
#include "coppice/lbm/planning/validation.hpp"

namespace coppice::lbm {
namespace {

using coppice::detail::Resident;
using coppice::detail::Residents;

/// It refers to the flow's parts, which stay where they are when the flow is moved.
std::shared_ptr<Resident> residentOf(detail::Engine& engine, detail::OpenBoundaries& boundaries,
                                     const detail::CoupledLevels& levels, FlowFields& fields) {
  const auto registerState = [&](StateRegistry& registry) {
    engine.registerState(registry);
    boundaries.registerState(registry, engine);
    for (const auto& coupling : levels.couplings()) coupling->registerState(registry);
  };
  const auto settle = [&fields] {
    fields.closeInputs();
    fields.update();
  };
  return std::make_shared<Resident>(Resident{.forest = [&levels]() -> const Forest& { return levels.forest(); },
                                             .registerState = registerState,
                                             .stepCount = [&engine] { return engine.stepCount(); },
                                             .settle = settle});
}

}  // namespace

Flow::Flow(const FlowProblem& given, const Forest& forest, Device device)
    : graphs_(std::make_unique<coppice::detail::LaunchGraphs>(device)) {
  detail::validate(given);
  detail::validateScalars(given);
  const bool isStandIn =
      Residents::isStandIn(forest) && componentMin(given.grid.cells, forest.cells()) == forest.cells();
  detail::ReducedProblem reduced(isStandIn ? detail::cornerOf(given, forest.cells()) : given);
  FlowProblem& problem = reduced.problem;
  problem.openBoundaries = openBoundaries_ = std::make_shared<detail::OpenBoundaries>(reduced);
  if (forest.cells() != problem.grid.cells ||
      problem.periodic != std::array{forest.isPeriodic(0), forest.isPeriodic(1), forest.isPeriodic(2)}) {
    throw UsageError("the forest's cells or periodic axes are not the flow problem's: take it from planFlow");
  }
  const auto start = [&]<class T>(T /*precision*/) {
    auto stack = std::make_unique<detail::LevelStack<T>>(problem, forest, device);
    if (!problem.allScalars().empty()) scalars_ = detail::makeScalars<T>();
    if (stack->isRefined()) refined_ = detail::makeRefinedEngine(*stack, scalars_);
    engine_ = refined_ ? refined_.get() : &(*stack)[0];
    levels_ = std::move(stack);
    if (scalars_) couple(scalars_);
    couple(averages_ = detail::makeAverages<T>(scalars_));
  };
  if (problem.precision == Precision::fp64) {
    start(double{});
  } else {
    start(float{});
  }
  couple(fields_ = std::make_shared<detail::FieldCoupling>(openBoundaries_, reduced.datum, scalars_));
  resident_ = residentOf(*engine_, *openBoundaries_, *levels_, *fields_);
  resident_->bytesPerCell = bytesPerCell(given);
  Residents::join(resident_);
}

Flow::~Flow() = default;
Flow::Flow(Flow&&) noexcept = default;
Flow& Flow::operator=(Flow&&) noexcept = default;

void Flow::couple(std::shared_ptr<Coupling> coupling) { levels_->couple(std::move(coupling)); }

FlowFields& Flow::fields() { return *fields_; }

const Forest& Flow::forest() const { return levels_->forest(); }

void Flow::step() {
  openBoundaries_->prepareStep(*engine_);
  graphs_->run(static_cast<int>(stepCount() % 2), [this] { refined_ ? refined_->step() : levels_->advance(0); });
  fields_->sample();
}

std::int64_t Flow::stepCount() const { return engine_->stepCount(); }

Regridding Flow::adapt() { return engine_->adapt(); }

void Flow::regrid(const Forest& forest) { engine_->regrid(forest); }

std::vector<int> Flow::bodiesAcrossLevels() const { return engine_->bodiesAcrossLevels(); }

std::optional<Divergence> Flow::divergence() {
  std::optional<Divergence> first = engine_->divergence();
  for (const auto& coupling : levels_->couplings()) {
    const std::optional<Divergence> found = coupling->divergence();
    if (found && (!first || found->step <= first->step)) first = found;
  }
  return first;
}

FlowTotals Flow::totals() { return engine_->totals(); }

FlowExtremes Flow::extremes() { return engine_->extremes(); }

std::vector<BodyLoad> Flow::loads(LoadsOf what) {
  return what == LoadsOf::parts ? engine_->loads(what) : openBoundaries_->withDatum(engine_->loads(what));
}

std::vector<OpeningState> Flow::openings() { return openBoundaries_->withDatum(engine_->openings()); }

std::vector<SurfaceSample> Flow::surface() { return engine_->surface(); }

HeatFlows Flow::scalarFlows(const std::string& name) {
  const int index = scalarIndex(name);
  return scalars_->flows(index);
}

void Flow::addToAverages() { averages_->addSample(openBoundaries_->datum().level); }

void Flow::addToSurfaceMeans() { averages_->addSurfaceSample(); }

void Flow::clearAverages() { averages_->clear(); }

double Flow::velocityChange() {
  const detail::VelocityChange sums = engine_->velocityChange();
  if (!sums) return std::numeric_limits<double>::infinity();
  return (*sums)[0] == 0 ? 0 : std::sqrt((*sums)[0] / (*sums)[1]);
}

CellData Flow::cellData(Quantity quantity) const {
  if (quantity == Quantity::temperature) return scalar("temperature");
  if (quantity == Quantity::rmsVelocity || quantity == Quantity::rmsPressure || quantity == Quantity::reynoldsStress)
    return averages_->ofFluctuations(quantity);
  const bool isAverage = quantity == Quantity::averageVelocity || quantity == Quantity::averagePressure;
  const bool isPressure = quantity == Quantity::pressure || quantity == Quantity::averagePressure;
  CellData data =
      isAverage ? averages_->ofFlow(quantity, engine_->cellData(isPressure ? Quantity::pressure : Quantity::velocity))
                : engine_->cellData(quantity);
  if (!isPressure || !openBoundaries_->hasDatum()) return data;
  const auto datum = [boundaries = openBoundaries_.get(), averages = averages_.get(), isAverage] {
    detail::Datum present = boundaries->datum();
    if (isAverage) present.level = averages->meanLevel().value_or(present.level);
    return present;
  };
  return detail::withDatum(std::move(data), engine_->cellData(Quantity::solid), levels_->forest(),
                           levels_->flow().levels.front().problem.grid, datum);
}

CellData Flow::scalar(const std::string& name) const {
  const int index = scalarIndex(name);
  return scalars_->values(index);
}

CellData Flow::averageScalar(const std::string& name) const { return averages_->ofScalar(scalarIndex(name)); }

int Flow::scalarIndex(const std::string& name) const {
  return detail::indexOfScalar(levels_->flow().levels.front().problem, name);
}

void Flow::registerState(StateRegistry& registry) const { resident_->registerState(registry); }

std::size_t Flow::bytes() const {
  std::size_t sum = engine_->bytes();
  for (const auto& coupling : levels_->couplings()) sum += coupling->bytes();
  return sum;
}

}  // namespace coppice::lbm
