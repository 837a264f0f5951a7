#include "coppice/io/mesh/mesh_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

constexpr std::size_t longestNumber = 64;

/// Control characters count as blanks, as some programs pad a file with zeros or end it with Ctrl-Z.
bool isBlank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

bool isLineEnd(char letter) { return letter == '\n' || letter == '\r'; }

template <class Number>
bool parse(std::string_view text, Number& number) {
  if (text.size() > longestNumber) return false;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc{} && end == text.data() + text.size();
}

/// For a number with its comma at `comma`, such as -1,250.
bool mayGroupThousands(std::string_view number, std::size_t comma) {
  const std::size_t first = number.find_first_not_of("+-");
  return number[first] != '0' && comma > first && comma <= first + 3 && number.size() == comma + 4 &&
         number.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

MeshLines::MeshLines(std::string_view text) : rest_(text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError("the text is in UTF-16; save it as ASCII or UTF-8");
  }
  constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(byteOrderMark)) rest_.remove_prefix(byteOrderMark.size());
}

bool MeshLines::next() {
  words_.clear();
  while (words_.empty() && !rest_.empty()) appendLine();
  if (words_.empty() && !doubt_.empty() && decimalMark_ != ',') {
    throw InputError(doubt_ + " has a comma that may set off decimals or thousands; write numbers like 1250 or 1.25");
  }
  return !words_.empty();
}

void MeshLines::appendLine() {
  ++number_;
  std::size_t at = 0;
  while (at < rest_.size() && !isLineEnd(rest_[at])) {
    const std::size_t start = at;
    while (at < rest_.size() && !isBlank(rest_[at])) ++at;
    if (at == start) {
      ++at;
    } else {
      words_.push_back(rest_.substr(start, at - start));
    }
  }
  rest_.remove_prefix(at);
  hasLineEnd_ = !rest_.empty();
  if (hasLineEnd_) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
}

std::string MeshLines::name() const {
  std::string text;
  for (std::size_t word = 1; word < words_.size(); ++word) text.append(word > 1 ? " " : "").append(words_[word]);
  return text;
}

void MeshLines::applyObjSyntax() {
  for (std::size_t word = 0; word < words_.size();) {
    if (words_[word].starts_with('#')) {
      words_.resize(word);
    } else if (word + 1 == words_.size() && words_[word].ends_with('\\')) {
      words_[word].remove_suffix(1);
      if (words_[word].empty()) words_.pop_back();
      word = words_.size();
      appendLine();
    } else {
      ++word;
    }
  }
}

bool MeshLines::is(std::size_t word, std::string_view keyword) const {
  return word < words_.size() && std::ranges::equal(
                                     words_[word], keyword,
                                     [](char letter, char lower) {
                                       return letter == lower ||
                                              std::tolower(static_cast<unsigned char>(letter)) == lower;
                                     });
}

std::int64_t MeshLines::integer(std::string_view text) const {
  std::int64_t number = 0;
  if (!parse(text, number)) fail(quotedWord(text) + " is not a whole number");
  return number;
}

double MeshLines::real(std::string_view text) {
  const auto* const found = std::ranges::find_if(text, [](char letter) { return letter == '.' || letter == ','; });
  const auto at = static_cast<std::size_t>(found - text.begin());
  const char mark = at < text.size() ? text[at] : '\0';
  // Some programs write numbers in their user's locale. A comma at the end is a separator.
  std::string withPoint;
  if (mark == ',' && at + 1 < text.size()) (withPoint = text)[at] = '.';
  double number = 0;
  if (!parse(withPoint.empty() ? text : withPoint, number)) {
    fail(quotedWord(text) + " is not a number; write numbers like -1234.5 or 1.2e-3");
  }
  if (std::isnan(number) || std::abs(number) > std::numeric_limits<float>::max()) {
    fail(quotedWord(text) + " is not a finite number within ±3.4e38");
  }
  if (mark == 0 || mark == decimalMark_) return number;
  if (mark == ',' && mayGroupThousands(text, at)) {
    if (doubt_.empty()) doubt_ = fmt::format("line {}: {}", number_, quotedWord(text));
  } else if (decimalMark_ == 0) {
    decimalMark_ = mark;
  } else {
    fail(quotedWord(text) + " has another decimal mark than the numbers before it");
  }
  return number;
}

Point MeshLines::point(std::size_t first) {
  if (words_.size() < first + 3) fail("a vertex needs three coordinates");
  return {real(words_[first]), real(words_[first + 1]), real(words_[first + 2])};
}

void MeshLines::fail(const std::string& cause) const {
  throw InputError(fmt::format("line {}: {}{}", number_, cause,
                               hasLineEnd_ ? "" : " (the file ends within this line, and may be truncated)"));
}

std::string quotedWord(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return '"' + shown + (word.size() > longest ? "...\"" : "\"");
}

}  // namespace coppice::detail
