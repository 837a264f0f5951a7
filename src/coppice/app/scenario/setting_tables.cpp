// How the entries of [table] become functions in expressions.
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "coppice/app/scenario/document.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

CurveFormat readFormat(const Setting& table) {
  CurveFormat format;
  if (table["decimal"].exists()) format.decimalMark = table["decimal"].choice({".", ","}).front();
  if (!table["columns"].exists()) return format;
  const std::vector<Setting> columns = table["columns"].items();
  if (columns.size() != 2) table["columns"].refuse("must number the columns of the time and the value, as in [1, 2]");
  constexpr std::int64_t mostColumns = 1 << 14;
  format.columns = {static_cast<int>(columns[0].integer(1, mostColumns) - 1),
                    static_cast<int>(columns[1].integer(1, mostColumns) - 1)};
  return format;
}

std::string readText(const std::filesystem::path& file) {
  constexpr std::uintmax_t mostBytes = 1 << 26;
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(file, error);
  if (error) throw InputError(error.message());
  if (bytes > mostBytes) throw InputError(fmt::format("a table may hold at most {} MiB", mostBytes >> 20));
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError("it cannot be opened");
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

Curve readCurve(const Setting& table) {
  table.allowOnly({"file", "period", "decimal", "columns"});
  const std::filesystem::path file = table["file"].file();
  const CurveFormat format = readFormat(table);
  Curve curve;
  try {
    curve = parseCurve(readText(file), format);
  } catch (const InputError& error) {
    table["file"].refuse(fmt::format("cannot be used: {}: {}", file.string(), error.what()));
  }
  if (!table["period"].exists()) return curve;
  curve.period = table["period"].positive();
  // A little over is a last row that starts the next cycle. Far over is a file in milliseconds.
  if (const double span = curve.times.back() - curve.times.front(); span > 100 * curve.period) {
    table["period"].refuse(
        fmt::format("is {:g}, but the file's times span {:g}; both need the same unit", curve.period, span));
  }
  return curve;
}

}  // namespace

void Setting::defineTables() const {
  if (!exists()) return;
  if (value().kind != Value::Kind::table) refuse(fmt::format("must hold tables, each headed [{}.NAME]", key()));
  for (const std::string& name : Words(value().keys)) {
    const Setting table = (*this)[name];
    if (!Expression::canNameParameter(name) || document_->parameters.contains(name)) {
      table.refuse(fmt::format("needs another name: {}, or a parameter", Expression::nameRule));
    }
    document_->tables[name] = std::make_shared<const Curve>(readCurve(table));
  }
}

}  // namespace coppice::detail
