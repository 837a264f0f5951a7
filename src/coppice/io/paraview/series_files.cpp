#include "coppice/io/paraview/series_files.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <charconv>
#include <vector>

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// The entries of a folder whose names match an extended shell pattern.
std::vector<fs::path> entriesMatching(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> matches;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (fnmatch(pattern, entry.filename().c_str(), FNM_EXTMATCH) == 0) matches.push_back(entry);
  }
  return matches;
}

}  // namespace

std::string stepName(std::int64_t step) { return fmt::format("step_{:09}", step); }

std::optional<std::int64_t> stepOf(const fs::path& entry) {
  constexpr std::string_view prefix = "step_";
  const std::string name = entry.filename();
  std::int64_t step = 0;
  if (!name.starts_with(prefix)) return std::nullopt;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), step);
  return step;
}

std::string pieceFile(std::int64_t step, int rank, int number) {
  return fmt::format("{}/piece_{}_{}.vti", stepName(step), rank, number);
}

void removePieces(const fs::path& folder) {
  if (!fs::is_directory(fs::symlink_status(folder))) return;
  for (const fs::path& piece : entriesMatching(folder, "piece_+([0-9])_+([0-9]).vti")) fs::remove(piece);
  if (fs::is_empty(folder)) fs::remove(folder);
}

void removeStepsAfter(const fs::path& data, std::int64_t lastKept) {
  for (const fs::path& file : entriesMatching(data, "step_+([0-9]).@(pvti|vtm)?(.partial)")) {
    if (stepOf(file) > lastKept) fs::remove(file);
  }
  for (const fs::path& pieces : entriesMatching(data, "step_+([0-9])")) {
    if (stepOf(pieces) > lastKept) removePieces(pieces);
  }
}

}  // namespace coppice::detail
