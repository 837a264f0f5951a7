#include "coppice/app/results/result_record.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <string_view>

#include "coppice/io/files/file_mark.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// Of the entries of a list of the scenario, as patterns that match nothing else.
Words literalNames(const Value& scenario, const char* list) {
  Words names;
  const Value* const entries = scenario.find(list);
  if (entries == nullptr) return names;
  for (const Value& entry : entries->items) {
    if (entry.entryName() == nullptr) continue;
    std::string& name = names.emplace_back();
    for (const char letter : *entry.entryName()) {
      if (std::string_view("\\*?[(").find(letter) != std::string_view::npos) name += '\\';
      name += letter;
    }
  }
  return names;
}

void addMatches(const fs::path& folder, const std::string& prefix, const std::string& pattern, FileNames& found) {
  const std::size_t slash = pattern.find('/');
  const bool isLast = slash == std::string::npos;
  const std::string part = isLast ? pattern + "?(.partial|.partial-*|.superseded*([0-9]))" : pattern.substr(0, slash);
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.filename();
    if (fnmatch(part.c_str(), name.c_str(), FNM_EXTMATCH) != 0) continue;
    if (isLast) {
      found.insert(prefix + name);
    } else {
      addMatches(entry, prefix + name + "/", pattern.substr(slash + 1), found);
    }
  }
}

bool staysInFolder(const fs::path& name) { return name.is_relative() && std::ranges::count(name, "..") == 0; }

}  // namespace

Words resultPatterns(const Value& scenario, Words appResults) {
  Words patterns = std::move(appResults);
  patterns.insert(patterns.end(), {"summary.json", "history.csv", "preview.png", checkpointPattern});
  const auto addSeries = [&](const std::string& place) {
    patterns.insert(patterns.end(), {place + "fields.pvd", place + "fields/step_+([0-9]).@(pvti|vtm)",
                                     place + "fields/step_+([0-9])/piece_+([0-9])_+([0-9]).vti"});
  };
  addSeries("");
  for (const std::string& name : literalNames(scenario, "extract")) addSeries("extract_" + name + "/");
  for (const std::string& name : literalNames(scenario, "probe")) patterns.push_back("probe_" + name + ".csv");
  for (const std::string& name : literalNames(scenario, "picture")) {
    patterns.push_back("picture_" + name + "/frame_+([0-9]).png");
  }
  return patterns;
}

FileNames filesMatching(const fs::path& folder, const Words& patterns) {
  FileNames found;
  for (const std::string& pattern : patterns) addMatches(folder, "", pattern, found);
  return found;
}

ResultRecord::Fingerprint ResultRecord::Fingerprint::of(const fs::path& folder, const std::string& name) {
  // What people edit lies in the folder itself. A series may have terabytes, which must not be read again.
  const std::int64_t mostBytesRead = name.find('/') == std::string::npos ? 1 << 24 : 1 << 12;
  const auto bytes = static_cast<std::int64_t>(fs::file_size(folder / name));
  return {bytes, checksumOfFile(folder / name, 0, std::min(bytes, mostBytesRead)).value_or(-1)};
}

std::optional<ResultRecord> ResultRecord::read(const fs::path& folder) {
  std::ifstream stream(folder / fileName);
  if (!stream) return std::nullopt;
  ResultRecord record;
  for (std::string kind, name; stream >> kind >> std::quoted(name);) {
    Fingerprint print;
    if (kind == "pattern") record.patterns.push_back(name);
    if (kind == "file" && stream >> print.bytes >> print.checksum && staysInFolder(name)) record.files[name] = print;
  }
  return record;
}

void ResultRecord::write(const fs::path& folder) const {
  std::ostringstream text;
  for (const std::string& pattern : patterns) text << "pattern " << std::quoted(pattern) << '\n';
  for (const auto& [name, print] : files) {
    text << "file " << std::quoted(name) << ' ' << print.bytes << ' ' << print.checksum << '\n';
  }
  writeWholeFile(folder / fileName, text.str());
}

void ResultRecord::close(const fs::path& folder) {
  std::optional<ResultRecord> record = read(folder);
  if (!record) return;
  for (const std::string& name : filesMatching(folder, record->patterns)) {
    if (fs::is_regular_file(folder / name)) record->files[name] = Fingerprint::of(folder, name);
  }
  record->patterns.clear();
  record->write(folder);
}

}  // namespace coppice::detail
