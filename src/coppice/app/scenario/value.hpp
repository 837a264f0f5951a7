#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "coppice/core/vector3.hpp"

namespace coppice::detail {

/// A scenario or a summary as a tree whose tables keep their order. It keeps the TOML and JSON libraries, which are
/// slow to compile, to one source file each.
struct Value {
  enum class Kind : std::uint8_t { scalar, list, table };
  using Scalar = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

  /// Values of `line` for what no file holds.
  static constexpr int computed = 0;
  static constexpr int fromCommandLine = -1;

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Value(bool flag) : scalar(flag) {}
  Value(int integer) : scalar(std::int64_t{integer}) {}
  Value(std::int64_t integer) : scalar(integer) {}
  Value(double real) : scalar(real) {}
  Value(std::string text) : scalar(std::move(text)) {}
  Value(const char* text) : scalar(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  static Value list(std::vector<Value> items = {});
  static Value table(std::initializer_list<std::pair<std::string, Value>> entries = {});
  /// A list of the first `dimensions` components.
  template <class T>
  static Value vector(const Vector3<T>& v, int dimensions = 3) {
    return dimensions == 2 ? list({v.x, v.y}) : list({v.x, v.y, v.z});
  }

  /// Null unless this is a table with that key.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  /// Replaces or appends an entry of a table.
  Value& set(const std::string& key, Value value);
  void erase(std::string_view key);
  /// The text under "name", by which an entry of a list is known. Null if there is none.
  const std::string* entryName() const;

  Kind kind = Kind::scalar;
  Scalar scalar;
  std::vector<Value> items;       ///< Of a list or a table.
  std::vector<std::string> keys;  ///< Of a table: one for each item.
  int line = computed;
};

}  // namespace coppice::detail
