#include "coppice/app/scenario/scenario_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <set>

#include "coppice/app/scenario/toml_text.hpp"

namespace coppice::detail {
namespace {

std::optional<double> numberOf(const Value& value) {
  if (const auto* const whole = std::get_if<std::int64_t>(&value.scalar)) return static_cast<double>(*whole);
  if (const auto* const real = std::get_if<double>(&value.scalar)) return *real;
  return std::nullopt;
}

bool isSameScalar(const Value& a, const Value& b) {
  const auto* const first = std::get_if<std::string>(&a.scalar);
  const auto* const second = std::get_if<std::string>(&b.scalar);
  if (first != nullptr && second != nullptr && first->starts_with('/') && second->starts_with('/')) {
    return std::filesystem::path(*first).filename() == std::filesystem::path(*second).filename();
  }
  return a.scalar == b.scalar || (numberOf(a) && numberOf(a) == numberOf(b));
}

class Comparison {
 public:
  explicit Comparison(const Words& freeKeys) : freeKeys_(freeKeys) {}

  std::optional<std::string> ofScenarios(const Value& earlier, const Value& present) {
    compare("", &earlier, &present);
    const auto parameter = [](const Value& scenario, const std::string& name) {
      const Value* const table = scenario.find("parameters");
      return table != nullptr ? table->find(name) : nullptr;
    };
    // Comparing a parameter may add those that it uses.
    for (std::size_t i = 0; i < used_.size(); ++i) {
      const std::string name = used_[i];
      compare("parameters." + name, parameter(earlier, name), parameter(present, name));
    }
    return change_;
  }

 private:
  void compare(const std::string& name, const Value* earlier, const Value* present) {
    if (change_ || earlier == present || name == "parameters" || isAmong(name, freeKeys_)) return;
    const auto isTable = [](const Value* value) { return value == nullptr || value->kind == Value::Kind::table; };
    if (isTable(earlier) && isTable(present)) {
      compareTables(name, earlier != nullptr ? *earlier : Value::table(),
                    present != nullptr ? *present : Value::table());
    } else if (earlier == nullptr || present == nullptr) {
      if (present == nullptr || present->line != Value::computed) note(name, earlier, present);
    } else if (earlier->kind != present->kind || earlier->items.size() != present->items.size() ||
               !isSameScalar(*earlier, *present)) {
      note(name, earlier, present);
    } else {
      noteNamesIn(*present);
      for (std::size_t i = 0; i < present->items.size(); ++i) {
        const std::string* const entry = present->items[i].entryName();
        compare(entry != nullptr ? name + "." + *entry : fmt::format("{}[{}]", name, i), &earlier->items[i],
                &present->items[i]);
      }
    }
  }

  void compareTables(const std::string& name, const Value& earlier, const Value& present) {
    Words keys = present.keys;
    std::ranges::copy_if(earlier.keys, std::back_inserter(keys), [&](const auto& key) { return !present.find(key); });
    for (const std::string& key : keys) {
      compare(name.empty() ? key : fmt::format("{}.{}", name, key), earlier.find(key), present.find(key));
    }
  }

  void noteNamesIn(const Value& value) {
    const auto* const text = std::get_if<std::string>(&value.scalar);
    if (text == nullptr || text->starts_with('/')) return;
    std::string word;
    for (const char letter : *text + " ") {
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
        word += letter;
        continue;
      }
      if (seen_.insert(word).second) used_.push_back(word);
      word.clear();
    }
  }

  void note(const std::string& name, const Value* earlier, const Value* present) {
    const auto shown = [](const Value* value) -> std::string {
      constexpr std::size_t longest = 80;
      return value == nullptr ? "not given" : toInlineToml(*value).substr(0, longest);
    };
    change_ = fmt::format("{} was {} and is now {}", inQuotes(name), shown(earlier), shown(present));
  }

  const Words& freeKeys_;
  Words used_;  ///< Every word of the texts so far, as any may name a parameter.
  std::set<std::string> seen_;
  std::optional<std::string> change_;
};

}  // namespace

bool isAmong(const std::string& name, const Words& keys) {
  return std::ranges::any_of(keys, [&](const std::string& key) { return name == key || name.starts_with(key + "."); });
}

std::optional<std::string> firstChange(const Value& earlier, const Value& present, const Words& freeKeys) {
  return Comparison(freeKeys).ofScenarios(earlier, present);
}

}  // namespace coppice::detail
