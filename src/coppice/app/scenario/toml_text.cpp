#include "coppice/app/scenario/toml_text.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

[[noreturn]] void refuseNesting(const std::string& source, std::size_t line) {
  throw InputError(fmt::format("{}:{}: tables and lists may nest at most {} deep", source, line, maxTomlNesting));
}

/// Of the string that `text` starts with, quotes included.
std::size_t lengthOfString(std::string_view text) {
  const char quote = text.front();
  const std::string marks(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = marks.size();
  while (at < text.size() && !text.substr(at).starts_with(marks)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A string of several lines may end in quotes of its own.
  return std::min(marks.size() == 1 ? at + 1 : text.find_first_not_of(quote, at), text.size());
}

/// toml++ bounds the nesting of values, but recurses once for every dot of a key.
void refuseEndlessKeys(std::string_view text, const std::string& source) {
  int dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    if (letter == '.' && ++dots > maxTomlNesting)
      refuseNesting(source, 1 + std::ranges::count(text.substr(0, at), '\n'));
    if (letter == '#') {
      at = text.find('\n', at);
    } else {
      at += letter == '"' || letter == '\'' ? lengthOfString(text.substr(at)) : 1;
    }
  }
}

/// For what editors, word processors and locales put into a line, where toml++ says only what it expected.
std::string likelyCause(std::string_view text, const toml::parse_error& error) {
  for (auto line = error.source().begin.line; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const auto says = [&](std::string_view part) { return error.description().find(part) != std::string_view::npos; };
  if (says("utf-8")) return "; save the file as UTF-8";
  if (says("escape") || says("unicode scalar")) return "; write a path with / in place of \\";
  if (says("saw ','")) return "; decimals are written with a point";
  if (text.find('\r') + 1 < text.size() && holds("\r")) return "; save the file with LF or CRLF line ends";
  if (holds("\u00A0")) return "; the line holds a no-break space, so type a plain one";
  if (std::ranges::any_of(std::array{"\u201C", "\u201D", "\u201E", "\u2018", "\u2019", "\u2013", "\u2212"}, holds)) {
    return "; the line holds typographic quotes or dashes, so type plain ones";
  }
  return "";
}

Value convert(const toml::node& node, const std::string& source, int depth) {
  const auto line = node.source().begin.line;
  if (depth > maxTomlNesting) refuseNesting(source, line);
  Value value;
  if (const toml::table* const table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, item] : *table) entries.emplace_back(&key, &item);
    std::ranges::sort(entries,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    value = Value::table();
    for (const auto& [key, item] : entries) {
      value.keys.emplace_back(key->str());
      value.items.push_back(convert(*item, source, depth + 1));
    }
  } else if (const toml::array* const array = node.as_array()) {
    value = Value::list();
    for (const toml::node& item : *array) value.items.push_back(convert(item, source, depth + 1));
  } else if (const auto* const text = node.as_string()) {
    value = text->get();
  } else if (const auto* const integer = node.as_integer()) {
    value = integer->get();
  } else if (const auto* const real = node.as_floating_point()) {
    value = real->get();
  } else if (const auto* const flag = node.as_boolean()) {
    value = flag->get();
  } else {
    throw InputError(fmt::format("{}:{}: no key takes a date or a time of day; put text in quotes", source, line));
  }
  value.line = static_cast<int>(line);
  return value;
}

struct ScalarToToml {
  std::string operator()(std::monostate /*null*/) const { throw UsageError("TOML has no empty value"); }
  std::string operator()(const auto& flagOrInteger) const { return fmt::to_string(flagOrInteger); }
  std::string operator()(double real) const {
    const std::string text = fmt::to_string(real);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  std::string operator()(const std::string& text) const {
    const toml::value<std::string> node(text);
    std::ostringstream stream;
    stream << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return stream.str();
  }
};

std::string keyText(const std::string& key) {
  const auto isBare = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; };
  return !key.empty() && std::ranges::all_of(key, isBare) ? key : ScalarToToml{}(key);
}

std::string assignment(const std::string& key, const Value& value) {
  return keyText(key) + " = " + toInlineToml(value);
}

std::string section(const std::string& header, const Value& table) {
  std::string text = "\n" + header + "\n";
  for (std::size_t i = 0; i < table.items.size(); ++i) text += assignment(table.keys[i], table.items[i]) + '\n';
  return text;
}

bool isTable(const Value& value) { return value.kind == Value::Kind::table; }

}  // namespace

Value parseToml(std::string_view text, const std::string& source) {
  refuseEndlessKeys(text, source);
  try {
    return convert(toml::parse(text), source, 0);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: not valid TOML at column {}: {}{}", source, error.source().begin.line,
                                 error.source().begin.column, error.description(), likelyCause(text, error)));
  }
}

std::string toToml(const Value& table) {
  std::string plain;
  std::string sections;
  for (std::size_t i = 0; i < table.items.size(); ++i) {
    const Value& item = table.items[i];
    const std::string key = keyText(table.keys[i]);
    if (isTable(item)) {
      sections += section(fmt::format("[{}]", key), item);
    } else if (!item.items.empty() && std::ranges::all_of(item.items, isTable)) {
      for (const Value& entry : item.items) sections += section(fmt::format("[[{}]]", key), entry);
    } else {
      plain += assignment(table.keys[i], item) + '\n';
    }
  }
  return plain + sections;
}

std::string toInlineToml(const Value& value) {
  if (value.kind == Value::Kind::scalar) return std::visit(ScalarToToml{}, value.scalar);
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    parts.push_back(isTable(value) ? assignment(value.keys[i], value.items[i]) : toInlineToml(value.items[i]));
  }
  return isTable(value) ? fmt::format("{{ {} }}", fmt::join(parts, ", ")) : fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace coppice::detail
