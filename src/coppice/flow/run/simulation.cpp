#include "coppice/flow/run/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "coppice/app/run/run_driver.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/monitors/divergence_watch.hpp"
#include "coppice/flow/results/drag_growth.hpp"
#include "coppice/flow/results/field_output.hpp"
#include "coppice/flow/results/history.hpp"
#include "coppice/flow/results/summary.hpp"
#include "coppice/flow/results/surface_output.hpp"
#include "coppice/flow/results/zone_results.hpp"
#include "coppice/flow/run/flow_state.hpp"
#include "coppice/flow/run/sampling.hpp"

namespace coppice::flow {
namespace {

using detail::Schedule;
using Ending = detail::TimeLoop::Ending;

template <class Item>
std::vector<Item> concatenated(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Simulation final : public NumericalMethod, public detail::RunHooks {
 public:
  Simulation(const detail::Invocation& invocation, const FlowCase& flowCase, FlowState& state)
      : invocation_(invocation), case_(flowCase), state_(state), watch_(flow_, flowCase) {}

  const Forest& forest() const override { return plan_.forest; }
  void step() override { state_.step(); }
  std::int64_t adaptsEvery() const override {
    return case_.coarseSteps > 0 ? case_.coarseSteps : case_.refine.everySteps;
  }
  void adapt() override {
    watch_.checkPast();
    state_.adapt();
  }

  /// With what a reader needs to turn the state into SI units.
  void registerState(StateRegistry& state) override {
    state_.registerState(state);
    const lbm::FlowProblem& problem = case_.problem;
    state.add("run.fluid", [&problem] {
      return std::vector{problem.density, problem.acceleration.x, problem.acceleration.y, problem.acceleration.z};
    });
    state.add("run.wind", [along = case_.wind.direction] { return std::vector{along.x, along.y, along.z}; });
  }

  void prepareReading() override {
    watch_.checkPresent();
    own_.check();
    own_.restrictLevels();
  }
  Names fieldNames() const override { return source_.names; }
  CellData field(const std::string& name) override { return source_.field(name); }
  Names historyColumns() const override {
    return concatenated(flow::historyColumns(case_), detail::FieldWatch::columns(own_.fields()));
  }
  std::vector<double> historyRow() override {
    const lbm::FlowTotals& totals = watch_.checkPresent();
    if (flow_.stepCount() == 0) state_.initialMass = totals.mass;
    return concatenated(flow::historyRow(case_, totals, flow_.loads(), openings(), scalarFlows(case_.problem, flow_)),
                        own_.check());
  }

  void start(detail::RunDriver& run) override {
    loop_ = &run.loop();
    scheduleChecks();
    scheduleSampling(run, case_, state_, watch_);
  }
  void poll(detail::RunDriver& /*run*/) override {
    watch_.checkPast();
    own_.check();
  }
  bool hasDivergedEverywhere() const override { return watch_.hasThrown() || own_.divergedCell(); }
  double cellUpdates(const detail::RunDriver& /*run*/) const override {
    return static_cast<double>(plan_.updatedCells);
  }
  std::optional<double> work() const override { return plan_.work; }
  detail::FieldSource fieldSource(const detail::RunPlan& /*plan*/, NumericalMethod& /*method*/) override {
    return source_;
  }

  detail::ProbeSource probeSource(const detail::RunDriver& /*run*/, const detail::ProbeSettings& probe) override {
    const auto [fields, columns] = probeColumns(case_.problem, givesAverages(probe));
    detail::ProbeSource source{.fields = fields, .columns = columns};
    for (const detail::AppField& own : own_.fields().fields()) {
      source.fields.push_back(own.data.name);
      source.columns = concatenated(source.columns, detail::componentNames(own.data.name, own.data.components));
    }
    std::ranges::transform(case_.problem.bodies, std::back_inserter(source.walls.emplace()), &lbm::Body::shape);
    if (!case_.problem.hasConductors()) return source;
    source.inSolids = {"temperature", "T", [this] { return outsideConductors(case_.problem, plan_.forest); }};
    for (const lbm::Body& body : case_.problem.bodies) {
      if (!body.conductor) source.inSolids->otherSolids.push_back(body.shape);
    }
    return source;
  }

  void drawPreview(detail::RunDriver& run) override {
    writeSpeedPreview(run.folder().file("preview.png"), case_, plan_.forest, flow_);
  }

  detail::Value results(detail::RunDriver& /*run*/, bool diverged) override {
    if (diverged) retryIfPossible();
    const FinalState state = finish(diverged ? flow_.totals() : watch_.checkPresent());
    // Before the summary, which holds its warnings.
    if (!diverged && loop_->ending() != Ending::interrupted) report(state);
    detail::Value summary = summarize(case_, plan_, state, state_.forces);
    if (!diverged && invocation_.scenario["zone"].exists())
      summary.set("zones", summarizeZones(case_, plan_.forest, flow_));
    return summary;
  }

  void conclude(detail::RunDriver& run) override {
    if (loop_->ending() == Ending::interrupted || !(case_.writesSurface || case_.tunnel)) return;
    const std::vector<lbm::SurfaceSample> samples = flow_.surface();
    if (case_.tunnel) writeDragGrowth(run.folder().file("drag_growth.csv"), case_, samples, invocation_.world);
    if (!case_.writesSurface) return;
    const std::filesystem::path file = run.folder().file("surface.vtp");
    writeSurfaceLoads(file, case_, plan_.forest, samples);
    invocation_.log.info("surface: " + file.string());
  }

 private:
  detail::FieldSource makeFieldSource() {
    detail::FieldSource source = flow::fieldSource(case_, plan_.forest, flow_, [this] { prepareReading(); });
    source.names = concatenated(source.names, own_.fields().names());
    source.field = [&own = own_.fields(), ofFlow = source.field](const std::string& name) {
      return std::ranges::count(own.names(), name) > 0 ? own.named(name).data : ofFlow(name);
    };
    return source;
  }

  void retryIfPossible() const {
    // No estimate knows of an app's own forces, nor of what its schemes bear.
    if (own_.isActive() && case_.units.mayShortenStep && flow_.stepCount() > 0 &&
        (own_.divergedCell() || !case_.hasSturdierMethod)) {
      throw Retry{.timeStep = case_.problem.timeStep / 4,
                  .cause = own_.divergedCell() ? "a field of the app diverged" : "the flow diverged"};
    }
    if (case_.hasSturdierMethod) {
      throw Retry{.timeStep = case_.problem.timeStep, .cause = "the flow diverged", .needsSturdierMethod = true};
    }
    if (auto retry = state_.stepWatch.afterDivergence(); retry && case_.units.mayShortenStep) throw Retry(*retry);
  }

  void scheduleChecks() {
    for (const Schedule& schedule : StepWatch::schedules()) {
      loop_->observe(schedule, [this, schedule](std::int64_t step) {
        if (schedule.isDue(step) && StepWatch::looksAt(step)) checkTimeStep();
      });
    }
    // Within a few steps, a force that no estimate knows of may take the flow far beyond what the lattice bears.
    for (std::int64_t early = 1; early <= 16 && flow_.fields().hasInputs(); early *= 2) {
      loop_->observe(Schedule::every(static_cast<double>(detail::maxSteps), early), [this, early](std::int64_t step) {
        if (step == early) checkTimeStep();
      });
    }
    if (case_.steady) {
      loop_->stopWhen(Schedule::every(static_cast<double>(case_.steady->windowSteps)), [this](std::int64_t step) {
        const bool ofOwn = own_.isSteady(case_.steady->tolerance);
        return state_.steady.isSteady(step) && ofOwn;
      });
    }
    if (!state_.meanVelocities) return;
    loop_->observe(MeanVelocityRecord::schedule(case_),
                   [this](std::int64_t step) { state_.meanVelocities->add(step, watch_.checkPresent().meanVelocity); });
  }

  /// A step that must stay gets one warning, and only when it is clearly too long.
  void checkTimeStep() {
    if (hasWarnedOfStep_) return;
    constexpr double quietAllowance = 1.5;
    watch_.checkPast();
    const std::optional<Retry> retry = state_.stepWatch.look(case_.units.mayShortenStep ? 1 : quietAllowance);
    if (!retry) return;
    if (case_.units.mayShortenStep) throw Retry(*retry);
    hasWarnedOfStep_ = true;
    invocation_.log.warning(fmt::format("{}, so the time step is too long for an incompressible flow; {} would do",
                                        retry->cause, stepSetting(case_, retry->timeStep)));
  }

  std::vector<lbm::OpeningState> openings() {
    return case_.openings.empty() ? std::vector<lbm::OpeningState>{} : flow_.openings();
  }

  std::optional<bool> converged(bool hasPermeability) const {
    if (case_.steady) return loop_->ending() == Ending::steady;
    if (case_.tunnel && case_.tunnel->tolerance > 0) return state_.forces.hasSettled(flow_.stepCount());
    if (!state_.meanVelocities || !hasPermeability) return std::nullopt;
    return state_.meanVelocities->errorLeft(case_) < MeanVelocityRecord::tolerance;
  }

  FinalState finish(const lbm::FlowTotals& totals) {
    // With forces of an app's own, what drives the flow is not known.
    const bool isMeasurable = !flow_.divergence() && !flow_.fields().hasInputs();
    const std::optional<Seepage> seepage = isMeasurable ? measureSeepage(case_, plan_, flow_) : std::nullopt;
    return {.step = flow_.stepCount(),
            .totals = totals,
            .loads = flow_.loads(),
            .openings = openings(),
            .heat = case_.problem.heat ? std::optional(flow_.heatFlows()) : std::nullopt,
            .scalars = scalarFlows(case_.problem, flow_),
            .seepage = seepage,
            .converged = converged(seepage && seepage->isDarcys),
            .divergence = flow_.divergence(),
            .digest = state_.digest(),
            .bytes = invocation_.world.allReduce(static_cast<std::int64_t>(flow_.bytes()), std::plus{}),
            .cellUpdates = state_.cellUpdates};
  }

  void report(const FinalState& state) const {
    const Log& log = invocation_.log;
    if (case_.steady && loop_->ending() != Ending::steady) {
      log.warning(invocation_.scenario["run"]["steady"].about(
          "was not reached: the run stopped before convergence, and " + state_.steady.whatIsLeft()));
    } else if (case_.tunnel && !state.converged.value_or(true)) {
      log.warning(invocation_.scenario["tunnel"]["tolerance"].about(
          R"(was not reached before the run's end; a longer "run.time" would know the drag better)"));
    } else if (!state.converged.value_or(true)) {
      log.warning(fmt::format(
          R"(the run stopped before convergence: the mean velocity, and so the permeability, {}. For a steady flow, )"
          R"(run longer, and set "run.steady" to stop in time)",
          changeText(state_.meanVelocities.value().errorLeft(case_))));
    }
    warnOfDensityDrift(case_, state.totals.mass / state_.initialMass - 1, log);
    announceResults(case_, state, state_.forces, log);
  }

  const detail::Invocation& invocation_;
  const FlowCase& case_;
  FlowState& state_;
  const lbm::FlowPlan& plan_ = state_.plan;
  lbm::Flow& flow_ = state_.flow;
  OwnPhysics& own_ = state_.own;
  DivergenceWatch watch_;
  detail::FieldSource source_ = makeFieldSource();
  detail::TimeLoop* loop_ = nullptr;
  bool hasWarnedOfStep_ = false;
};

detail::RunPlan runPlanOf(const FlowCase& flowCase, const detail::AppReadings& readings) {
  return {.domain = flowCase.domain,
          .timeStep = flowCase.problem.timeStep,
          .refines = flowCase.refine.refines(),
          .steps = flowCase.steps,
          .output = flowCase.output,
          .views = flowCase.views,
          .probes = flowCase.probes,
          .checkpoints = flowCase.checkpoints,
          .ownResults = ownResults(),
          .readings = readings};
}

}  // namespace

detail::Words ownResults() {
  return {"forces.csv", "coefficients.csv", "drag_growth.csv", "surface.vtp", "surface_front.png", "surface_rear.png"};
}

Outcome simulate(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan,
                 const SetUp& setUp, const OwnNeeds& needs) {
  FlowState state(invocation, flowCase, plan);
  Outcome outcome;
  state.own.perform(setUp, needs, [&] {
    if (invocation.restart) state.restore();
    Simulation simulation(invocation, flowCase, state);
    detail::RunDriver driver(invocation, runPlanOf(flowCase, state.own.readings()), simulation, simulation);
    try {
      outcome.isInterrupted = !driver.run();
      if (flowCase.tunnel) outcome.total = state.forces.summary(state.forces.accounts().size() - 1);
      return !outcome.isInterrupted;
    } catch (const Retry& wanted) {
      driver.views().finish();
      outcome.retry = wanted;
      return false;
    }
  });
  return outcome;
}

}  // namespace coppice::flow
