#include "coppice/flow/run/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "coppice/app/results/grid_record.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/app/run/time_loop.hpp"
#include "coppice/core/error.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/monitors/divergence_watch.hpp"
#include "coppice/flow/results/field_output.hpp"
#include "coppice/flow/results/history.hpp"
#include "coppice/flow/results/summary.hpp"
#include "coppice/flow/results/surface_output.hpp"
#include "coppice/flow/run/flow_state.hpp"
#include "coppice/forest/detail/balance.hpp"

namespace coppice::flow {
namespace {

using detail::Phase;
using detail::Schedule;
using Ending = detail::TimeLoop::Ending;
using lbm::Quantity;

class Simulation {
 public:
  Simulation(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan)
      : invocation_(invocation),
        case_(flowCase),
        state_(invocation, flowCase, plan),
        plan_(state_.plan),
        flow_(state_.flow),
        watch_(flow_, flowCase),
        folder_(invocation, ownResults()),
        history_(folder_, flowCase),
        views_(invocation, folder_, flowCase.output, flowCase.views,
               fieldSource(flowCase, plan_.forest, flow_, [this] { watch_.checkPresent(); })),
        loop_(invocation, flowCase.steps, static_cast<double>(plan.updatedCells)) {
    scheduleChecks();
    scheduleStatistics();
    scheduleOutput();
    for (const detail::ProbeSettings& settings : case_.probes) scheduleProbe(settings);
    loop_.saveWith(case_.checkpoints, [this](const detail::RunPosition& position) {
      watch_.checkPresent();
      views_.finish();
      folder_.writeCheckpoint(case_.checkpoints, position, views_.withFrames(checkpointState()));
    });
  }

  std::optional<Retry> run() {
    try {
      loop_.run([this] { step(); });
    } catch (const Retry& retry) {
      views_.finish();
      return retry;
    } catch (const DivergenceError& error) {
      const FinalState state = finish(flow_.totals());
      if (case_.hasSturdierMethod) {
        return Retry{.timeStep = case_.problem.timeStep, .cause = "the flow diverged", .needsSturdierMethod = true};
      }
      if (auto retry = state_.stepWatch.afterDivergence(); retry && case_.units.mayShortenStep) return retry;
      writeSummary("diverged", state, &error);
      throw;
    }
    conclude();
    return std::nullopt;
  }

 private:
  void conclude() {
    loop_.times().during(Phase::output, [this] {
      views_.redrawLast(loop_);
      writeSpeedPreview(folder_.file("preview.png"), case_, plan_.forest, flow_);
    });
    const FinalState state = finish(watch_.checkPresent());
    const bool ended = loop_.ending() != Ending::interrupted;
    folder_.announceEnd(loop_);
    if (ended) report(state);  // Before the summary, which holds its warnings.
    writeSummary(loop_.status(), state);
    if (ended && case_.writesSurface) writeSurface();
    folder_.announceFiles();
    views_.announce(invocation_.log);
  }

  void step() {
    // After the observers and the checkpoint of a state, so that a restart repeats it.
    if (state_.regridsNext()) {
      watch_.checkPast();
      loop_.times().during(Phase::regrid, [this] { state_.adapt(); });
    }
    state_.step();
    loop_.setCells(static_cast<double>(plan_.updatedCells));
  }

  /// With what a reader needs to turn the state into SI units.
  StateRegistry checkpointState() {
    const lbm::FlowProblem& problem = case_.problem;
    StateRegistry state = detail::withGridRecord(state_.registry(), problem.grid, problem.timeStep);
    state.add("run.fluid", [&problem] {
      return std::vector{problem.density, problem.acceleration.x, problem.acceleration.y, problem.acceleration.z};
    });
    state.add("run.wind", [along = case_.wind.direction] { return std::vector{along.x, along.y, along.z}; });
    return state;
  }

