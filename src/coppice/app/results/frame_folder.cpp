#include "coppice/app/results/frame_folder.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "coppice/app/platform/restart.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view framePrefix = "frame_";

std::string frameName(std::int64_t number) { return fmt::format("{}{:05}.png", framePrefix, number); }

/// Those from a number on.
void removeFrames(const fs::path& folder, std::int64_t first) {
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename();
    std::int64_t number = -1;
    if (name.starts_with(framePrefix))
      std::from_chars(name.data() + framePrefix.size(), name.data() + name.size(), number);
    if (number >= first && (name == frameName(number) || name == frameName(number) + ".partial")) fs::remove(file);
  }
}

}  // namespace

FrameFolder::FrameFolder(const Invocation& invocation, const fs::path& folder, bool inPlace) : folder_(folder) {
  const auto stored = invocation.restart ? invocation.restart->values(stateName()) : std::nullopt;
  if (stored && stored->size() == 2) {
    scheduled_ = std::llround(stored->front());
    written_ = std::llround(stored->back());
  }
  onFirstRank(invocation.world, [&] {
    makeFolder(folder);
    removeFrames(folder, inPlace ? written_ : 0);
  });
}

fs::path FrameFolder::next(bool scheduled) {
  written_ = scheduled_ + 1;
  return folder_ / frameName(scheduled ? scheduled_++ : scheduled_);
}

fs::path FrameFolder::last() { return written_ == 0 ? next(false) : folder_ / frameName(written_ - 1); }

void FrameFolder::registerState(StateRegistry& state) const {
  state.add(stateName(),
            [this] { return std::vector{static_cast<double>(scheduled_), static_cast<double>(written_)}; });
}

}  // namespace coppice::detail
