#include "coppice/app/run/field_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "coppice/app/results/field_views.hpp"
#include "coppice/app/results/grid_record.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/app/run/divergence.hpp"
#include "coppice/app/run/field_watch.hpp"
#include "coppice/app/run/restart.hpp"
#include "coppice/app/run/run_description.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/forest/detail/balance.hpp"
#include "coppice/halo/faces.hpp"
#include "coppice/io/preview.hpp"

namespace coppice::detail {
namespace {

Words withNamesOf(const std::vector<AppReadings::Reading>& readings, Words names) {
  for (const AppReadings::Reading& reading : readings) names.push_back(reading.name);
  return names;
}

Words historyColumns(const FieldSet& fields, const AppReadings& readings) {
  Words names = FieldWatch::columns(fields);
  names.insert(names.begin(), {"step", "time"});
  return withNamesOf(readings.history, names);
}

void requireDistinct(const Words& names, const char* file) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) throw UsageError(fmt::format("{} would hold {} twice", file, inQuotes(name)));
  }
}

StateRegistry stateOf(const Forest& forest, const FieldSet& fields, const AppReadings& readings) {
  StateRegistry state(forest);
  for (const AppField& field : fields.fields()) state.add(field.data);
  for (const auto& entry : readings.state) {
    const std::span<double> numbers = entry.second;
    state.add(
        "app_" + entry.first, [numbers] { return std::vector(numbers.begin(), numbers.end()); },
        [numbers, name = entry.first](std::span<const double> stored) {
          if (stored.size() != numbers.size())
            throw InputError("does not match this run in the size of " + inQuotes(name));
          std::ranges::copy(stored, numbers.begin());
        });
  }
  return state;
}

ViewOffer viewOffer(const FieldSet& fields) {
  ViewOffer offer{.byDefault = fields.names()};
  for (const AppField& field : fields.fields()) offer.fields.push_back({field.data.name, field.data.components});
  return offer;
}

void setClock(Clock& clock, std::int64_t step, const FieldSet& fields) {
  clock.step = step;
  for (const AppField& field : fields.fields()) {
    field.ifReal([&](auto& values) { setFaceTime(values, clock.time()); });
  }
}

class FieldRun {
 public:
  FieldRun(const Invocation& invocation, const RunPlan& plan, FieldSet& fields, const AppReadings& readings,
           Clock& clock)
      : log_(invocation.log),
        plan_(plan),
        fields_(fields),
        grid_(fields.domain().grid),
        readings_(readings),
        clock_(clock),
        watch_(fields, clock, invocation.resources.device),
        folder_(invocation),
        history_(folder_.table("history.csv", historyColumns(fields, readings))),
        views_(invocation, folder_, plan.output, plan.views, source()),
        loop_(invocation, plan.steps, static_cast<double>(leafCellCount(forest()))) {
    scheduleOutput();
    scheduleProbes();
    loop_.saveWith(plan.checkpoints, [this](const RunPosition& position) {
      prepareReading();
      views_.finish();
      const StateRegistry state = views_.withFrames(stateOf(forest(), fields_, readings_));
      folder_.writeCheckpoint(plan_.checkpoints, position, withGridRecord(state, grid_, clock_.timeStep()));
    });
  }

  bool run(const std::function<void()>& step) {
    try {
      loop_.run([&] {
        // After this state's checkpoint, so that a restart does the same.
        if (plan_.adapter && plan_.adapter->isDue(clock_.step)) {
          loop_.times().during(Phase::regrid, [this] { plan_.adapter->adapt(clock_.step, clock_.time()); });
          loop_.setCells(static_cast<double>(leafCellCount(forest())));
        }
        step();
        setClock(clock_, clock_.step + 1, fields_);
      });
    } catch (const DivergenceError& error) {
      if (watch_.divergedCell()) {
        finish("diverged", &error);
      } else {
        // The app's own, which other ranks may not have thrown, so nothing collective can follow.
        folder_.writeSummary("diverged", loop_.stepsDone(), loop_.mlups(), extent(&error));
      }
      throw;
    }
    loop_.times().during(Phase::output, [this] { writePictures(); });
    finish(loop_.status());
    folder_.announceEnd(loop_);
    folder_.announceFiles();
    views_.announce(log_);
    return loop_.ending() != TimeLoop::Ending::interrupted;
  }

 private:
  const Forest& forest() const { return fields_.forest(); }
  const CellData& dataOf(const std::string& name) const { return fields_.named(name).data; }

  void restrictLevels() {
    if (std::exchange(restrictedStep_, clock_.step) != clock_.step) fields_.restrictLevels();
  }

  void prepareReading() {
    watch_.check();
    restrictLevels();
  }

  FieldSource source() {
    return {.grid = grid_,
            .names = fields_.names(),
            .refines = fields_.refinement().refines(),
            .forest = [this]() -> const Forest& { return forest(); },
            .prepare = [this] { prepareReading(); },
            .field = [this](const std::string& name) { return dataOf(name); },
            .timeAt = [this](std::int64_t step) { return static_cast<double>(step) * clock_.timeStep(); },
            .hasTime = clock_.givenTimeStep.has_value()};
  }

  void scheduleOutput() {
    // It comes first, and so sees the first and the last state before anything is written of them.
    loop_.observe(Schedule::every(TimeLoop::pollSteps), [this](std::int64_t) {
      watch_.check();
      views_.poll();
    });
    loop_.observe(plan_.output.historySchedule, [this](std::int64_t step) {
      CsvFile::Row row = watch_.check();
      row.insert(row.begin(), {static_cast<double>(step), clock_.time()});
      for (const AppReadings::Reading& reading : readings_.history) row.push_back(reading.value());
      history_.append({row});
    });
    views_.observe(loop_);
  }

