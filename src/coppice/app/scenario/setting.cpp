// How a Setting finds its place, checks keys and words its refusals. setting_values.cpp reads the values.
#include "coppice/app/scenario/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "coppice/app/scenario/document.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

bool contains(const Words& words, const std::string& word) { return std::ranges::find(words, word) != words.end(); }

Value asComputed(Value value) {
  value.line = Value::computed;
  for (Value& item : value.items) item = asComputed(std::move(item));
  return value;
}

}  // namespace

Setting Setting::parent() const {
  Setting above = *this;
  above.path_.pop_back();
  return above;
}

Setting Setting::child(const std::string& keyOrIndex) const {
  Setting below = *this;
  below.path_.push_back(keyOrIndex);
  return below;
}

Value* Setting::find() const {
  Value* value = &document_->root;
  for (const std::string& part : path_) {
    value = value->kind == Value::Kind::list ? &value->items.at(std::stoul(part)) : value->find(part);
    if (value == nullptr) break;
  }
  return value;
}

const Value& Setting::value() const {
  const Value* const found = find();
  if (found == nullptr) refuseAsMissing();
  return *found;
}

bool Setting::isList() const { return exists() && value().kind == Value::Kind::list; }

Setting Setting::operator[](const std::string& key) const {
  if (exists() && value().kind != Value::Kind::table) refuse("must be a table of keys, not " + shown());
  document_->knownKeys[path_].insert(key);
  return child(key);
}

Setting Setting::orElse(const Value& fallback) const {
  if (exists()) return *this;
  const std::string dotted = fmt::to_string(fmt::join(path_, "."));
  const auto& earlier = document_->earlierDefaults;
  const Value chosen = earlier && earlier->contains(dotted) ? asComputed(earlier->at(dotted)) : fallback;
  replace(chosen);
  if (chosen.kind != Value::Kind::table) document_->defaults[dotted] = chosen;
  return *this;
}

Setting Setting::orElse(const Value& fallback, const Value& before) const {
  return orElse(document_->earlierDefaults ? before : fallback);
}

Value Setting::defaults() const {
  Value table = Value::table();
  for (const auto& [dotted, value] : document_->defaults) {
    table.keys.push_back(dotted);
    table.items.push_back(value);
  }
  return table;
}

void Setting::keepDefaults(Value earlier) const {
  auto& kept = document_->earlierDefaults.emplace();
  for (std::size_t i = 0; i < earlier.keys.size(); ++i) kept[earlier.keys[i]] = std::move(earlier.items[i]);
}

std::function<void()> Setting::mark() const {
  return [document = document_, root = document_->root, defaults = document_->defaults] {
    document->root = root;
    document->defaults = defaults;
    document->earlierDefaults.reset();
  };
}

void Setting::replace(Value value) const {
  if (Value* const old = find()) {
    value.line = old->line;
    *old = std::move(value);
  } else {
    parent().orElse(Value::table()).find()->set(key(), std::move(value));
  }
}

void Setting::knowKeys(const Words& keys) const {
  for (const std::string& known : keys) (*this)[known];
}

void Setting::allowOnly(const Words& keys) const {
  knowKeys(keys);
  if (!exists()) return;
  for (const std::string& given : value().keys) {
    if (!contains(keys, given)) child(given).refuseAsUnknown(keys);
  }
}

void Setting::refuseUnknownKeys() const {
  if (isList()) {
    for (const Setting& item : items()) item.refuseUnknownKeys();
    return;
  }
  const std::set<std::string>& known = document_->knownKeys[path_];
  for (const std::string& given : value().keys) {
    if (!known.contains(given)) child(given).refuseAsUnknown({known.begin(), known.end()});
    child(given).refuseUnknownKeys();
  }
  if (path_ == Words{"parameters"} && !document_->unusedNewParameters.empty()) {
    const std::set<std::string>& unused = document_->unusedNewParameters;
    Words others;
    std::ranges::set_difference(known, unused, std::back_inserter(others));
    child(*unused.begin()).refuseAsUnknown(others);
  }
}

