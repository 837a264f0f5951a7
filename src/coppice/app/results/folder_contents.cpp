#include "coppice/app/results/folder_contents.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <iterator>

#include "coppice/app/platform/restart.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/files/same_file.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array scenarioCopies{"scenario.toml", "scenario_as_run.toml"};

/// The device and the inode, behind any link. Zeros for what is missing.
std::pair<std::uint64_t, std::uint64_t> identityOf(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino};
}

bool isPlainFile(const fs::path& file) { return fs::is_regular_file(fs::symlink_status(file)); }

bool fileStartsWith(const fs::path& file, const std::string& text) {
  std::string start(text.size(), '\0');
  return isPlainFile(file) && std::ifstream(file).read(start.data(), std::ssize(start)) && start == text;
}

/// Results without a record, such as a copy of the visible files, are known by their scenario and their history.
Words unrecordedPatterns(const fs::path& folder, const Words& appResults) {
  Words patterns;
  if (!fileStartsWith(folder / "history.csv", "step,")) return patterns;
  for (const char* name : scenarioCopies) {
    if (!fileStartsWith(folder / name, "# As run by Coppice ")) continue;
    Value scenario = Value::table();
    try {
      scenario = parseToml(readScenarioText(folder / name), name);
      patterns.emplace_back(name);
    } catch (const InputError&) {
      continue;  // Coppice did not leave it so.
    }
    std::ranges::copy(resultPatterns(scenario, appResults), std::back_inserter(patterns));
  }
  return patterns;
}

std::vector<fs::path> inputPaths(const Invocation& invocation) {
  std::vector<fs::path> paths{invocation.options.scenario};
  if (invocation.restart && !goesOnInPlace(invocation)) paths.push_back(invocation.restart->file());
  for (const fs::path& path : invocation.scenario.inputs()) {
    paths.push_back(path);
    std::error_code noFolder;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, noFolder)) {
      if (entry.is_symlink()) paths.push_back(entry);
    }
  }
  return paths;
}

/// NAME.1, NAME.2, … beside the folder. Inside it, if what is above it is read-only or another file system.
fs::path makeNumberedFolder(const fs::path& given) {
  const fs::path folder = fs::canonical(given);
  const fs::path above = folder.parent_path();
  const bool beside =
      above != folder && access(above.c_str(), W_OK | X_OK) == 0 && identityOf(above).first == identityOf(folder).first;
  const fs::path& place = beside ? above : folder;
  const std::string stem = (beside ? folder.filename().string() : "earlier") + ".";
  std::int64_t highest = 0;
  for (const fs::path& entry : fs::directory_iterator(place)) {
    const std::string name = entry.filename();
    int number = 0;
    if (name.starts_with(stem)) std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
    if (name == stem + std::to_string(number)) highest = std::max<std::int64_t>(highest, number);
  }
  fs::path numbered;
  do {
    numbered = place / (stem + std::to_string(++highest));
  } while (!fs::create_directory(numbered));
  return given.is_relative() ? fs::proximate(numbered) : numbered;
}

}  // namespace

bool goesOnInPlace(const Invocation& invocation) {
  return invocation.restart && isSameFile(invocation.restart->folder(), invocation.options.output);
}

FolderContents::FolderContents(const Invocation& invocation, const Words& appResults)
    : invocation_(invocation),
      folder_(invocation.options.output),
      patterns_(resultPatterns(invocation.scenario.value(), appResults)) {
  for (const fs::path& path : inputPaths(invocation)) inputs_.insert(identityOf(path));
  inputs_.erase({0, 0});

  const std::optional<ResultRecord> recorded = ResultRecord::read(folder_);
  ResultRecord record = recorded ? *recorded : ResultRecord{.patterns = unrecordedPatterns(folder_, appResults)};
  if (goesOnInPlace(invocation)) {
    // These may have been copied here. The checkpoint knows its tables, and any other table is set aside.
    const bool isBare = record.patterns.empty() && record.files.empty();
    std::ranges::copy_if(patterns_, std::back_inserter(record.patterns), [&](const std::string& pattern) {
      return pattern == checkpointPattern || (isBare && pattern.ends_with(".csv"));
    });
  }
  results_ = filesMatching(folder_, record.patterns);
  std::erase_if(results_, [&](const std::string& name) { return !isPlainFile(folder_ / name); });
  // Nothing tells whether these are as they were written, and an input is the likeliest to have been edited.
  std::ranges::copy_if(results_, std::inserter(edited_, edited_.end()),
                       [&](const auto& name) { return isInput(name); });
  for (const auto& [name, print] : record.files) {
    if (!isPlainFile(folder_ / name) || !results_.insert(name).second) continue;
    if (ResultRecord::Fingerprint::of(folder_, name) != print) edited_.insert(name);
  }
}

