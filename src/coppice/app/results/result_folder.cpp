#include "coppice/app/results/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <exception>
#include <thread>
#include <utility>

#include "coppice/app/platform/checkpoint_folder.hpp"
#include "coppice/app/platform/exit_status.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/app/results/folder_contents.hpp"
#include "coppice/app/results/json_text.hpp"
#include "coppice/app/scenario/scenario_changes.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/core/version.hpp"
#include "coppice/io/checkpoint/checkpoint_writer.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// Runs `work` on rank 0, and words its failure. Collective.
void setUpFolder(const Invocation& invocation, const std::function<void()>& work) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("cannot write the results to {}: {}; choose another --output",
                                  invocation.options.output.string(), cause));
  };
  setUpOnFirstRank(invocation.world, [&] {
    try {
      work();
    } catch (const fs::filesystem_error& error) {
      throw refusal(fmt::format("{}: {}", error.path1().string(), error.code().message()));
    } catch (const Error& error) {
      throw refusal(error.what());
    }
  });
}

}  // namespace

void ResultFolder::check(const Invocation& invocation, const Words& appResults) {
  setUpFolder(invocation, [&] {
    std::error_code ignored;
    fs::path existing = fs::absolute(invocation.options.output);
    while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
    if (!fs::is_directory(existing, ignored)) throw Error(existing.string() + " is not a folder");
    if (access(existing.c_str(), W_OK | X_OK) != 0) throw Error(std::strerror(errno));
    FolderContents(invocation, appResults).requireRoom();
  });
}

void ResultFolder::discardAttempt(const Invocation& invocation) {
  invocation.world.barrier();  // Until then, another rank may be writing a piece of a series.
  setUpFolder(invocation, [&] {
    if (!goesOnInPlace(invocation)) FolderContents(invocation, {}).discardResults();
  });
}