  void scheduleChecks() {
    loop_.observe(Schedule::every(detail::TimeLoop::pollSteps), [this](std::int64_t) {
      watch_.checkPast();
      views_.poll();
    });
    for (const Schedule& schedule : StepWatch::schedules()) {
      loop_.observe(schedule, [this, schedule](std::int64_t step) {
        if (schedule.isDue(step) && StepWatch::looksAt(step)) checkTimeStep();
      });
    }
    if (case_.steady) {
      loop_.stopWhen(Schedule::every(static_cast<double>(case_.steady->windowSteps)),
                     [this](std::int64_t step) { return state_.steady.isSteady(step); });
    }
    if (!state_.meanVelocities) return;
    loop_.observe(MeanVelocityRecord::schedule(case_),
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

  void scheduleStatistics() {
    ForceRecord& forces = state_.forces;
    if (case_.keepsAverages) {
      // Not the last state for its own sake, which would stay in the averages of a run that is continued.
      loop_.observe(forces.schedule(), [this](std::int64_t step) {
        if (state_.forces.schedule().isDue(step)) flow_.addToAverages();
      });
    }
    if (case_.bodies.empty()) return;
    loop_.observe(forces.schedule(), [this](std::int64_t step) { state_.forces.add(step, flow_.loads()); });
    if (std::ranges::none_of(case_.bodies, [](const BodyReference& body) { return body.velocity > 0; })) return;
    detail::CsvFile& running = folder_.table("forces.csv", forces.runningColumns());
    loop_.observe(forces.runningSchedule(), [this, &running](std::int64_t step) {
      watch_.checkPast();
      running.append({state_.forces.runningRow(step)});
    });
  }

  void scheduleOutput() {
    loop_.observe(case_.output.historySchedule, [this](std::int64_t step) {
      const lbm::FlowTotals& totals = watch_.checkPresent();
      if (step == 0) state_.initialMass = totals.mass;
      history_.add(step, totals, flow_.loads(), openings());
    });
    views_.observe(loop_);
  }

  void scheduleProbe(const detail::ProbeSettings& settings) {
    std::vector<std::shared_ptr<const Shape>> walls;
    std::ranges::transform(case_.problem.bodies, std::back_inserter(walls), &lbm::Body::shape);
    detail::Probe probe(plan_.forest, case_.domain.grid, settings.points, flow_.cellData(Quantity::solid),
                        std::move(walls));
    detail::Words columns{"ux", "uy", "uz", "p"};
    std::vector quantities{Quantity::velocity, Quantity::pressure};
    if (case_.problem.heat) {
      columns.emplace_back("T");
      quantities.push_back(Quantity::temperature);
    }
    if (givesAverages(settings)) {
      columns.insert(columns.end(), {"ux_mean", "uy_mean", "uz_mean", "p_mean"});
      quantities.insert(quantities.end(), {Quantity::averageVelocity, Quantity::averagePressure});
    }
    detail::CsvFile& rows = folder_.probeTable(settings.fileName, columns);
    loop_.observe(settings.schedule, [this, &rows, probe = std::move(probe), quantities](std::int64_t step) mutable {
      watch_.checkPresent();
      if (!probe.isOn(plan_.forest)) probe.follow(plan_.forest, flow_.cellData(Quantity::solid));
      std::vector<CellData> fields;
      fields.reserve(quantities.size());
      for (const Quantity quantity : quantities) fields.push_back(flow_.cellData(quantity));
      rows.append(probe.sample(case_.timeAt(step), fields));
    });
  }

  std::vector<lbm::OpeningState> openings() {
    return case_.openings.empty() ? std::vector<lbm::OpeningState>{} : flow_.openings();
  }

  std::optional<bool> converged(bool hasPermeability) const {
    if (case_.steady) return loop_.ending() == Ending::steady;
    if (!state_.meanVelocities || !hasPermeability) return std::nullopt;
    return state_.meanVelocities->errorLeft(case_) < MeanVelocityRecord::tolerance;
  }

  void writeSurface() {
    const std::vector<lbm::SurfaceSample> samples = flow_.surface();
    if (invocation_.world.rank() == 0) writeSurfaceLoads(folder_.file("surface.vtp"), case_, plan_.forest, samples);
    invocation_.log.info("surface: " + folder_.file("surface.vtp").string());
  }

  FinalState finish(const lbm::FlowTotals& totals) {
    loop_.times().during(Phase::output, [this] { views_.finish(); });
    const std::optional<Seepage> seepage = flow_.divergence() ? std::nullopt : measureSeepage(case_, plan_, flow_);
    return {.step = flow_.stepCount(),
            .totals = totals,
            .loads = flow_.loads(),
            .openings = openings(),
            .heat = case_.problem.heat ? std::optional(flow_.heatFlows()) : std::nullopt,
            .seepage = seepage,
            .converged = converged(seepage && seepage->isDarcys),
            .divergence = flow_.divergence(),
            .digest = state_.digest(),
            .bytes = invocation_.world.allReduce(static_cast<std::int64_t>(flow_.bytes()), std::plus{}),
            .cellUpdates = state_.cellUpdates};
  }

  void writeSummary(const std::string& status, const FinalState& state, const DivergenceError* error = nullptr) {
    detail::Value entries = summarize(case_, plan_, state, state_.forces);
    entries.set("grid", detail::gridSummary(case_.problem.grid, case_.problem.timeStep));
    if (error != nullptr) entries.set("divergence_message", error->what());
    folder_.writeSummary(status, loop_, detail::balanceOf(plan_.forest, plan_.work).imbalance, entries);
  }

  void report(const FinalState& state) const {
    const Log& log = invocation_.log;
    if (case_.steady && loop_.ending() != Ending::steady) {
      log.warning(invocation_.scenario["run"]["steady"].about(
          "was not reached: the run stopped before convergence, and " + state_.steady.whatIsLeft()));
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
  FlowState state_;  ///< Before the folder: if it cannot be made, an earlier run's results stay.
  const lbm::FlowPlan& plan_;
  lbm::Flow& flow_;
  DivergenceWatch watch_;
  detail::ResultFolder folder_;
  History history_;
  detail::FieldViews views_;
  detail::TimeLoop loop_;
  bool hasWarnedOfStep_ = false;
};

}  // namespace

detail::Words ownResults() { return {"forces.csv", "surface.vtp"}; }

std::optional<Retry> simulate(const detail::Invocation& invocation, const FlowCase& flowCase,
                              const lbm::FlowPlan& plan) {
  return Simulation(invocation, flowCase, plan).run();
}

}  // namespace coppice::flow
