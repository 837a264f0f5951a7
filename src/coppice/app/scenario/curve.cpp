#include "coppice/app/scenario/curve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "coppice/app/scenario/words.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

struct Row {
  int line = 0;
  Words cells;  ///< The last is not empty.

  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

[[noreturn]] void refuse(const Row& row, const std::string& cause) {
  throw InputError(fmt::format("line {} {}", row.line, cause));
}

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// With one kind of line end, space and minus sign.
std::string plainText(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> replacements{{{"\r\n", "\n"},
                                                                                       {"\r", "\n"},
                                                                                       {"\x1a", ""},
                                                                                       {"\uFEFF", ""},
                                                                                       {"\u00A0", " "},
                                                                                       {"\u202F", " "},
                                                                                       {"\u2019", "'"},
                                                                                       {"\u2212", "-"}}};
  std::string plain;
  while (!text.empty()) {
    const auto* const found =
        std::ranges::find_if(replacements, [&](auto pair) { return text.starts_with(pair.first); });
    plain += found != replacements.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  return plain + '\n';
}

/// A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments.
bool isComment(const Row& row) {
  const std::string& first = row.cells.front();
  return first.starts_with('#') && first != "#N/A" && !first.ends_with('!') && !first.ends_with('?');
}

/// Without empty rows and comments. A space as the separator stands for any run of spaces and tabs.
std::vector<Row> splitRows(std::string_view text, char separator) {
  std::vector<Row> rows;
  Row row{.line = 1};
  std::string cell;
  bool quoted = false;
  for (const char letter : text) {
    const bool blank = letter == ' ' || letter == '\t';
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == '\n' || (!quoted && (letter == separator || (separator == ' ' && blank)))) {
      cell.erase(cell.find_last_not_of(" \t") + 1);
      if (separator != ' ' || !cell.empty()) row.cells.push_back(cell);
      cell.clear();
    } else if (!blank || !cell.empty()) {
      cell += letter;
    }
    if (letter != '\n') continue;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty() && !isComment(row)) rows.push_back(row);
    row = {.line = row.line + 1};
    quoted = false;
  }
  return rows;
}

/// Thousands may be set off by the other mark, a space or an apostrophe.
std::optional<double> toNumber(std::string text, char decimalMark) {
  constexpr std::size_t longest = 400;  // The largest double, written out.
  if (text.size() > longest) return std::nullopt;
  if (text.starts_with('+')) text.erase(0, 1);
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  const std::string groupMarks{decimalMark == '.' ? ',' : '.', ' ', '\''};
  const std::size_t firstMark = text.find_first_not_of("0123456789", first);
  if (firstMark > first && firstMark <= first + 3 && text[first] != '0') {
    for (std::size_t at = firstMark; at < text.size() && groupMarks.find(text[at]) != std::string::npos; at += 3) {
      text.erase(at, 1);
      if (std::min(text.find_first_not_of("0123456789", at), text.size()) != at + 3) return std::nullopt;
    }
  }
  if (text.find_first_of(groupMarks) != std::string::npos) return std::nullopt;
  std::ranges::replace(text, decimalMark, '.');
  double number = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && stop == end && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

bool isNumber(const std::string& cell) { return toNumber(cell, '.') || toNumber(cell, ','); }

bool startsLikeNumber(const std::string& cell) {
  const std::size_t at = cell.find_first_not_of("+-.,");
  return at != std::string::npos && isDigit(cell[at]);
}

bool isTornNumber(const std::string& cell) {
  return cell.find_first_not_of("0123456789+-.eE \t") == std::string::npos && startsLikeNumber(cell) && !isNumber(cell);
}

bool holdsData(const Row& row) { return std::ranges::count_if(row.cells, isNumber) >= 2; }

/// By the separator that gives the most rows of numbers, and then the fewest torn ones: "0,5 0,25" has two
/// numbers between its commas too.
std::vector<Row> rowsOf(std::string_view text) {
  std::vector<Row> best;
  std::pair<std::ptrdiff_t, std::ptrdiff_t> bestScore;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    std::vector<Row> rows = splitRows(text, separator);
    std::pair<std::ptrdiff_t, std::ptrdiff_t> score;
    for (const Row& row : rows) {
      if (!holdsData(row)) continue;
      ++score.first;
      score.second -= std::ranges::count_if(row.cells, isTornNumber);
    }
    if (score > bestScore) best = std::move(rows);
    bestScore = std::max(bestScore, score);
  }
  if (best.empty()) throw InputError("no line holds a time and a value, as two plain numbers");
  return best;
}

bool namesTime(const std::string& heading) {
  const std::string name = lowerCase(heading);
  return name.starts_with("time") || name == "t" || name.starts_with("t ");
}

std::array<int, 2> chooseColumns(const std::vector<Row>& rows, const Row& header) {
  std::vector<int> numeric;
  for (const Row& row : rows) {
    if (row.line <= header.line || !holdsData(row)) continue;
    for (int column = 0; column < std::ssize(row.cells) && numeric.size() <= 2; ++column) {
      if (isNumber(row.cells[column]) && std::ranges::count(numeric, column) == 0) numeric.push_back(column);
    }
    if (numeric.size() == 2) continue;
    refuse(row,
           "has numbers in more than two columns. Choose the time and the value, as in columns = [1, 2]; or, if "
           "commas are both separators and decimal marks, save the file with semicolons");
  }
  const bool swapped = namesTime(header.cell(numeric[1])) && !namesTime(header.cell(numeric[0]));
  return {numeric[swapped ? 1 : 0], numeric[swapped ? 0 : 1]};
}