ResultFolder::ResultFolder(const Invocation& invocation, const Words& appResults)
    : invocation_(&invocation), setupSeconds_(invocation.sinceStart.seconds()) {
  setUpFolder(invocation, [&] { prepare(appResults); });
  lastKeptStep_ =
      invocation.world.allReduce(lastKeptStep_, [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
  if (invocation.restart) {
    invocation.log.info(fmt::format("going on from step {} of {}", invocation.restart->position().step,
                                    invocation.restart->file().string()));
  }
}

ResultFolder::~ResultFolder() {
  if (invocation_->world.rank() > 0) return;
  const bool failed = std::uncaught_exceptions() > 0;
  try {
    // After a failure without a summary, other ranks may still be writing. The record's patterns cover their files.
    if (failed && invocation_->world.size() > 1 && !fs::exists(file("summary.json"))) return;
    ResultRecord::close(invocation_->options.output);
  } catch (const std::exception& error) {
    if (!failed) invocation_->log.warning(error.what());
  }
}

void ResultFolder::prepare(const Words& appResults) {
  const Invocation& invocation = *invocation_;
  fs::create_directories(invocation.options.output);
  lock();
  FolderContents contents(invocation, appResults);
  contents.requireRoom();
  if (goesOnInPlace(invocation)) {
    lastKeptStep_ = invocation.restart->position().step;
    contents.keepResults();
  } else if (invocation.options.overwrite) {
    contents.discardResults();
  } else {
    contents.moveResultsAside();
  }
  const std::string copy = contents.scenarioName();
  contents.claim();
  if (copy != "scenario.toml") {
    invocation.log.info("note: scenario.toml stays as it is, so the scenario as run goes to " + file(copy).string());
  }
  writeWholeFile(file(copy), fmt::format("# As run by Coppice {}, with every default filled in.\n{}", version(),
                                         toToml(invocation.scenario.value())));
  clearWayFrom(invocation.options.output, lastKeptStep_, invocation.log);
  inputs_.emplace(invocation.scenario);
}

/// The ranks of a run that was killed may linger for some seconds.
void ResultFolder::lock() {
  constexpr double patienceSeconds = 10;
  const Descriptor& folder = lock_.emplace(invocation_->options.output, O_RDONLY);
  for (const Stopwatch waited; !folder.tryLock(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (waited.seconds() > patienceSeconds) throw Error("another run is writing there");
  }
}

/// Whether the file now reaches `mark`.
bool ResultFolder::prepareTable(const std::string& name, const Words& columns,
                                const std::optional<CsvFile::Mark>& mark) const {
  if (!invocation_->restart) return false;
  const fs::path earlier = invocation_->restart->folder() / name;
  if (mark && CsvFile::reaches(earlier, columns, *mark)) {
    if (lastKeptStep_ >= 0) return true;
    fs::copy_file(earlier, file(name), fs::copy_options::overwrite_existing);
    fs::permissions(file(name), fs::perms::owner_write, fs::perm_options::add);
    return true;
  }
  if (lastKeptStep_ >= 0 && fs::exists(earlier)) {
    invocation_->log.warning(
        fmt::format("{} is not as the checkpoint knew it, so it starts anew; the old one is now {}", name,
                    setAside(earlier).string()));
  } else if (mark) {
    invocation_->log.warning(
        fmt::format("the earlier rows of {} are not beside the checkpoint, so it starts anew", name));
  }
  return false;
}

CsvFile& ResultFolder::table(const std::string& name, const Words& columns) {
  const Communicator& world = invocation_->world;
  std::optional<CsvFile::Mark> mark;
  const auto stored = invocation_->restart ? invocation_->restart->values("table_" + name) : std::nullopt;
  if (stored && stored->size() == 2) mark = {std::llround(stored->front()), std::llround(stored->back())};
  failTogether(world, [&] {
    if (world.rank() == 0 && prepareTable(name, columns, mark)) {
      tables_.try_emplace(name, world, file(name), mark.value());
    } else {
      tables_.try_emplace(name, world, file(name), columns);
    }
  });
  return tables_.at(name);
}

void ResultFolder::writeCheckpoint(const CheckpointSettings& settings, const RunPosition& position,
                                   StateRegistry state) {
  const Stopwatch stopwatch;
  // No field can have a name with a dot.
  state.add("run.position",
            [&] { return std::vector{static_cast<double>(position.step), position.ended ? 1.0 : 0.0}; });
  for (const auto& entry : tables_) {
    state.add("table_" + entry.first, [&entry] {
      const CsvFile::Mark mark = entry.second.settle();
      return std::vector{static_cast<double>(mark.bytes), static_cast<double>(mark.checksum)};
    });
  }
  std::vector<double> inputs;
  onFirstRank(invocation_->world, [&] { inputs = inputs_.value().values(settings.freeKeys); });
  invocation_->world.broadcast(inputs);
  if (!inputs.empty()) state.addNumbers(InputContents::stateName, inputs, StateRegistry::Role::record);
  Value defaults = invocation_->scenario.defaults();
  for (const std::string& key : Words(defaults.keys)) {
    if (isAmong(key, settings.freeKeys)) defaults.erase(key);
  }
  const fs::path target = checkpointFile(invocation_->options.output, position.step);
  const std::int64_t bytes = detail::writeCheckpoint(
      target, state,
      {{"scenario", toToml(invocation_->scenario.value())}, {"defaults", toToml(defaults)}, {"version", version()}});
  invocation_->log.info(fmt::format("checkpoint: {}, {} in {:.3g} s", target.string(),
                                    bytesText(static_cast<double>(bytes)), stopwatch.seconds()));
  onFirstRank(invocation_->world, [&] { pruneCheckpoints(invocation_->options.output); });
}

CsvFile& ResultFolder::probeTable(const std::string& name, Words columns) {
  columns.insert(columns.begin(), {"time", "x", "y", "z"});
  return table(name, columns);
}

void ResultFolder::writeSummary(const std::string& status, std::int64_t steps, double mlups,
                                const Value& results) const {
  Value summary = Value::table({{"status", status},
                                {"version", version()},
                                {"device", invocation_->resources.device.isGpu() ? "gpu" : "cpu"},
                                {"ranks", invocation_->world.size()},
                                {"threads", invocation_->resources.threads},
                                {"setup_seconds", setupSeconds_},
                                {"steps", steps},
                                {"mlups", mlups}});
  const std::vector<std::string> warnings = invocation_->log.warnings();
  summary.set("warnings", Value::list({warnings.begin(), warnings.end()}));
  for (std::size_t i = 0; i < results.items.size(); ++i) summary.set(results.keys[i], results.items[i]);
  if (invocation_->world.rank() == 0) writeWholeFile(file("summary.json"), toJson(summary));
}

}  // namespace coppice::detail
