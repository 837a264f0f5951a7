#include "coppice/app/run/field_run.hpp"

#include <optional>
#include <utility>

#include "coppice/app/platform/restart.hpp"
#include "coppice/app/run/divergence.hpp"
#include "coppice/app/run/field_adapter.hpp"
#include "coppice/app/run/field_watch.hpp"
#include "coppice/app/run/resident_states.hpp"
#include "coppice/app/run/run_description.hpp"
#include "coppice/app/run/run_driver.hpp"

namespace coppice::detail {
namespace {

/// An app's fields, and its step.
class FieldMethod final : public NumericalMethod, public RunHooks {
 public:
  FieldMethod(const Invocation& invocation, FieldSet& fields, Clock& clock, std::function<void()> step)
      : fields_(fields),
        list_(fields.list()),
        clock_(clock),
        step_(std::move(step)),
        watch_(list_, fields.domain(), clock, invocation.resources.device),
        residents_(invocation, fields.residents()) {
    fields.reserveAtLeast(residents_.bytesPerCell());
    if (fields.refinement().refines()) adapter_.emplace(invocation, fields);
  }

  const Forest& forest() const override { return fields_.forest(); }
  void step() override {
    step_();
    residents_.settle();
    setClock(clock_.step + 1);
  }
  std::int64_t adaptsEvery() const override {
    return fields_.refinement().adapts() ? fields_.refinement().everySteps : 0;
  }
  void adapt() override { adapter_.value().adapt(clock_.step, clock_.time()); }

  void registerState(StateRegistry& state) override {
    list_.registerState(state);
    residents_.registerState(state);
  }
  void prepareReading() override {
    watch_.check();
    restrictLevels();
  }
  Names fieldNames() const override { return list_.names(); }
  CellData field(const std::string& name) override { return list_.named(name).data; }
  Names historyColumns() const override { return FieldWatch::columns(list_); }
  std::vector<double> historyRow() override { return watch_.check(); }

  void poll(RunDriver& /*run*/) override { watch_.check(); }
  bool hasDivergedEverywhere() const override { return watch_.divergedCell().has_value(); }
  Value results(RunDriver& run, bool diverged) override {
    restrictLevels();
    Value entries = RunHooks::results(run, diverged);
    if (adapter_) entries.set("levels", summarizeLevels(fields_.domain(), fields_.levelUses()));
    if (const std::optional<Cell>& cell = watch_.divergedCell()) {
      entries.set("divergence", divergenceSummary(fields_.domain(), clock_.step, *cell));
    }
    return entries;
  }

  /// Before the first step of a run that is no restart.
  void settle() {
    if (adapter_) adapter_->settle();
    residents_.settle();
  }

  void setClock(std::int64_t step) {
    clock_.step = step;
    list_.setTime(clock_.time());
  }

 private:
  void restrictLevels() {
    if (std::exchange(restrictedStep_, clock_.step) != clock_.step) list_.restrictLevels();
  }

  FieldSet& fields_;
  FieldList& list_;
  Clock& clock_;
  std::function<void()> step_;
  FieldWatch watch_;
  ResidentStates residents_;
  std::optional<FieldAdapter> adapter_;
  std::int64_t restrictedStep_ = -1;
};

/// Keeps the app's clock for a method of its own.
class ClockHooks final : public RunHooks {
 public:
  explicit ClockHooks(Clock& clock) : clock_(clock) {}

  void start(RunDriver& run) override { run.loop().countIn(clock_.step); }

 private:
  Clock& clock_;
};

RunPlan readRunPlan(const Invocation& invocation, const FieldSet& fields, const AppReadings& readings,
                    const Clock& clock, NumericalMethod& method) {
  const Words names = method.fieldNames();
  ViewOffer offer{.byDefault = names};
  for (const std::string& name : names) offer.fields.push_back({name, method.field(name).components});
  const bool refines = fields.refinement().refines();
  readings.requireNewNames(method.historyColumns(), refines ? Words{"levels"} : Words{});

  const Setting& scenario = invocation.scenario;
  const Setting run = scenario["run"];
  const Setting output = scenario["output"];
  const Setting probes = scenario["probe"];
  run.knowKeys({"time", "steps"});
  checkOutputKeys(output);
  RunPlan plan{.domain = fields.domain(), .timeStep = clock.givenTimeStep, .readings = readings};
  plan.refines = refines || method.forest().levels() > 1 || method.adaptsEvery() > 0;
  plan.checkpoints = readCheckpointSettings(scenario);
  plan.probes = readProbes(probes, fields.domain(), clock.timeStep());
  plan.views = readViews(scenario, fields.domain(), offer, clock.timeStep());
  // Before the run's length, so that a slip in a key is not reported as something missing.
  scenario.refuseUnknownKeys();
  if (!clock.givenTimeStep && run.oneOf({"time", "steps"}).key() == "time") {
    run["time"].refuse(R"(needs a time step, and this app has none; give "run.steps")");
  }
  plan.steps = readStepCount(run, clock.timeStep());
  plan.output = readOutput(output, {.offered = names, .byDefault = names}, plan.steps, clock.timeStep());
  if (invocation.restart) invocation.restart->requireContinuedBy(scenario, plan.checkpoints, plan.steps);
  ResultFolder::check(invocation);
  return plan;
}

void describePlan(const Invocation& invocation, FieldSet& fields, const RunPlan& plan) {
  describeRun(invocation, fields.domain(), fields.layout(),
              {.bytes = fields.bytes(), .steps = plan.steps, .timeStep = plan.timeAt(1)});
  if (!fields.refinement().refines()) return;
  describeLevels(invocation, fields.domain(), fields.refinement(), fields.levelUses());
}

void restoreMethod(const Restart& restart, const AppReadings& readings, NumericalMethod& method) {
  method.restoreForest(restart.splitRule());
  StateRegistry state(method.forest());
  method.registerState(state);
  readings.registerState(state);
  restart.restore(state);
}

}  // namespace

bool runFields(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, Clock& clock,
               const std::function<void()>& step) {
  if (fields.list().fields().empty()) throw UsageError("App::run has nothing to show: call App::addField first");
  FieldMethod method(invocation, fields, clock, step);
  RunPlan plan = readRunPlan(invocation, fields, readings, clock, method);
  if (!invocation.restart && !invocation.options.check) method.settle();
  describePlan(invocation, fields, plan);
  if (invocation.options.check) return false;
  if (invocation.restart) {
    restoreMethod(*invocation.restart, readings, method);
    method.setClock(invocation.restart->position().step);
  }
  return RunDriver(invocation, std::move(plan), method, method).run();
}

bool runMethod(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, Clock& clock,
               NumericalMethod& method) {
  if (!fields.list().fields().empty())
    throw UsageError("a NumericalMethod has its own fields, and none from App::addField");
  if (method.fieldNames().empty())
    throw UsageError("App::run has nothing to show: NumericalMethod::fieldNames is empty");
  RunPlan plan = readRunPlan(invocation, fields, readings, clock, method);
  describePlan(invocation, fields, plan);
  if (invocation.options.check) return false;
  if (invocation.restart) restoreMethod(*invocation.restart, readings, method);
  ClockHooks hooks(clock);
  return RunDriver(invocation, std::move(plan), method, hooks).run();
}

}  // namespace coppice::detail
