#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "coppice/app/scenario/curve.hpp"
#include "coppice/app/scenario/words.hpp"
#include "coppice/core/formula.hpp"

namespace coppice::detail {

using Parameters = std::map<std::string, double>;
using Tables = std::map<std::string, std::shared_ptr<const Curve>>;

/// Arithmetic on `pi`, parameters, tables, `noise(seed)`, `x`, `y`, `z` and `t`. Copies share nothing that changes, and
/// one copy serves one thread.
class Expression {
 public:
  static constexpr std::size_t maxLength = 4096;
  static constexpr const char* nameRule =
      "one of letters, digits and _, that starts with no digit, and is not x, y, z, t, pi or a function";

  /// Throws InputError with the cause alone: the caller knows where the text stands.
  Expression(std::string text, const Parameters& parameters, const Tables& tables = {});
  Expression(const Expression& other);
  Expression& operator=(const Expression&) = delete;
  ~Expression();

  /// The names in `text` other than `pi`, functions and tables. Throws like the constructor.
  static Words namesIn(const std::string& text, const Tables& tables = {});
  /// Whether a name has the form of one, and is not taken by the language.
  static bool canNameParameter(const std::string& name);

  Dependence dependence() const { return dependence_; }
  double operator()(const Point& position, double time) const;

 private:
  struct Compiled;

  std::string text_;
  Parameters parameters_;  ///< Those that the text uses.
  Tables tables_;
  Dependence dependence_{.space = false, .time = false};
  mutable std::unique_ptr<Compiled> compiled_;  ///< Made on first use, so that copying is cheap.
};

/// A constant where the expression depends on neither space nor time.
Formula<double> toFormula(const Expression& expression);

Formula<Point> vectorFormula(const Formula<double>& x, const Formula<double>& y, const Formula<double>& z);

}  // namespace coppice::detail
