#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "coppice/field/forest_field.hpp"

namespace coppice::detail {

/// A field that `App::addField` has made.
struct AppField {
  std::variant<ForestField<double>, ForestField<float>, ForestField<std::int32_t>, ForestField<std::uint8_t>> values;
  CellData data;
  std::string initialDigest;  ///< Of what the scenario gave it, at the start of an adaptive run.

  /// Calls `visit` with the field, unless it holds integers.
  template <class Visit>
  void ifReal(const Visit& visit) const {
    std::visit(
        [&]<class T>(const ForestField<T>& field) {
          if constexpr (std::is_floating_point_v<T>) visit(field);
        },
        values);
  }
};

/// The field's name, with each component's number if there are several.
inline std::vector<std::string> componentNames(const std::string& field, int components) {
  std::vector<std::string> names(components, field);
  for (int f = 0; f < components && components > 1; ++f) names[f].append("_").append(std::to_string(f));
  return names;
}

}  // namespace coppice::detail
