#include "coppice/app/app.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "coppice/app/platform/exit_status.hpp"
#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/app/platform/stop_signals.hpp"
#include "coppice/app/run/field_run.hpp"
#include "coppice/app/run/field_set.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "coppice/app/scenario/schedule.hpp"
#include "coppice/app/scenario/toml_text.hpp"

namespace coppice {
namespace {

/// Leaves an app's body under `--check` and after an interruption, so that what follows `run` sees only results.
struct LeftEarly {};

Log logFor(const detail::CommandLine& options, const Communicator& world) {
  if (world.rank() > 0) return Log(Log::Level::error);
  return Log(options.quiet && !options.check && !options.answer ? Log::Level::warning : Log::Level::info);
}

detail::Setting loadScenario(const detail::CommandLine& options, const Communicator& world) {
  if (options.shorthandScenario)
    return detail::parseScenario(detail::toToml(*options.shorthandScenario), options.scenario, options.overrides);
  std::string text;
  detail::setUpOnFirstRank(world, [&] { text = detail::readScenarioText(options.scenario); });
  world.broadcast(text);
  return detail::parseScenario(text, options.scenario, options.overrides);
}

}  // namespace

struct App::State {
  /// Made on first use, as an app may read its domain by itself, or have none.
  detail::FieldSet& fields(const detail::Invocation& invocation) {
    return fieldSet ? *fieldSet : fieldSet.emplace(invocation, residents);
  }

  void requireNotStarted(const char* member) const {
    if (started) throw UsageError(fmt::format("App::{} cannot be called once App::run has started", member));
  }

  detail::Residents residents;
  std::optional<detail::FieldSet> fieldSet;
  detail::AppReadings readings;
  detail::Clock clock;
  bool started = false;
};

const detail::Invocation& detail::invocationOf(const App& app) { return *app.invocation_; }

App::App(const detail::Invocation& invocation)
    : invocation_(&invocation), scenario_(invocation.scenario), state_(std::make_unique<State>()) {}

App::~App() = default;

const Communicator& App::communicator() const { return invocation_->world; }

Device App::device() const { return invocation_->resources.device; }

const Log& App::log() const { return invocation_->log; }

const Grid& App::grid() const { return state_->fields(*invocation_).domain().grid; }

int App::dimensions() const { return state_->fields(*invocation_).domain().dimensions; }

int App::allowRefinement(const std::vector<std::string>& gradientFields) {
  detail::FieldSet& fields = state_->fields(*invocation_);
  fields.allowRefinement(gradientFields);
  return fields.refinement().finestLevel;
}

double App::spacing(int level) const { return std::ldexp(grid().spacing, -level); }

const Forest& App::forest() const { return state_->fields(*invocation_).forest(); }

template <detail::WritableToFiles T>
ForestField<T> App::addField(const std::string& name, const FieldOptions& options) {
  state_->requireNotStarted("addField");
  return std::get<ForestField<T>>(state_->fields(*invocation_).add(name, elementTypeOf<T>(), options).values);
}

template ForestField<double> App::addField(const std::string&, const FieldOptions&);
template ForestField<float> App::addField(const std::string&, const FieldOptions&);
template ForestField<std::int32_t> App::addField(const std::string&, const FieldOptions&);
template ForestField<std::uint8_t> App::addField(const std::string&, const FieldOptions&);

void App::reserveMemory(double bytesPerCell) {
  state_->requireNotStarted("reserveMemory");
  if (!std::isfinite(bytesPerCell) || bytesPerCell < 0) {
    throw UsageError(fmt::format("cannot reserve {} bytes a cell", bytesPerCell));
  }
  state_->fields(*invocation_).reserve(bytesPerCell);
}

void App::setTimeStep(double timeStep) {
  state_->requireNotStarted("setTimeStep");
  if (!std::isfinite(timeStep) || timeStep <= 0) {
    throw UsageError(fmt::format("a time step is positive and finite, not {}", timeStep));
  }
  state_->clock.givenTimeStep = timeStep;
}

double App::readTimeStep(double largestStable) {
  return readTimeStep(largestStable, [=](double /*duration*/) { return largestStable; });
}

double App::readTimeStep(double largestStable, const std::function<double(double duration)>& accurate) {
  if (!(largestStable > 0)) throw UsageError(fmt::format("a stable time step is positive, not {}", largestStable));
  setTimeStep(detail::readTimeStep(invocation_->scenario["run"], largestStable, accurate));
  return timeStep();
}

double App::timeStep() const { return state_->clock.timeStep(); }

std::int64_t App::stepsDone() const { return state_->clock.step; }

double App::time() const { return state_->clock.time(); }

void App::addHistoryColumn(const std::string& name, std::function<double()> value) {
  state_->requireNotStarted("addHistoryColumn");
  state_->readings.history.push_back({name, std::move(value)});
}

void App::addSummaryEntry(const std::string& name, std::function<double()> value) {
  state_->requireNotStarted("addSummaryEntry");
  state_->readings.summary.push_back({name, std::move(value)});
}

void App::addState(const std::string& name, std::span<double> numbers) {
  state_->requireNotStarted("addState");
  state_->readings.addState(name, numbers);
}

void App::run(const std::function<void()>& step) {
  state_->requireNotStarted("run");
  state_->started = true;
  if (!detail::runFields(*invocation_, state_->fields(*invocation_), state_->readings, state_->clock, step))
    throw LeftEarly{};
}

void App::run(NumericalMethod& method) {
  state_->requireNotStarted("run");
  state_->started = true;
  if (!detail::runMethod(*invocation_, state_->fields(*invocation_), state_->readings, state_->clock, method))
    throw LeftEarly{};
}

int runApp(int argc, const char* const* argv, const std::function<void(App&)>& body) {
  return detail::runAppWith(nullptr, argc, argv, body);
}

int detail::runAppWith(const Shorthand* shorthand, int argc, const char* const* argv,
                       const std::function<void(App&)>& body) {
  const detail::Stopwatch sinceStart;
  detail::StopSignals::prepareProgram();
  return detail::runProgram([&](const Communicator& world) {
    const detail::CommandLine options = detail::parseCommandLine(argc, argv, shorthand);
    const Log log = logFor(options, world);
    if (options.answer) {
      log.info(*options.answer);
      return;
    }
    const detail::Setting scenario = loadScenario(options, world);
    const detail::Resources resources = detail::claimResources(world, options.device, options.threads, log);
    log.info("device: " + detail::describe(resources, world.size()));

    const auto restart = options.restart ? std::make_shared<detail::Restart>(options, world) : nullptr;
    if (restart) scenario.keepDefaults(restart->defaults());

    const detail::Invocation invocation{options, world, log, resources, scenario, sinceStart, restart};
    App app(invocation);
    try {
      body(app);
    } catch (const LeftEarly&) {
      return;
    }
    scenario.refuseUnknownKeys();
  });
}

}  // namespace coppice
