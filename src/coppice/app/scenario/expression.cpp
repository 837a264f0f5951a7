#include "coppice/app/scenario/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>
#include <utility>

#include <bit>
#include <cstdint>
#include "coppice/core/detail/mix_bits.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

bool isCoordinate(const std::string& name) { return name == "x" || name == "y" || name == "z"; }

void defineLanguage(mu::Parser& parser, const Tables& tables = {}) {
  // muparser's own `_pi` has only 13 digits.
  parser.ClearConst();
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineFun("floor", +[](double value) { return std::floor(value); });
  parser.DefineFun("ceil", +[](double value) { return std::ceil(value); });
  for (const auto& [name, curve] : tables) {
    const auto call = +[](void* table, double time) { return (*static_cast<const Curve*>(table))(time); };
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): muparser only hands it back.
    parser.DefineFunUserData(name, call, const_cast<Curve*>(curve.get()));
  }
}

/// A hash of the seed and the position. Uniform in [-1, 1).
double noiseAt(const Point& position, double seed) {
  std::uint64_t hash = 0;
  for (const double part : {seed, position.x, position.y, position.z}) {
    // Adding zero turns -0 into 0.
    hash = mixBits((hash ^ std::bit_cast<std::uint64_t>(part + 0.0)) + 0x9e3779b97f4a7c15);
  }
  return static_cast<double>(hash >> 11) * 0x1p-52 - 1;
}

bool isNameLetter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// A parameter or a table may have this name too.
bool callsNoise(const std::string& text, const Tables& tables) {
  for (std::size_t at = text.find("noise("); at != std::string::npos; at = text.find("noise(", at + 1)) {
    if (at == 0 || !isNameLetter(text[at - 1])) return !tables.contains("noise");
  }
  return false;
}

void defineNoise(mu::Parser& parser, Point& position) {
  const auto call = +[](void* place, double seed) { return noiseAt(*static_cast<const Point*>(place), seed); };
  parser.DefineFunUserData("noise", call, &position, /*a_bAllowOpt=*/false);
}

/// muparser would report only an unexpected parenthesis.
void refuseUnknownFunctions(const std::string& text, const mu::Parser& parser) {
  for (std::size_t end = text.find('('); end != std::string::npos; end = text.find('(', end + 1)) {
    std::size_t start = end;
    while (start > 0 && isNameLetter(text[start - 1])) --start;
    const std::string name = text.substr(start, end - start);
    if (name.empty() || std::isdigit(name.front()) != 0 || parser.GetFunDef().contains(name)) continue;
    Words known;
    for (const auto& function : parser.GetFunDef()) known.push_back(function.first);
    const auto close = nearest(name, known);
    throw InputError(
        fmt::format("{} is neither a function nor a table{}", inQuotes(name), close ? suggestion(name, {*close}) : ""));
  }
}

/// muparser would take `x = 1` as an assignment, and so as true.
void refuseAssignments(const std::string& text) {
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const bool endsComparison = at > 0 && std::string_view("<>!=").find(text[at - 1]) != std::string_view::npos;
    if (!endsComparison && text[at + 1] != '=') throw InputError(R"(it holds "="; a comparison is written "==")");
  }
}

}  // namespace

struct Expression::Compiled {
  Compiled(const std::string& text, const Parameters& parameters, const Tables& tables) {
    defineLanguage(parser, tables);
    if (callsNoise(text, tables)) defineNoise(parser, position);
    for (const auto& [name, value] : parameters) parser.DefineConst(name, value);
    parser.DefineVar("x", &position.x);
    parser.DefineVar("y", &position.y);
    parser.DefineVar("z", &position.z);
    parser.DefineVar("t", &time);
    parser.SetExpr(text);
  }

  Point position;
  double time = 0;
  mu::Parser parser;
};

Expression::Expression(std::string text, const Parameters& parameters, const Tables& tables)
    : text_(std::move(text)), tables_(tables) {
  dependence_.space = callsNoise(text_, tables);
  for (const std::string& name : namesIn(text_, tables)) {
    if (isCoordinate(name)) {
      dependence_.space = true;
    } else if (name == "t") {
      dependence_.time = true;
    } else if (const auto found = parameters.find(name); found != parameters.end()) {
      parameters_.insert(*found);
    } else {
      Words known{"pi", "x", "y", "z", "t"};
      for (const auto& parameter : parameters) known.push_back(parameter.first);
      const auto close = nearest(name, known);
      throw InputError(
          fmt::format("{} is not among the [parameters]{}", inQuotes(name), close ? suggestion(name, {*close}) : ""));
    }
  }
  try {
    (*this)({}, 0);
  } catch (const mu::ParserError& error) {
    throw InputError(error.GetMsg());
  }
  if (compiled_->parser.GetNumResults() != 1) throw InputError("it holds a comma; decimals are written with a point");
}

Expression::Expression(const Expression& other)
    : text_(other.text_), parameters_(other.parameters_), tables_(other.tables_), dependence_(other.dependence_) {}

Expression::~Expression() = default;

Words Expression::namesIn(const std::string& text, const Tables& tables) {
  if (text.size() > maxLength) {
    throw InputError(fmt::format("it has {} characters, and the limit is {}", text.size(), maxLength));
  }
  refuseAssignments(text);
  try {
    mu::Parser parser;
    defineLanguage(parser, tables);
    Point position;
    if (callsNoise(text, tables)) defineNoise(parser, position);
    refuseUnknownFunctions(text, parser);
    parser.SetExpr(text);
    Words names;
    for (const auto& variable : parser.GetUsedVar()) names.push_back(variable.first);
    return names;
  } catch (const mu::ParserError& error) {
    throw InputError(error.GetMsg());
  }
}

bool Expression::canNameParameter(const std::string& name) {
  if (name.empty() || std::ssize(name) > mu::MaxLenIdentifier || !std::ranges::all_of(name, isNameLetter)) return false;
  if (std::isdigit(name.front()) != 0 || isCoordinate(name) || name == "t" || name == "pi") return false;
  mu::Parser parser;
  defineLanguage(parser);
  return !parser.GetFunDef().contains(name);
}

double Expression::operator()(const Point& position, double time) const {
  if (!compiled_) compiled_ = std::make_unique<Compiled>(text_, parameters_, tables_);
  compiled_->position = position;
  compiled_->time = time;
  return compiled_->parser.Eval();
}

Formula<double> toFormula(const Expression& expression) {
  const Dependence dependence = expression.dependence();
  if (!dependence.space && !dependence.time) return expression({}, 0);
  return {expression, dependence};
}

Formula<Point> vectorFormula(const Formula<double>& x, const Formula<double>& y, const Formula<double>& z) {
  const auto function = [x, y, z](const Point& position, double time) {
    return Point{x(position, time), y(position, time), z(position, time)};
  };
  const Dependence dependence{.space = x.variesInSpace() || y.variesInSpace() || z.variesInSpace(),
                              .time = x.variesInTime() || y.variesInTime() || z.variesInTime()};
  if (!dependence.space && !dependence.time) return function({}, 0);
  return {function, dependence};
}

}  // namespace coppice::detail
