#include "coppice/app/run/field_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "coppice/app/run/field_settings.hpp"
#include "coppice/halo/faces.hpp"
#include "coppice/transfer/regrid.hpp"

namespace coppice::detail {
namespace {

/// Names become keys of the scenario, which `--set` must be able to reach, and columns of CSV files.
void checkName(const std::string& name, const Words& taken) {
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || !std::ranges::all_of(name, isPlain)) {
    throw UsageError(fmt::format("a field's name is made of letters, digits and \"_\", unlike {}", inQuotes(name)));
  }
  if (std::ranges::count(taken, lowerCase(name), lowerCase) > 0) {
    throw UsageError(fmt::format("the app already has a field named {}", inQuotes(name)));
  }
}

}  // namespace

AppField& FieldList::add(const std::string& name, ElementType type, const FieldOptions& options, const Forest& forest,
                         Device device, const Setting& scenario, const Domain& domain, const Words& taken) {
  checkName(name, names());
  checkName(name, taken);
  visitElementType(type, [&]<class T>(T /*zero*/) {
    const ForestField<T> field(forest, device, options);
    fields_.push_back({field, field.cellData(name)});
  });
  setInitialValues(fields_.back(), scenario["initial"], domain);
  setFaces(fields_.back(), scenario["boundary"], domain);
  return fields_.back();
}

void FieldList::moveTo(const Forest& forest) {
  for (const AppField& field : fields_) {
    std::visit([&](const auto& values) { coppice::regrid(values, forest); }, field.values);
  }
}

void FieldList::restrictLevels() {
  for (const AppField& field : fields_) {
    std::visit([](const auto& values) { coppice::restrictLevels(values); }, field.values);
  }
}

void FieldList::setTime(double time) {
  for (const AppField& field : fields_) {
    field.ifReal([&](auto& values) { setFaceTime(values, time); });
  }
}

const AppField& FieldList::named(const std::string& name) const {
  return *std::ranges::find(fields_, name, [](const AppField& field) { return field.data.name; });
}

Words FieldList::names() const {
  Words names;
  for (const AppField& field : fields_) names.push_back(field.data.name);
  return names;
}

void FieldList::registerState(StateRegistry& state) const {
  for (const AppField& field : fields_) state.add(field.data);
}

FieldBytes::FieldBytes(const Cell& blockCells, ElementType type, const FieldOptions& options) {
  const std::size_t size = visitElementType(type, [](auto zero) { return sizeof(zero); });
  buffer = static_cast<double>(FieldShape(blockCells, size, options).allocatedElements()) * static_cast<double>(size);
  // A sweep that reads and writes a field keeps a second buffer. Integers are mostly masks, which none writes.
  all = (type == ElementType::float32 || type == ElementType::float64 ? 2 : 1) * buffer;
}

std::string digestOf(const AppField& field) {
  return std::visit(
      [&](const auto& values) {
        coppice::restrictLevels(values);
        StateRegistry state(values.forest());
        state.add(field.data);
        return state.digest();
      },
      field.values);
}

}  // namespace coppice::detail
