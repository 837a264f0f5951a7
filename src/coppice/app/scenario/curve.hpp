#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace coppice::detail {

/// Measured values over time, joined by straight lines.
struct Curve {
  std::vector<double> times;  ///< At least one. They never fall, and two equal ones make a jump.
  std::vector<double> values;
  double period = 0;  ///< With 0, the first and the last value hold beyond the ends.

  double operator()(double time) const;
};

/// What settles a file that can be read in two ways.
struct CurveFormat {
  std::optional<char> decimalMark;
  std::optional<std::array<int, 2>> columns;  ///< Of the time and the value, from 0.
};

/// From CSV text as spreadsheets save it. Throws InputError with the line and the cause.
Curve parseCurve(std::string_view text, const CurveFormat& format = {});

}  // namespace coppice::detail
