#include "coppice/app/scenario/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <optional>

#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/app/scenario/words.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

constexpr const char* quotingRule = "a name with other signs than letters, digits, - and _ goes in double quotes";

/// The table of a document that is one assignment.
std::optional<Value> parseAssignment(const std::string& key, const std::string& value) {
  try {
    Value table = parseToml(key + "=" + value, "--set");
    return table.items.size() == 1 ? std::optional(std::move(table)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// A shell strips quotes, so bare words count as text, in a plain list too.
Value parseValue(std::string text) {
  boost::trim(text);
  if (const auto table = parseAssignment("value", text)) return table->items.front();
  const std::string_view structure = "[]{}\"'";
  if (!text.empty() && structure.find(text.front()) == std::string_view::npos) return text;
  if (text.starts_with('[') && text.ends_with(']') && text.find_first_of(structure, 1) == text.size() - 1) {
    Words words;
    boost::split(words, text.substr(1, text.size() - 2), boost::is_any_of(","));
    Value list = Value::list();
    for (const std::string& word : words) list.items.push_back(parseValue(word));
    return list;
  }
  throw InputError("the value is not valid TOML; put the whole argument in single quotes, and text in double quotes");
}

/// The first `=` that follows a whole key ends it; one inside quotes does not.
std::pair<Words, Value> split(const std::string& assignment) {
  for (auto at = assignment.find('='); at != std::string::npos; at = assignment.find('=', at + 1)) {
    const auto table = parseAssignment(assignment.substr(0, at), "0");
    if (!table) continue;
    Words path;
    for (const Value* part = &*table; !part->keys.empty(); part = &part->items.front()) {
      path.push_back(part->keys.front());
    }
    return {path, parseValue(assignment.substr(at + 1))};
  }
  const bool hasValue = assignment.find('=') != std::string::npos;
  throw InputError(
      fmt::format("expected KEY=VALUE, as in run.steps=100{}", hasValue ? fmt::format("; {}", quotingRule) : ""));
}

void markAsOverride(Value& value) {
  value.line = Value::fromCommandLine;
  for (Value& item : value.items) markAsOverride(item);
}

/// The entry of a list with that name, or of a table with that key, which is made if it is missing.
Value& child(Value& parent, const std::string& parentKey, const std::string& key) {
  if (parent.kind == Value::Kind::table) {
    if (Value* const found = parent.find(key)) return *found;
    Value& made = parent.set(key, Value::table());
    markAsOverride(made);
    return made;
  }
  Words names;
  for (Value& entry : parent.items) {
    const std::string* const name = entry.entryName();
    if (name == nullptr) continue;
    if (*name == key) return entry;
    names.push_back(*name);
  }
  const bool wasCut = std::ranges::any_of(names, [&](const std::string& name) { return name.starts_with(key + "."); });
  throw InputError(fmt::format("{} has no entry named {}{}", inQuotes(parentKey), inQuotes(key),
                               wasCut ? fmt::format("; {}", quotingRule) : suggestion(key, names)));
}

}  // namespace

void applyOverride(Value& root, const std::string& assignment) {
  try {
    auto [path, value] = split(assignment);
    markAsOverride(value);
    Value* target = &root;
    std::string parentKey;
    for (const std::string& key : path) {
      target = &child(*target, parentKey, key);
      parentKey = key;
    }
    *target = std::move(value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--set {}: {}", inQuotes(assignment), error.what()));
  }
}

}  // namespace coppice::detail