std::optional<Setting> Setting::atMostOneOf(const Words& keys) const {
  const auto isOverride = [&](const std::string& key) {
    return (*this)[key].exists() && child(key).value().line == Value::fromCommandLine;
  };
  const bool overridden = std::ranges::any_of(keys, isOverride);
  std::optional<Setting> chosen;
  for (const std::string& key : keys) {
    if (overridden && !isOverride(key)) find()->erase(key);
    if (!(*this)[key].exists()) continue;
    if (chosen) child(key).refuse(fmt::format("conflicts with {}; give only one", inQuotes(chosen->name())));
    chosen = child(key);
  }
  return chosen;
}

Setting Setting::oneOf(const Words& keys) const {
  const std::optional<Setting> chosen = atMostOneOf(keys);
  if (!chosen) refuse("needs one of the keys " + alternatives(keys));
  return *chosen;
}

std::vector<Setting> Setting::items() const {
  if (!exists()) return {};
  if (!isList()) refuse("must be a list in square brackets, not " + shown());
  std::vector<Setting> entries;
  const std::size_t count = value().items.size();
  entries.reserve(count);
  for (std::size_t i = 0; i < count; ++i) entries.push_back(child(std::to_string(i)));
  return entries;
}

std::vector<Setting> Setting::namedEntries(const Words& keys) const {
  constexpr std::size_t longestName = 200;
  if (exists() && !isList()) refuse(fmt::format("must be a list of tables, each headed [[{}]]", key()));
  std::vector<Setting> entries = items();
  std::set<std::string> names;
  for (const Setting& entry : entries) {
    entry.allowOnly(keys);
    const Setting given = entry["name"].orElse(fmt::format("{}{}", key(), names.size() + 1));
    const std::string text = given.text();
    const bool printable = std::ranges::none_of(text, [](unsigned char letter) { return letter < ' '; });
    if (text.empty() || text.size() > longestName || !printable) {
      given.refuse(fmt::format("must have 1 to {} bytes, and no control characters", longestName));
    }
    if (!names.insert(text).second) given.refuse(fmt::format("is a duplicate: each {} needs its own name", key()));
  }
  return entries;
}

std::string Setting::where() const {
  const int line = exists() ? value().line : Value::computed;
  if (path_.empty()) return document_->file.string();
  if (line == Value::computed) return parent().where();
  return document_->file.string() + (line == Value::fromCommandLine ? " with --set" : fmt::format(":{}", line));
}

std::string Setting::name() const {
  if (path_.size() <= 1) return path_.empty() ? "" : key();
  if (!parent().isList()) return parent().name() + "." + key();
  const std::string* const entryName = value().entryName();
  if (entryName == nullptr || entryName->empty()) return fmt::format("{}[{}]", parent().name(), key());
  return fmt::format("{}.{}", parent().name(), *entryName);
}

std::string Setting::shown() const {
  constexpr std::size_t longest = 80;
  const std::string text = toInlineToml(value());
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

std::string Setting::about(const std::string& statement) const {
  return fmt::format("{}: {} {}", where(), inQuotes(name()), statement);
}

void Setting::refuse(const std::string& statement) const { throw InputError(about(statement)); }

void Setting::refuseAsUnknown(const Words& candidates) const {
  throw InputError(fmt::format("{}: unknown key {}{}", where(), inQuotes(name()), suggestion(key(), candidates)));
}

void Setting::refuseAsMissing() const {
  Setting absent = *this;
  while (!absent.parent().exists()) absent = absent.parent();
  const Setting table = absent.parent();
  for (const std::string& given : table.find()->keys) {
    const bool known = document_->knownKeys[table.path_].contains(given);
    if (!known && nearest(given, {absent.key()})) table.child(given).refuseAsUnknown({absent.key()});
  }
  refuse("is missing");
}

}  // namespace coppice::detail
