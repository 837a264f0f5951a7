#include "coppice/app/platform/checkpoint_folder.hpp"

#include <fmt/format.h>

#include <charconv>
#include <string_view>

#include "coppice/io/checkpoint/checkpoint_writer.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "checkpoint_";

}  // namespace

fs::path checkpointFile(const fs::path& folder, std::int64_t step) {
  return folder / fmt::format("{}{:09}.h5", prefix, step);
}

std::map<std::int64_t, fs::path> checkpointsIn(const fs::path& folder) {
  std::map<std::int64_t, fs::path> found;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    const std::string name = file.filename();
    std::int64_t step = 0;
    if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), step);
    if (checkpointFile({}, step) == name) found[step] = file;
  }
  return found;
}

void pruneCheckpoints(const fs::path& folder) {
  for (auto all = checkpointsIn(folder); all.size() > 2; all.erase(all.begin())) fs::remove(all.begin()->second);
}

void clearWayFrom(const fs::path& folder, std::int64_t step, const Log& log) {
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename();
    if (name.starts_with(prefix) && name.find(partialCheckpointMark) != std::string::npos) fs::remove(file);
  }
  for (const auto& [later, file] : checkpointsIn(folder)) {
    if (later > step) log.warning(fmt::format("a later checkpoint is now {}", setAside(file).string()));
  }
}

fs::path setAside(const fs::path& file) {
  fs::path aside = file.string() + ".superseded";
  for (int number = 2; fs::exists(aside); ++number) aside = fmt::format("{}.superseded{}", file.string(), number);
  fs::rename(file, aside);
  return aside;
}

}  // namespace coppice::detail
