#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "coppice/app/scenario/document.hpp"
#include "coppice/app/scenario/field_file.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/io/stored/field_sampler.hpp"

// How a Setting takes a field from a file or from another run.
namespace coppice::detail {
namespace {

void requireFinite(const StoredField& field) {
  for (const FieldPiece& piece : field.pieces) {
    piece.cells.forEach([&](const Cell& cell) {
      for (int component = 0; component < field.components; ++component) {
        if (std::isfinite(piece.at(cell, component))) continue;
        throw InputError(fmt::format("{} holds {} in the cell with x, y, z = {}, {}, {}; all values must be finite",
                                     field.files.front().string(), piece.at(cell, component), cell.x, cell.y, cell.z));
      }
    });
  }
}

/// To within a cell of either grid. A single layer stands for all others.
void requireCover(const StoredField& field, const Setting::Space& space) {
  const BoundingBox own = field.bounds();
  const BoundingBox domain = space.grid.bounds();
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = 1.001 * std::max(field.spacing[axis], space.grid.spacing);
    if (field.cells.size()[axis] == 1 ||
        (own.min[axis] < domain.min[axis] + slack && own.max[axis] > domain.max[axis] - slack))
      continue;
    throw InputError(fmt::format(
        R"({} spans {} m, and the domain {}. As the table {{ file = "…", extend = true }} it goes on beyond its edges, and with "min" and "max" it lies elsewhere)",
        field.files.front().string(), toText(own), toText(domain)));
  }
}

/// The axes on which the field has the period of the domain.
std::array<bool, 3> periodicAxesOf(const StoredField& field, const Setting::Space& space) {
  std::array<bool, 3> periodic = space.periodic;
  for (int axis = 0; axis < 3; ++axis) {
    const double period = space.grid.spacing * space.grid.cells.as<double>()[axis];
    const double own = field.spacing[axis] * field.cells.size().as<double>()[axis];
    periodic.at(axis) &=
        std::abs(std::remainder(period, own)) < 0.01 * field.spacing[axis] && field.cells.size()[axis] > 1;
  }
  return periodic;
}

BoundingBox readPlace(const Setting& table, const Setting::Space& space) {
  BoundingBox box{table["min"].point(space.dimensions), table["max"].point(space.dimensions)};
  if (space.dimensions == 2) box.min.z = -(box.max.z = space.grid.spacing / 2);
  if (componentMin(box.min, box.max) != box.min || product(box.max - box.min) == 0)
    table["max"].refuse(R"(must exceed "min" along every axis)");
  return box;
}

}  // namespace

void Setting::defineSpace(const Space& space) const { document_->space = space; }

bool Setting::lacksInitialState() const { return document_->lacksInitialState; }

std::vector<std::filesystem::path> Setting::inputs() const {
  std::vector<std::filesystem::path> paths = document_->otherInputs;
  for (const auto& entry : document_->files) paths.push_back(entry.second);
  return paths;
}

bool Setting::isStoredField() const {
  if (!exists() || !document_->space) return false;
  const auto* const source = std::get_if<std::string>(&value().scalar);
  return source != nullptr ? FieldFile::isFieldFileName(*source) : value().kind == Value::Kind::table;
}

/// `fluid.velocity`, `fluid.pressure`, any `initial`, and all in [initial], or a component of one.
bool Setting::isInitialValue() const {
  const bool isOfFluid = path_.size() > 1 && path_[0] == "fluid" && (path_[1] == "velocity" || path_[1] == "pressure");
  return isOfFluid || std::ranges::count(path_, "initial") > 0 || key() == "initial_temperature";
}

Words Setting::storedFieldNames() const {
  const std::filesystem::path path = resolvedPath();
  try {
    return FieldFile(path).names();
  } catch (const InputError& error) {
    refuse(std::string("cannot be used: ") + error.what());
  }
}

std::vector<Formula<double>> Setting::storedFormulas(int components) const {
  if (value().kind != Value::Kind::table) {
    replace(Value::table({{"file", value()}}));
  }
  allowOnly({"file", "run", "array", "field", "min", "max", "extend"});
  const Space& space = document_->space.value();
  const Setting source = oneOf({"file", "run"});
  const std::filesystem::path path = source.resolvedPath();
  const bool isPlaced = (*this)["min"].exists() || (*this)["max"].exists();
  const std::optional<BoundingBox> place = isPlaced ? std::optional(readPlace(*this, space)) : std::nullopt;
  const bool extends = (*this)["extend"].exists() && (*this)["extend"].flag();
  const std::optional<Setting> nameKey = atMostOneOf({"array", "field"});
  const std::string usual =
      key() == "initial" ? parent().key() : (key() == "initial_temperature" ? "temperature" : key());
  const std::string given = nameKey ? nameKey->text() : "";

  StoredField field;
  try {
    const FieldFile file(path);
    const bool isUsual = !nameKey && (file.isRun() || std::ranges::count(file.names(), usual) > 0);
    field = file.read(isUsual ? usual : given, components, space, isPlaced);
    if (place) field.span(*place);
    if (!extends) requireCover(field, space);
    requireFinite(field);
  } catch (const InputError& error) {
    // The state of a restart is in its checkpoint.
    if (!isInitialValue() || !document_->earlierDefaults) refuse(std::string("cannot be used: ") + error.what());
    document_->lacksInitialState = true;
    return std::vector(components, Formula<double>([](const Point&, double) { return 0.0; }, {.time = false}));
  }
  if (!isInitialValue()) document_->files[source.name()] = field.files.front();
  document_->otherInputs.insert(document_->otherInputs.end(), field.files.begin(), field.files.end());

  const FieldSampler::Options options{periodicAxesOf(field, space), components > 1 || usual == "pressure"};
  const auto sampler = std::make_shared<const FieldSampler>(std::move(field), options);
  std::vector<Formula<double>> formulas;
  formulas.reserve(components);
  for (int component = 0; component < components; ++component) {
    formulas.emplace_back([sampler, component](const Point& at, double /*time*/) { return (*sampler)(at, component); },
                          Dependence{.time = false});
  }
  return formulas;
}

}  // namespace coppice::detail
