#pragma once

#include <cstdint>
#include <ostream>

namespace coppice::detail {

/// Shows the step, the speed and the time left.
class Progress {
 public:
  enum class Style : std::uint8_t { none, lines, bar };

  /// A bar on a terminal, and plain lines in a log.
  static Style styleOfStandardOutput();

  Progress(std::ostream& stream, Style style, std::int64_t steps, double cells, std::int64_t firstStep = 0);
  /// Leaves the cursor at the start of a line.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// The mean updates of a step so far.
  void setCells(double cells) { cells_ = cells; }
  /// Whether the run may end before its last step.
  void setMayEndEarly(bool may) { mayEndEarly_ = may; }
  /// Prints unless it has just done so. `seconds` is the wall time since `firstStep`.
  void update(std::int64_t step, double seconds);

 private:
  std::ostream* stream_;
  Style style_;
  std::int64_t steps_;
  double cells_;
  std::int64_t firstStep_;
  double nextSeconds_;
  bool mayEndEarly_ = false;
  bool barShown_ = false;
};

}  // namespace coppice::detail
