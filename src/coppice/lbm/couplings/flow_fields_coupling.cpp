#include "coppice/lbm/couplings/flow_fields_coupling.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/halo/faces.hpp"
#include "coppice/lbm/couplings/flow_fields_faces.hpp"
#include "coppice/lbm/couplings/flow_fields_kernels.hpp"
#include "coppice/lbm/couplings/level_engine.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/regrid.hpp"

namespace coppice::lbm::detail {
namespace {

using coppice::detail::Pool;

/// Calls `visit` with a level's engine.
template <class Visit>
void visitEngine(const FlowLevel& level, const Visit& visit) {
  level.problem.precision == Precision::fp64 ? visit(engineOf<double>(level)) : visit(engineOf<float>(level));
}

/// With its handles, sweeps and faces, but not its values.
void moveBlank(const ForestField<float>& field, const Forest& forest) {
  Pool& pool = *field.pool();
  pool.takeOver(Pool(coppice::detail::Tiling(forest), pool.device(), sizeof(float), pool.options()));
}

/// All ranks have written it, so a sweep need not ask them.
void noteSampled(const ForestField<float>& field, double time) {
  field.pool()->setGhosts(Pool::Ghosts::staleEverywhere);
  setFaceTime(field, time);
}

template <class T>
std::size_t bytesOfAny(const std::optional<ForestField<T>>& field) {
  return field ? field->pool()->bytes() : 0;
}

}  // namespace

int indexOfScalar(const FlowProblem& problem, const std::string& name) {
  const std::vector<Scalar> all = problem.allScalars();
  const auto found = std::ranges::find(all, name, &Scalar::name);
  if (found != all.end()) return static_cast<int>(found - all.begin());
  throw UsageError(name == "temperature" ? "the flow problem has no heat, and so no temperature"
                                         : "the flow problem has no scalar \"" + name + "\"");
}

FieldCoupling::FieldCoupling(std::shared_ptr<const OpenBoundaries> boundaries, const Datum& firstDatum,
                             std::shared_ptr<Scalars> scalars)
    : boundaries_(std::move(boundaries)), firstDatum_(firstDatum), scalars_(std::move(scalars)) {}

FlowFields::Field FieldCoupling::makeReading(int components) const {
  return {flow_->forest, flow_->device, {.components = components, .ghostLayers = 1, .pitched = false}};
}

FlowFields::Field FieldCoupling::velocity() {
  if (velocity_) return *velocity_;
  const Field field = velocity_.emplace(makeReading(3));
  setRampedFaces();
  sample();
  return field;
}

FlowFields::Field FieldCoupling::pressure() {
  if (pressure_) return *pressure_;
  fluid();
  const Field field = pressure_.emplace(makeReading(1));
  setRampedFaces();
  sample();
  return field;
}

FlowFields::Field FieldCoupling::fluid() {
  if (fluid_) return *fluid_;
  const Field field = fluid_.emplace(makeReading(1));
  setFluidFaces(field, problem());
  markFluid();
  return field;
}

FlowFields::Field FieldCoupling::scalar(const std::string& name) {
  const int index = indexOfScalar(problem(), name);
  if (!scalarValues_.contains(index)) {
    setScalarFaces(scalarValues_.emplace(index, makeReading(1)).first->second, problem(),
                   problem().allScalars()[index]);
    sample();
  }
  return scalarValues_.at(index);
}

FlowFields::Field FieldCoupling::source(const std::string& scalar) {
  return input("given_source_" + scalar, 1, indexOfScalar(problem(), scalar));
}

FlowFields::Field FieldCoupling::input(const std::string& name, int components, std::optional<int> scalar) {
  if (const auto found = inputs_.find(name); found != inputs_.end()) return found->second.values;
  if (areInputsClosed_) {
    throw UsageError("a field that acts on a flow is first asked for before the run starts, so that a restart has it");
  }
  const Field values(flow_->forest, flow_->device, {.components = components, .pitched = false});
  inputs_.emplace(name, Input{values, scalar});
  return values;
}

void FieldCoupling::setRampedFaces() {
  facesRamp_ = time() < problem().rampTime;
  if (velocity_) setVelocityFaces(*velocity_, problem(), time());
  if (pressure_) setPressureFaces(*pressure_, problem(), firstDatum_, time());
}

void FieldCoupling::markFluid() {
  if (!fluid_) return;
  ForestField<double> marks(flow_->forest, flow_->device, {.pitched = false});
  for (const FlowLevel& level : flow_->levels) {
    visitEngine(level, [&](auto& engine) { engine.markFluid(marks.view().fromSlot(level.firstSlot)); });
  }
  forEachCell(marks, NarrowMarks{marks.constView(), fluid_->view()});
  flow_->device.synchronize();
  noteSampled(*fluid_, 0);
}

template <class T>
void FieldCoupling::sampleFlow(std::optional<ForestField<T>>& sample) {
  if (!sample) sample.emplace(flow_->forest, flow_->device, FieldOptions{.components = 4, .pitched = false});
  for (const FlowLevel& level : flow_->levels) engineOf<T>(level).sample(sample->view().fromSlot(level.firstSlot));
  // The units of velocity and pressure are the same on all levels.
  const Units units = Units::of(problem());
  if (velocity_) {
    forEachCell(*sample, ScaleVelocity<T>{sample->constView(), velocity_->view(), static_cast<T>(units.velocity())});
    noteSampled(*velocity_, time());
  }
  if (!pressure_) return;
  const Datum datum = boundaries_->datum();
  const Grid& grid = problem().grid;
  forEachCell(*sample, ScalePressure<T>{sample->constView(), fluid_.value().constView(), pressure_->view(),
                                        units.pressure(), datum.at(grid.bounds().min), datum.gradient * grid.spacing});
  noteSampled(*pressure_, time());
}

void FieldCoupling::sample() {
  if (velocity_ || pressure_) {
    // Constant faces then cost nothing.
    if (facesRamp_ != (time() < problem().rampTime)) setRampedFaces();
    problem().precision == Precision::fp64 ? sampleFlow(doubleSample_) : sampleFlow(singleSample_);
  }
  for (auto& [index, values] : scalarValues_) {
    scalars_->sample(index, values.view());
    noteSampled(values, time());
  }
}

void FieldCoupling::applyInputs() {
  for (Input& input : inputs_ | std::views::values) {
    // Sweeps write only the leaves, and a level also computes some cells beneath the finer ones.
    input.restriction.run(*input.values.pool(), ElementType::float32);
    input.values.pool()->setGhosts(Pool::Ghosts::fresh);
    if (input.scalar) scalars_->setSource(*input.scalar, input.values.constView());
  }
  for (const FlowLevel& level : flow_->levels) {
    const auto viewOf = [&](const char* name) -> std::optional<ForestView<const float>> {
      const auto found = inputs_.find(name);
      if (found == inputs_.end()) return std::nullopt;
      return found->second.values.constView().fromSlot(level.firstSlot);
    };
    const GivenInputs given{viewOf(accelerationName), viewOf(viscosityName), viewOf(dragName)};
    if (given.acceleration || given.viscosity || given.drag)
      visitEngine(level, [&](auto& engine) { engine.setInputs(given); });
  }
}

void FieldCoupling::update() {
  // Inputs have no ghosts, so their being stale says only that they have been written.
  const auto isWritten = [](const Input& input) { return input.values.pool()->ghostsFallShortOf(Pool::Ghosts::fresh); };
  if (std::ranges::none_of(inputs_ | std::views::values, isWritten)) return;
  applyInputs();
  sample();
}

void FieldCoupling::beforeStep(const FlowLevel& level) {
  if (level.number == 0 && hasInputs()) applyInputs();
}

void FieldCoupling::afterRegrid(const FlowLevels& flow) {
  singleSample_.reset();
  doubleSample_.reset();
  for (const std::optional<Field>& field : {velocity_, pressure_, fluid_}) {
    if (field) moveBlank(*field, flow.forest);
  }
  for (const Field& values : scalarValues_ | std::views::values) moveBlank(values, flow.forest);
  for (const Input& input : inputs_ | std::views::values) regrid(input.values, flow.forest);
  markFluid();
  applyInputs();
  sample();
}

void FieldCoupling::registerState(StateRegistry& registry) {
  // What a sweep writes in solids depends on which blocks are left out, so the digest does without them.
  for (const auto& [name, input] : inputs_) registry.add(input.values.cellData(name), StateRegistry::Role::record);
  registry.afterRestore([this] {
    applyInputs();
    sample();
  });
}

std::size_t FieldCoupling::bytes() const {
  std::size_t sum = bytesOfAny(velocity_) + bytesOfAny(pressure_) + bytesOfAny(fluid_) + bytesOfAny(singleSample_) +
                    bytesOfAny(doubleSample_);
  for (const Field& values : scalarValues_ | std::views::values) sum += values.pool()->bytes();
  for (const Input& input : inputs_ | std::views::values) sum += input.values.pool()->bytes();
  return sum;
}

}  // namespace coppice::lbm::detail