/// Below the data: a note, or a spreadsheet's row of totals.
bool isRemark(const std::string& time, const std::string& value) {
  if (!isNumber(value)) return !startsLikeNumber(time);
  return std::ranges::any_of(std::array{"total", "sum", "mean", "average"},
                             [label = lowerCase(time)](const char* word) { return label.starts_with(word); });
}

/// Leaves out titles, headers and closing remarks. Any other row stays, so that a broken one is reported.
std::vector<Row> dataRows(const std::vector<Row>& rows, const Row& header, const std::array<int, 2>& columns) {
  const int lastLine = std::ranges::find_if(rows.rbegin(), rows.rend(), holdsData)->line;
  std::vector<Row> data;
  for (const Row& row : rows) {
    if (row.line <= header.line || row.cells == header.cells) continue;
    if (row.line > lastLine && isRemark(row.cell(columns[0]), row.cell(columns[1]))) continue;
    data.push_back({row.line, {row.cell(columns[0]), row.cell(columns[1])}});
  }
  return data;
}

char chooseDecimalMark(const std::vector<Row>& rows, bool hasSemicolons) {
  const Row* doubtfulRow = nullptr;
  std::string doubtful;
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells) {
      const std::optional<double> withPoint = toNumber(cell, '.');
      const std::optional<double> withComma = toNumber(cell, ',');
      if (withPoint.has_value() != withComma.has_value()) return withPoint ? '.' : ',';
      // Only where commas are decimal marks do points set off thousands, and there semicolons separate.
      if (doubtfulRow != nullptr || withPoint == withComma) continue;
      if (!hasSemicolons && cell.find(',') == std::string::npos) continue;
      doubtfulRow = &row;
      doubtful = cell;
    }
  }
  if (doubtfulRow == nullptr) return '.';
  refuse(*doubtfulRow, fmt::format(R"(holds {}, whose mark may set off decimals or thousands; say which is the )"
                                   R"(decimal mark, with decimal = "." or ",")",
                                   inQuotes(doubtful)));
}

/// Some programs, such as SimVascular, start with a line that counts the rows. It would break the rise of the times.
bool countsTheRows(const std::vector<Row>& data, char mark) {
  if (data.size() < 2 || data.front().cell(0) != std::to_string(data.size() - 1)) return false;
  const double first = toNumber(data[1].cell(0), mark).value_or(0);
  return data.front().cell(1).empty() ||
         (first < static_cast<double>(data.size() - 1) && first < toNumber(data.back().cell(0), mark));
}

}  // namespace

double Curve::operator()(double time) const {
  if (period > 0) time -= period * std::floor((time - times.front()) / period);
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
  if (next == 0) return values.front();
  const bool beyond = next == times.size();
  const double gap = (beyond ? times.front() + period : times[next]) - times[next - 1];
  if (gap <= 0) return values.back();
  return std::lerp(values[next - 1], values[beyond ? 0 : next], (time - times[next - 1]) / gap);
}

Curve parseCurve(std::string_view text, const CurveFormat& format) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("it is not plain text; save it as CSV in UTF-8, not as UTF-16 or a workbook");
  }
  const std::vector<Row> rows = rowsOf(plainText(text));
  Row header;
  for (auto row = rows.begin(); !holdsData(*row); ++row) {
    if (std::ranges::none_of(row->cells, isNumber)) header = *row;
  }
  std::vector<Row> data = dataRows(rows, header, format.columns ? *format.columns : chooseColumns(rows, header));
  const char mark =
      format.decimalMark ? *format.decimalMark : chooseDecimalMark(data, text.find(';') != std::string_view::npos);
  if (countsTheRows(data, mark)) data.erase(data.begin());
  const auto number = [&](const Row& row, int column) {
    const std::optional<double> value = toNumber(row.cell(column), mark);
    if (value) return *value;
    const char* const what = column == 0 ? "time" : "value";
    if (row.cell(column).empty()) refuse(row, fmt::format("has no {}", what));
    refuse(row, fmt::format(R"(has the {} {}, which is not a number with the decimal mark "{}")", what,
                            inQuotes(row.cell(column)), mark));
  };

  Curve curve;
  for (const Row& row : data) {
    curve.times.push_back(number(row, 0));
    curve.values.push_back(number(row, 1));
  }
  if (std::ranges::is_sorted(curve.times, std::greater{}) && curve.times.back() < curve.times.front()) {
    std::ranges::reverse(curve.times);
    std::ranges::reverse(curve.values);
  }
  if (const auto fall = std::ranges::is_sorted_until(curve.times); fall != curve.times.end()) {
    const std::string advice =
        fall == curve.times.begin() + 1
            ? fmt::format("if line {} counts the rows, {} follow it, and otherwise sort the rows by time",
                          data.front().line, data.size() - 1)
            : "sort the rows by time";
    refuse(data[fall - curve.times.begin()],
           fmt::format("goes back in time, from {} to {}; {}", *std::prev(fall), *fall, advice));
  }
  return curve;
}

}  // namespace coppice::detail
