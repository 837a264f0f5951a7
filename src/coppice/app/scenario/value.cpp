#include "coppice/app/scenario/value.hpp"

#include <algorithm>

namespace coppice::detail {

Value Value::list(std::vector<Value> items) {
  Value value;
  value.kind = Kind::list;
  value.items = std::move(items);
  return value;
}

Value Value::table(std::initializer_list<std::pair<std::string, Value>> entries) {
  Value value;
  value.kind = Kind::table;
  for (const auto& [key, item] : entries) value.set(key, item);
  return value;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

Value* Value::find(std::string_view key) { return const_cast<Value*>(std::as_const(*this).find(key)); }

Value& Value::set(const std::string& key, Value value) {
  if (Value* const old = find(key)) return *old = std::move(value);
  keys.push_back(key);
  return items.emplace_back(std::move(value));
}

void Value::erase(std::string_view key) {
  const auto found = std::ranges::find(keys, key);
  if (found == keys.end()) return;
  items.erase(items.begin() + (found - keys.begin()));
  keys.erase(found);
}

const std::string* Value::entryName() const {
  const Value* const name = find("name");
  return name != nullptr ? std::get_if<std::string>(&name->scalar) : nullptr;
}

}  // namespace coppice::detail
