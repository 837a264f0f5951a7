#include "coppice/app/platform/restart.hpp"

#include <fmt/format.h>

#include "coppice/app/platform/checkpoint_folder.hpp"
#include "coppice/app/platform/exit_status.hpp"
#include "coppice/app/scenario/input_contents.hpp"
#include "coppice/app/scenario/scenario_changes.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// A folder stands for the newest checkpoint in it.
fs::path chosenFile(const CommandLine& options) {
  fs::path given = options.restart.value();
  if (!given.empty() && !fs::is_directory(given)) return given;
  const fs::path& folder = given.empty() ? options.output : given;
  const auto all = checkpointsIn(folder);
  if (all.empty()) {
    throw InputError(
        fmt::format("--restart finds no checkpoint in {}; name one, or leave the option out", folder.string()));
  }
  return all.rbegin()->second;
}

std::string fileBefore(const fs::path& file) {
  fs::path before;
  for (const auto& [step, other] : checkpointsIn(file.has_parent_path() ? file.parent_path() : ".")) {
    if (other.filename() == file.filename()) break;
    before = other;
  }
  return before;
}

}  // namespace

template <class Work>
auto Restart::refusing(const Work& work) const {
  try {
    return work();
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

Restart::Restart(const CommandLine& options, const Communicator& world) : world_(world) {
  std::string file;
  setUpOnFirstRank(world, [&] {
    file = chosenFile(options);
    earlierFile_ = fileBefore(file);
  });
  world.broadcast(file);
  world.broadcast(earlierFile_);
  file_ = file;
  refusing([&] {
    reader_ = std::make_unique<CheckpointReader>(file_, world);
    scenario_ = parseToml(reader_->text("scenario"), "is damaged: its scenario");
    defaults_ = parseToml(reader_->text("defaults"), "is damaged: its defaults");
    const std::vector<double> position = reader_->values("run.position").value_or(std::vector<double>());
    if (position.size() != 2) throw InputError("is damaged: it does not say at which step it stands");
    position_ = {static_cast<std::int64_t>(position[0]), position[1] != 0};
  });
}

void Restart::requireSameFiles(const Setting& scenario, const Words& freeKeys) const {
  const std::optional<std::vector<double>> earlier = values(InputContents::stateName);
  if (!earlier) return;
  std::string change;
  setUpOnFirstRank(world_, [&] { change = InputContents(scenario).firstChange(*earlier, freeKeys).value_or(""); });
  world_.broadcast(change);
  if (!change.empty()) refuse("does not match this run: " + change);
}

void Restart::requireContinuedBy(const Setting& scenario, const CheckpointSettings& settings,
                                 std::int64_t steps) const {
  // First, as another file may show in other keys too, such as the domain's size.
  requireSameFiles(scenario, settings.freeKeys);
  if (const std::optional<std::string> change = firstChange(scenario_, scenario.value(), settings.freeKeys)) {
    refuse(fmt::format("does not match this scenario: {}. A restart may change only {}", *change,
                       alternatives(settings.freeKeys)));
  }
  if (steps < position_.step) {
    refuse(fmt::format("stands at step {}, and this run ends at step {}: make it longer", position_.step, steps));
  }
}

std::optional<std::vector<double>> Restart::values(const std::string& name) const {
  return refusing([&] { return reader_->values(name); });
}

SplitRule Restart::splitRule() const {
  return [splits = refusing([&] { return reader_->splits(); })](const BlockId& block, const CellInterval& /*cells*/) {
    return splits.contains(block);
  };
}

const Value* Restart::blockShape() const {
  const Value* const domain = scenario_.find("domain");
  return domain != nullptr ? domain->find("block") : nullptr;
}

void Restart::restore(const StateRegistry& state) const {
  refusing([&] { reader_->restore(state); });
}

void Restart::refuse(const std::string& statement) const {
  const std::string before = earlierFile_.empty()
                                 ? "There is no checkpoint before it"
                                 : fmt::format("The one before it is {}, which --restart takes too", earlierFile_);
  throw InputError(fmt::format("the checkpoint {} {}. {}", file_.string(), statement, before));
}

}  // namespace coppice::detail