  void scheduleProbes() {
    Words columns;
    std::vector<CellData> all;
    for (const AppField& field : fields_.fields()) {
      all.push_back(field.data);
      for (int f = 0; f < field.data.components; ++f) columns.push_back(field.nameOf(f));
    }
    for (const ProbeSettings& settings : plan_.probes) {
      CsvFile& table = folder_.probeTable(settings.fileName, columns);
      const auto probe = std::make_shared<Probe>(forest(), grid_, settings.points, std::nullopt);
      loop_.observe(settings.schedule, [this, &table, probe, all](std::int64_t) {
        prepareReading();
        if (!probe->isOn(forest())) probe->follow(forest(), std::nullopt);
        table.append(probe->sample(clock_.time(), all));
      });
    }
  }

  void writePictures() {
    views_.redrawLast(loop_);
    restrictLevels();
    const Words& written = plan_.output.fields;
    const CellData& shown = written.empty() ? fields_.fields().front().data : dataOf(written.front());
    writePreview(folder_.file("preview.png"), forest(), grid_, shown,
                 {.title = shown.name + " at " + views_.source().when(clock_.step),
                  .normalAxis = fields_.domain().viewingAxis()});
  }

  Value extent(const DivergenceError* error) const {
    Value entries = Value::table(
        {{"time", clock_.time()}, {"cells", leafCellCount(forest())}, {"grid", gridSummary(grid_, clock_.timeStep())}});
    if (error != nullptr) entries.set("divergence_message", error->what());
    return entries;
  }

  void finish(const std::string& status, const DivergenceError* error = nullptr) {
    loop_.times().during(Phase::output, [this] { views_.finish(); });
    restrictLevels();
    Value results = extent(error);
    if (plan_.adapter) results.set("levels", summarizeLevels(fields_.domain(), fields_.levelUses()));
    results.set("digest", stateOf(forest(), fields_, readings_).digest());
    if (const std::optional<Cell>& cell = watch_.divergedCell()) {
      results.set("divergence", divergenceSummary(fields_.domain(), clock_.step, *cell));
    }
    for (const AppReadings::Reading& reading : readings_.summary) results.set(reading.name, reading.value());
    folder_.writeSummary(status, loop_, balanceOf(forest()).imbalance, results);
  }

  const Log& log_;
  const RunPlan& plan_;
  FieldSet& fields_;
  Grid grid_;
  const AppReadings& readings_;
  Clock& clock_;
  FieldWatch watch_;
  ResultFolder folder_;
  CsvFile& history_;
  FieldViews views_;
  TimeLoop loop_;
  std::int64_t restrictedStep_ = -1;
};

}  // namespace

RunPlan planRun(const Invocation& invocation, FieldSet& fields, const AppReadings& readings, const Clock& clock) {
  if (fields.fields().empty()) throw UsageError("App::run has nothing to show: call App::addField first");
  requireDistinct(historyColumns(fields, readings), "history.csv");
  requireDistinct(withNamesOf(readings.summary, {"status", "version", "device", "ranks", "threads", "setup_seconds",
                                                 "steps", "mlups", "time", "cells", "digest", "divergence"}),
                  "summary.json");

  const Setting& scenario = invocation.scenario;
  const Setting run = scenario["run"];
  const Setting output = scenario["output"];
  const Setting probes = scenario["probe"];
  run.knowKeys({"time", "steps"});
  checkOutputKeys(output);
  RunPlan plan{.checkpoints = readCheckpointSettings(scenario),
               .probes = readProbes(probes, fields.domain(), clock.timeStep()),
               .views = readViews(scenario, fields.domain(), viewOffer(fields), clock.timeStep())};
  if (fields.refinement().refines()) {
    requireDistinct(withNamesOf(readings.summary, {"levels"}), "summary.json");
    plan.adapter = std::make_unique<FieldAdapter>(invocation, fields);
  }
  // Before the run's length, so that a slip in a key is not reported as something missing.
  scenario.refuseUnknownKeys();
  if (!clock.givenTimeStep && run.oneOf({"time", "steps"}).key() == "time") {
    run["time"].refuse(R"(needs a time step, and this app has none; give "run.steps")");
  }
  plan.steps = readStepCount(run, clock.timeStep());
  plan.output =
      readOutput(output, {.offered = fields.names(), .byDefault = fields.names()}, plan.steps, clock.timeStep());
  if (invocation.restart) invocation.restart->requireContinuedBy(scenario, plan.checkpoints, plan.steps);
  ResultFolder::check(invocation);
  if (plan.adapter && !invocation.restart && !invocation.options.check) plan.adapter->settle();
  describeRun(invocation, fields.domain(), fields.layout(),
              {.bytes = fields.bytes(), .steps = plan.steps, .timeStep = clock.timeStep()});
  if (plan.adapter) describeLevels(invocation, fields.domain(), fields.refinement(), fields.levelUses());
  return plan;
}

bool runFields(const Invocation& invocation, const RunPlan& plan, FieldSet& fields, const AppReadings& readings,
               Clock& clock, const std::function<void()>& step) {
  if (invocation.restart) {
    invocation.restart->restore(stateOf(fields.forest(), fields, readings));
    setClock(clock, invocation.restart->position().step, fields);
  }
  return FieldRun(invocation, plan, fields, readings, clock).run(step);
}

}  // namespace coppice::detail
