#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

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

  /// The field's name, and the component's number if there are several.
  std::string nameOf(int component) const {
    return data.components == 1 ? data.name : data.name + "_" + std::to_string(component);
  }
};

}  // namespace coppice::detail
