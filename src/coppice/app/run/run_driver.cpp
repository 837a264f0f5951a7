#include "coppice/app/run/run_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "coppice/app/results/grid_record.hpp"
#include "coppice/app/run/app_field.hpp"
#include "coppice/app/run/run_description.hpp"
#include "coppice/core/text.hpp"
#include "coppice/forest/detail/balance.hpp"
#include "coppice/io/preview.hpp"

namespace coppice::detail {

void RunHooks::poll(RunDriver& run) { run.method().prepareReading(); }

double RunHooks::cellUpdates(const RunDriver& run) const {
  return run.plan().domain ? static_cast<double>(leafCellCount(run.method().forest())) : 0;
}

FieldSource RunHooks::fieldSource(const RunPlan& plan, NumericalMethod& method) {
  const auto field = [&method](const std::string& name) {
    CellData data = method.field(name);
    data.name = name;
    return data;
  };
  return {.grid = plan.domain.value_or(Domain()).grid,
          .names = method.fieldNames(),
          .refines = plan.refines,
          .forest = [&method]() -> const Forest& { return method.forest(); },
          .prepare = [&method] { method.prepareReading(); },
          .field = field,
          .timeAt = [&plan](std::int64_t step) { return plan.timeAt(step); },
          .hasTime = plan.timeStep.has_value()};
}

ProbeSource RunHooks::probeSource(const RunDriver& run, const ProbeSettings& /*probe*/) {
  ProbeSource source{.fields = run.method().fieldNames()};
  for (const std::string& name : source.fields) {
    std::ranges::copy(componentNames(name, run.method().field(name).components), std::back_inserter(source.columns));
  }
  return source;
}

void RunHooks::drawPreview(RunDriver& run) {
  const FieldSource& source = run.views().source();
  const Words& written = run.plan().output.fields;
  const CellData shown = source.field(written.empty() ? source.names.front() : written.front());
  source.prepare();
  writePreview(run.folder().file("preview.png"), source.forest(), source.grid, shown,
               {.title = shown.name + " at " + source.when(run.loop().stepsDone()),
                .normalAxis = run.plan().domain.value().viewingAxis()});
}

void RunHooks::announceEnd(RunDriver& run) {
  const TimeLoop& loop = run.loop();
  const Log& log = run.invocation().log;
  log.info(fmt::format("{} after {} in {:.3g} s, {:.1f} MLUPS", loop.status(), counted(loop.stepsMade(), "step"),
                       loop.seconds(), loop.mlups()));
  if (loop.ending() == TimeLoop::Ending::interrupted) log.info("to go on, run again with --restart");
}

Value RunHooks::results(RunDriver& run, bool /*diverged*/) {
  NumericalMethod& method = run.method();
  StateRegistry state(method.forest());
  method.registerState(state);
  run.plan().readings.registerState(state);
  Value entries = Value::table({{"cells", leafCellCount(method.forest())}, {"digest", state.digest()}});
  for (const auto& [name, value] : method.summary()) entries.set(name, value);
  return entries;
}

RunDriver::RunDriver(const Invocation& invocation, RunPlan plan, NumericalMethod& method, RunHooks& hooks)
    : invocation_(&invocation),
      plan_(std::move(plan)),
      method_(&method),
      hooks_(&hooks),
      folder_(invocation, plan_.ownResults),
      views_(invocation, folder_, plan_.output, plan_.views, hooks.fieldSource(plan_, method)),
      loop_(invocation, plan_.steps, hooks.cellUpdates(*this)) {
  // It comes first, and so sees the first and the last state before anything is written of them.
  loop_.observe(Schedule::every(TimeLoop::pollSteps), [this](std::int64_t) {
    hooks_->poll(*this);
    views_.poll();
  });
  hooks.start(*this);
  if (plan_.domain) scheduleHistory();
  for (const FieldViews::Writer& writer : views_.writers()) loop_.observe(writer.schedule, writer.write, Phase::output);
  for (const ProbeSettings& settings : plan_.probes) scheduleProbe(settings);
  loop_.saveWith(plan_.checkpoints, [this](const RunPosition& position) { saveCheckpoint(position); });
}

bool RunDriver::run() {
  try {
    loop_.run([this] { step(); });
  } catch (const DivergenceError& error) {
    if (hooks_->hasDivergedEverywhere()) {
      loop_.times().during(Phase::output, [this] { views_.finish(); });
      writeSummary("diverged", &error);
    } else {
      // Other ranks may not have thrown it, so nothing collective can follow.
      Value entries = extent(&error);
      entries.set("cells", leafCellCount(method_->forest()));
      folder_.writeSummary("diverged", loop_.stepsDone(), loop_.mlups(), entries);
    }
    throw;
  }
  const bool ended = loop_.ending() != TimeLoop::Ending::interrupted;
  const bool hasPreview = !views_.source().names.empty();
  loop_.times().during(Phase::output, [&] {
    if (ended && loop_.stepsMade() == 0) views_.redrawLast(loop_.stepsDone());
    if (hasPreview) hooks_->drawPreview(*this);
    views_.finish();
  });
  hooks_->announceEnd(*this);
  writeSummary(loop_.status());
  const Log& log = invocation_->log;
  log.info("summary: " + folder_.file("summary.json").string());
  if (hasPreview) log.info("picture: " + folder_.file("preview.png").string());
  hooks_->conclude(*this);
  views_.announce(log);
  return ended;
}

void RunDriver::step() {
  // After the observers and the checkpoint of a state, so that a restart repeats it.
  if (const std::int64_t every = method_->adaptsEvery();
      every > 0 && loop_.stepsDone() > 0 && loop_.stepsDone() % every == 0) {
    loop_.times().during(Phase::regrid, [this] { method_->adapt(); });
    loop_.setCells(hooks_->cellUpdates(*this));
  }
  method_->step();
}

void RunDriver::saveCheckpoint(const RunPosition& position) {
  method_->prepareReading();
  views_.finish();
  StateRegistry state(method_->forest());
  method_->registerState(state);
  plan_.readings.registerState(state);
  if (plan_.domain) state = withGridRecord(std::move(state), plan_.domain->grid, plan_.timeAt(1));
  folder_.writeCheckpoint(plan_.checkpoints, position, views_.withFrames(std::move(state)));
}

void RunDriver::scheduleHistory() {
  Words columns = method_->historyColumns();
  columns.insert(columns.begin(), {"step", "time"});
  for (const AppReadings::Reading& reading : plan_.readings.history) columns.push_back(reading.name);
  CsvFile& table = folder_.table("history.csv", columns);
  loop_.observe(plan_.output.historySchedule, [this, &table](std::int64_t step) {
    CsvFile::Row row = method_->historyRow();
    row.insert(row.begin(), {static_cast<double>(step), plan_.timeAt(step)});
    for (const AppReadings::Reading& reading : plan_.readings.history) row.push_back(reading.value());
    table.append({row});
  });
}

void RunDriver::scheduleProbe(const ProbeSettings& settings) {
  const ProbeSource source = hooks_->probeSource(*this, settings);
  const auto solid = [this, hasWalls = source.walls.has_value()] {
    return hasWalls ? std::optional(method_->field("solid")) : std::nullopt;
  };
  const auto probe = std::make_shared<Probe>(method_->forest(), views_.source().grid, settings.points, solid(),
                                             source.walls.value_or(Probe::Walls()));
  CsvFile& table = folder_.probeTable(settings.fileName, source.columns);
  std::shared_ptr<Probe> inner;
  if (source.inSolids) {
    inner = std::make_shared<Probe>(method_->forest(), views_.source().grid, settings.points,
                                    source.inSolids->elsewhere(), source.inSolids->otherSolids);
  }
  loop_.observe(settings.schedule, [this, &table, probe, inner, solid, source](std::int64_t step) {
    method_->prepareReading();
    if (!probe->isOn(method_->forest())) probe->follow(method_->forest(), solid());
    std::vector<CellData> fields;
    fields.reserve(source.fields.size());
    for (const std::string& name : source.fields) fields.push_back(method_->field(name));
    std::vector<CsvFile::Row> rows = probe->sample(plan_.timeAt(step), fields);
    if (source.inSolids) {
      if (!inner->isOn(method_->forest())) inner->follow(method_->forest(), source.inSolids->elsewhere());
      const std::vector<CsvFile::Row> found = inner->sample(0, {method_->field(source.inSolids->field)});
      const auto fromEnd = source.columns.end() - std::ranges::find(source.columns, source.inSolids->column);
      for (std::size_t point = 0; point < rows.size(); ++point) {
        if (double& value = *(rows[point].end() - fromEnd); std::isnan(value)) value = found[point].back();
      }
    }
    table.append(rows);
  });
}

Value RunDriver::extent(const DivergenceError* error) const {
  Value entries = Value::table();
  if (plan_.domain) {
    entries.set("time", plan_.timeAt(loop_.stepsDone()));
    entries.set("grid", gridSummary(plan_.domain->grid, plan_.timeAt(1)));
  }
  if (error != nullptr) entries.set("divergence_message", error->what());
  return entries;
}

void RunDriver::writeSummary(const std::string& status, const DivergenceError* error) {
  Value entries = hooks_->results(*this, error != nullptr);
  const Value further = extent(error);
  for (std::size_t i = 0; i < further.items.size(); ++i) entries.set(further.keys[i], further.items[i]);
  for (const AppReadings::Reading& reading : plan_.readings.summary) {
    if (entries.find(reading.name) != nullptr) {
      invocation_->log.warning(fmt::format("the app's {} replaces that of summary.json", inQuotes(reading.name)));
    }
    entries.set(reading.name, reading.value());
  }
  const double imbalance = balanceOf(method_->forest(), hooks_->work()).imbalance;
  if (entries.find("imbalance") == nullptr) entries.set("imbalance", imbalance);
  loop_.times().addTo(entries, loop_.stepsMade());
  folder_.writeSummary(status, loop_.stepsDone(), loop_.mlups(), entries);
}

}  // namespace coppice::detail
