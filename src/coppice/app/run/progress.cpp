#include "coppice/app/run/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace coppice::detail {
namespace {

constexpr double barSeconds = 0.2;
constexpr double firstLineSeconds = 2;
constexpr const char* clearLine = "\r\033[K";

std::string durationText(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Style Progress::styleOfStandardOutput() {
  // mpirun gives its ranks a terminal as standard output even when it writes to a file, but never as standard error.
  return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0 ? Style::bar : Style::lines;
}

Progress::Progress(std::ostream& stream, Style style, std::int64_t steps, double cells, std::int64_t firstStep)
    : stream_(&stream),
      style_(style),
      steps_(steps),
      cells_(cells),
      firstStep_(firstStep),
      nextSeconds_(style == Style::bar ? barSeconds : firstLineSeconds) {}

Progress::~Progress() {
  if (barShown_) *stream_ << clearLine << std::flush;
}

void Progress::update(std::int64_t step, double seconds) {
  if (style_ == Style::none || seconds < nextSeconds_) return;
  const double done = static_cast<double>(step) / static_cast<double>(steps_);
  const double stepSeconds = seconds / static_cast<double>(std::max<std::int64_t>(step - firstStep_, 1));
  const std::string state =
      fmt::format("step {} of {}, {:.1f} MLUPS, {}{} left", step, steps_, cells_ / stepSeconds / 1e6,
                  mayEndEarly_ ? "at most " : "", durationText(stepSeconds * static_cast<double>(steps_ - step)));
  if (style_ == Style::bar) {
    constexpr int width = 20;
    *stream_ << fmt::format("{}[{:<{}}] {}", clearLine, std::string(static_cast<int>(done * width), '#'), width, state);
    barShown_ = true;
    nextSeconds_ = seconds + barSeconds;
  } else {
    *stream_ << state << '\n';
    // Lines thin out, so that the log of a long run stays short.
    nextSeconds_ = seconds + std::clamp(seconds / 10, 10.0, 300.0);
  }
  stream_->flush();
}

}  // namespace coppice::detail
