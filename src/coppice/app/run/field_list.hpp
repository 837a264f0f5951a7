#pragma once

#include <string>
#include <vector>

#include "coppice/app/run/app_field.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// The fields that an app has added, all on one forest. What is not const is collective.
class FieldList {
 public:
  /// With the values and the faces that the scenario gives it. Throws a UsageError for a name that is unfit, or that
  /// another field or one of `taken` has.
  AppField& add(const std::string& name, ElementType type, const FieldOptions& options, const Forest& forest,
                Device device, const Setting& scenario, const Domain& domain, const Words& taken = {});
  void moveTo(const Forest& forest);
  /// Brings split blocks up to date, for all that reads cell data.
  void restrictLevels();
  /// That which their faces see.
  void setTime(double time);

  const std::vector<AppField>& fields() const { return fields_; }
  const AppField& named(const std::string& name) const;
  Words names() const;
  void registerState(StateRegistry& state) const;

 private:
  std::vector<AppField> fields_;
};

/// What one buffer of a field takes in a block, and all that the field and its sweeps take.
struct FieldBytes {
  FieldBytes(const Cell& blockCells, ElementType type, const FieldOptions& options);

  double buffer;
  double all;
};

/// Of its leaves' values. Collective.
std::string digestOf(const AppField& field);

}  // namespace coppice::detail
