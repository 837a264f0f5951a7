#include "coppice/flow/run/own_physics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/flow/results/field_output.hpp"
#include "coppice/flow/results/history.hpp"
#include "coppice/flow/scenario/start.hpp"
#include "coppice/lbm/planning/corner.hpp"

namespace coppice::flow {
namespace {

/// Leaves a set-up, so that what follows its `run` sees only the results of a run that has ended.
struct LeftSetUp {};

/// Those that the flow's output, probes and faces have.
detail::Words namesOfFlow(const ScheduledFlow& scheduled) {
  detail::Words names{"type", "heat_flux", "wall_model", "roughness", "turbulence", "time", "x",
                      "y",    "z",         "ux",         "uy",        "uz",         "p"};
  if (scheduled.problem.heat) names.emplace_back("T");
  for (const auto& field : viewOffer(scheduled, {}).fields) names.push_back(field.name);
  return names;
}

}  // namespace

double OwnNeeds::bytesPerCell(const Cell& blockCells) const {
  double bytes = 0;
  for (const Field& field : fields) bytes += detail::FieldBytes(blockCells, field.type, field.options).all;
  return flowFieldBytesPerCell + bytes / product(blockCells.as<double>());
}

OwnPhysics::OwnPhysics(const detail::Invocation& invocation, const ScheduledFlow& scheduled, lbm::Flow& flow)
    : invocation_(&invocation),
      scheduled_(&scheduled),
      flow_(&flow),
      clock_{scheduled.problem.timeStep},
      watch_(fields_, scheduled.domain, clock_, invocation.resources.device) {}

OwnNeeds OwnPhysics::rehearse(const detail::Invocation& invocation, const ScheduledFlow& scheduled,
                              const SetUp& setUp) {
  if (!setUp) return {};
  const Cell cells = componentMin(scheduled.domain.grid.cells, Cell{16, 16, 16});
  lbm::FlowProblem corner = lbm::detail::cornerOf(scheduled.problem, cells);
  corner.bodies.clear();
  corner.zones.clear();
  const Forest forest(invocation.world, {.cells = cells, .blockCells = cells, .periodic = corner.periodic});
  lbm::Flow flow(corner, forest, invocation.resources.device);
  const auto bytes = [&] { return invocation.world.allReduce(static_cast<double>(flow.bytes()), std::plus{}); };
  const double bytesBefore = bytes();

  detail::Invocation silent = invocation;
  silent.log = Log(Log::Level::error);
  OwnPhysics physics(silent, scheduled, flow);
  try {
    setUp(physics);
    if (physics.handOvers_ > 0 && physics.digest() != physics.digestAtHandOver_) {
      throw UsageError(
          "the set-up changes a field after its last callback, where the run would start: end it with FlowApp::run");
    }
    physics.needs_.lastHandOver = physics.handOvers_;
  } catch (const LeftSetUp&) {
    physics.needs_.lastHandOver = 0;
  }
  flow.fields().update();
  physics.needs_.flowFieldBytesPerCell = (bytes() - bytesBefore) / product(cells.as<double>());
  detail::Words columns = historyColumns(scheduled);
  std::ranges::copy(detail::FieldWatch::columns(physics.fields_), std::back_inserter(columns));
  physics.readings().requireNewNames(columns, {});
  return physics.needs_;
}

void OwnPhysics::perform(const SetUp& setUp, const OwnNeeds& needs, std::function<bool()> run) {
  needs_.lastHandOver = needs.lastHandOver;
  run_ = std::move(run);
  try {
    if (setUp) setUp(*this);
    if (started_) return;
    if (handOvers_ > 0) throw UsageError("the set-up has not made the calls that it made in the rehearsal");
    this->run();
  } catch (const LeftSetUp&) {
    return;
  }
}

void OwnPhysics::requireNotStarted() const {
  if (started_) throw UsageError("a FlowApp cannot be set up further once its run has started");
}

void OwnPhysics::requireScalar(const std::string& name) const {
  if (std::ranges::count(scheduled_->problem.allScalars(), name, &lbm::Scalar::name) > 0) return;
  const detail::Setting& scenario = invocation_->scenario;
  (name == "temperature" ? scenario["temperature"] : scenario["scalar"][name])
      .refuse("is missing, and this app needs it");
}

void OwnPhysics::limitTimeStep(double longest) {
  requireNotStarted();
  if (!(longest > 0)) throw UsageError(fmt::format("a time step is positive, not {}", longest));
  needs_.longestStep = std::min(needs_.longestStep, longest);
}

const detail::AppField& OwnPhysics::addField(const std::string& name, ElementType type, const FieldOptions& options) {
  requireNotStarted();
  needs_.fields.push_back({name, type, options});
  takeStartOfOwnField(*invocation_, name);
  return fields_.add(name, type, options, flow_->forest(), invocation_->resources.device, invocation_->scenario,
                     scheduled_->domain, namesOfFlow(*scheduled_));
}

void OwnPhysics::handOver(const std::function<void(Callbacks&)>& add) {
  requireNotStarted();
  add(callbacks_);
  if (!run_) digestAtHandOver_ = digest();
  if (++handOvers_ == needs_.lastHandOver) run();
}

void OwnPhysics::run() {
  requireNotStarted();
  started_ = true;
  if (!run_) throw LeftSetUp{};
  flow_->fields().closeInputs();
  flow_->fields().update();
  if (!run_()) throw LeftSetUp{};
}

/// Of all that the set-up can write.
std::string OwnPhysics::digest() {
  StateRegistry ofFlow(flow_->forest());
  flow_->registerState(ofFlow);
  StateRegistry all(flow_->forest());
  for (const CellData& data : ofFlow.cellData()) {
    if (data.name.starts_with("given_")) all.add(data);
  }
  fields_.registerState(all);
  return fmt::format("{} {} {}", all.digest(), all.cellData().size(), needs_.longestStep);
}

void OwnPhysics::step() {
  for (const auto& callback : callbacks_.beforeStep) callback();
  flow_->step();
  clock_.step = flow_->stepCount();
  fields_.setTime(clock_.time());
  if (callbacks_.afterStep.empty()) return;
  for (const auto& callback : callbacks_.afterStep) callback();
  flow_->fields().update();
}

void OwnPhysics::followFlow() {
  fields_.moveTo(flow_->forest());
  clock_.step = flow_->stepCount();
  fields_.setTime(clock_.time());
}

bool OwnPhysics::isSteady(double tolerance) {
  if (std::exchange(steadyStep_, clock_.step) == clock_.step) return wasSteady_;
  const std::vector<double> earlier = std::exchange(steadyMeasures_, check());
  wasSteady_ = earlier.size() == steadyMeasures_.size();
  for (std::size_t i = 0; wasSteady_ && i < earlier.size(); ++i) {
    const double rootMeanSquare = steadyMeasures_[i | 1U];
    wasSteady_ = std::abs(steadyMeasures_[i] - earlier[i]) <= tolerance * rootMeanSquare;
  }
  return wasSteady_;
}

void OwnPhysics::registerState(StateRegistry& state) {
  if (fields_.fields().empty()) return;
  // The prefix keeps them apart from the flow's own state, whatever their names.
  for (const detail::AppField& field : fields_.fields()) {
    CellData data = field.data;
    data.name = "own_" + data.name;
    state.add(std::move(data));
  }
  state.addNumbers("own.steady_measures", steadyMeasures_, StateRegistry::Role::record);
  state.addNumber("own.steady_step", steadyStep_, StateRegistry::Role::record);
  state.addNumber("own.was_steady", wasSteady_, StateRegistry::Role::record);
}

void OwnPhysics::restrictLevels() {
  if (std::exchange(restrictedStep_, clock_.step) != clock_.step) fields_.restrictLevels();
}

}  // namespace coppice::flow