bool FolderContents::isInput(const std::string& name) const { return inputs_.contains(identityOf(folder_ / name)); }

bool FolderContents::isFree(const std::string& name) const {
  return !fs::exists(fs::symlink_status(folder_ / name)) || (results_.contains(name) && !isInput(name));
}

std::string FolderContents::scenarioName() const { return scenarioCopies.at(isFree(scenarioCopies[0]) ? 0 : 1); }

void FolderContents::requireRoom() const {
  Words patterns = patterns_;
  patterns.push_back(scenarioName());
  Words foreign;
  for (const std::string& name : filesMatching(folder_, patterns)) {
    if (isSameFile(folder_ / name, invocation_.options.scenario)) throw Error("they could replace the scenario");
    if (isInput(name)) throw Error("they would replace the input " + (folder_ / name).string());
    if (!isFree(name)) foreign.push_back(name);
  }
  if (foreign.empty()) return;
  throw Error(fmt::format("they would replace {}{}, which no run of Coppice has written there",
                          (folder_ / foreign.front()).string(),
                          foreign.size() > 1 ? " and " + counted(std::ssize(foreign) - 1, "more file") : ""));
}

/// With the folders that this leaves empty.
void FolderContents::forget(const std::string& name) {
  fs::remove(folder_ / name);
  for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path()) {
    if (rmdir((folder_ / above).c_str()) != 0) break;
  }
  results_.erase(name);
}

void FolderContents::setAside(const FileNames& names, const std::string& what, bool copies) {
  if (std::ranges::all_of(names, [&](const std::string& name) { return isInput(name); })) return;
  const fs::path aside = makeNumberedFolder(folder_);
  ResultRecord record;
  for (const std::string& name : names) {
    if (!edited_.contains(name)) record.files[name] = ResultRecord::Fingerprint::of(folder_, name);
  }
  record.write(aside);
  for (const std::string& name : names) {
    fs::create_directories((aside / name).parent_path());
    const bool stays = copies || isInput(name);
    std::error_code unmoved;  // A folder of the series may be a link to another file system.
    if (!stays) fs::rename(folder_ / name, aside / name, unmoved);
    if (stays || unmoved) fs::copy_file(folder_ / name, aside / name);
    if (!stays) forget(name);
  }
  invocation_.log.info(fmt::format("note: {} are now in {}", what, aside.string()));
}

void FolderContents::moveResultsAside() { setAside(FileNames(results_), "the earlier results", false); }

void FolderContents::discardResults() {
  FileNames precious;
  for (const std::string& name : FileNames(results_)) {
    if (isInput(name)) continue;
    if (edited_.contains(name) || name.find(".csv.superseded") != std::string::npos) {
      precious.insert(name);
    } else {
      forget(name);
    }
  }
  setAside(precious, "the earlier results that were edited", false);
}

void FolderContents::keepResults() {
  FileNames endangered;
  for (const std::string& name : edited_) {
    if (!isInput(name) && name.find(".superseded") == std::string::npos) endangered.insert(name);
  }
  setAside(endangered, "copies of the results that were edited", true);
  for (const char* name : {"summary.json", scenarioCopies[0], scenarioCopies[1]}) {
    if (isFree(name)) forget(name);
  }
}

void FolderContents::claim() const {
  ResultRecord record{.patterns = patterns_};
  record.patterns.push_back(scenarioName());
  const FileNames claimed = filesMatching(folder_, record.patterns);
  for (const std::string& name : results_) {
    // What was edited, and stays, is the user's from now on.
    if (claimed.contains(name) || edited_.contains(name)) continue;
    record.files[name] = ResultRecord::Fingerprint::of(folder_, name);
  }
  record.write(folder_);
}

}  // namespace coppice::detail
