// How a Setting turns what was typed into values.
#include <fmt/format.h>

#include <cmath>

#include "coppice/app/scenario/document.hpp"
#include "coppice/app/scenario/expression.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {

bool Setting::flag() const {
  const bool* const given = std::get_if<bool>(&value().scalar);
  if (given == nullptr) refuse("must be true or false, not " + shown());
  return *given;
}

std::string Setting::text() const {
  const std::string* const given = std::get_if<std::string>(&value().scalar);
  if (given == nullptr) refuse("must be text in quotes, not " + shown());
  return *given;
}

std::string Setting::choice(const Words& words) const {
  const std::string given = lowerCase(text());
  for (const std::string& word : words) {
    if (lowerCase(word) == given) return word;
  }
  refuse(fmt::format("cannot be {}{}", shown(), suggestion(given, words)));
}

int Setting::axis(int dimensions) const {
  return choice(dimensions == 2 ? Words{"x", "y"} : Words{"x", "y", "z"}).front() - 'x';
}

std::filesystem::path Setting::resolvedPath() const {
  if (text().empty()) refuse("must name a file");
  std::filesystem::path path = document_->file.parent_path() / text();
  // In double quotes, "meshes\truck.stl" holds a tab.
  std::error_code ignored;
  if (text().find_first_of("\\\b\t\n\f\r") != std::string::npos && !std::filesystem::exists(path, ignored)) {
    refuse(fmt::format("= {} does not exist; write a path with / in place of \\", shown()));
  }
  if (!std::filesystem::exists(path, ignored) && std::filesystem::exists(text(), ignored)) {
    refuse(fmt::format("is relative to the scenario file, and there is no {}; did you mean {}?", path.string(),
                       std::filesystem::absolute(text()).string()));
  }
  replace(std::filesystem::absolute(path).string());
  return path;
}

std::filesystem::path Setting::file() const { return document_->files[name()] = resolvedPath(); }

const std::map<std::string, std::filesystem::path>& Setting::files() const { return document_->files; }

Formula<double> Setting::formula() const {
  if (isStoredField()) return storedFormulas(1).front();
  const Value::Scalar& scalar = value().scalar;
  Formula<double> result;
  if (const auto* const whole = std::get_if<std::int64_t>(&scalar)) {
    result = static_cast<double>(*whole);
  } else if (const auto* const real = std::get_if<double>(&scalar)) {
    result = *real;
  } else if (const auto* const source = std::get_if<std::string>(&scalar)) {
    try {
      result = toFormula(Expression(*source, document_->parameters, document_->tables));
    } catch (const InputError& error) {
      refuse(fmt::format("= {} is not a valid expression: {}", shown(), error.what()));
    }
    for (const std::string& used : Expression::namesIn(*source, document_->tables))
      document_->unusedNewParameters.erase(used);
  } else {
    refuse("must be a number or an expression, not " + shown());
  }
  const bool constant = !result.variesInSpace() && !result.variesInTime();
  if (constant && !(std::abs(result({}, 0)) <= largestNumber)) {
    refuse(fmt::format("must be a finite number within ±{}, not {}", largestNumber, shown()));
  }
  return result;
}

double Setting::number() const {
  if (isStoredField()) refuse("must be a number or an expression, not " + shown());
  const Formula<double> given = formula();
  if (given.variesInSpace() || given.variesInTime()) refuse("is one number, so it cannot depend on x, y, z or t");
  return given({}, 0);
}

double Setting::positive() const {
  const double given = number();
  if (given <= 0) refuse(fmt::format("must be positive, not {}", given));
  if (given < 1 / largestNumber) refuse(fmt::format("must be at least {:g}, not {}", 1 / largestNumber, given));
  return given;
}

double Setting::nonNegative() const {
  const double given = number();
  if (given < 0) refuse(fmt::format("must not be negative, and is {}", given));
  return given;
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
  const double given = number();
  const double whole = std::round(given);
  // An expression such as "0.3 / 0.1" misses its integer by round-off.
  const bool isWhole = std::abs(given - whole) <= 1e-14 * std::abs(whole);
  if (!isWhole || whole < static_cast<double>(least) || whole > static_cast<double>(most)) {
    refuse(fmt::format("must be a whole number from {} to {}, not {}", least, most, given));
  }
  return static_cast<std::int64_t>(whole);
}

std::vector<Setting> Setting::components(int dimensions) const {
  if (value().kind != Value::Kind::list || std::ssize(value().items) != dimensions) {
    refuse(fmt::format("must be a list of {0} numbers in a {0}-D run, not {1}", dimensions, shown()));
  }
  return items();
}

Point Setting::point(int dimensions) const {
  const std::vector<Setting> parts = components(dimensions);
  return {parts[0].number(), parts[1].number(), dimensions == 3 ? parts[2].number() : 0};
}

Cell Setting::counts(int dimensions) const {
  constexpr std::int64_t most = std::int64_t{1} << 40;
  const std::vector<Setting> parts = components(dimensions);
  return {parts[0].integer(1, most), parts[1].integer(1, most), dimensions == 3 ? parts[2].integer(1, most) : 1};
}

Formula<Point> Setting::vectorFormula(int dimensions) const {
  std::vector<Formula<double>> parts;
  if (isStoredField()) {
    parts = storedFormulas(dimensions);
  } else {
    for (const Setting& part : components(dimensions)) parts.push_back(part.formula());
  }
  parts.resize(3);
  return detail::vectorFormula(parts[0], parts[1], parts[2]);
}

}  // namespace coppice::detail
