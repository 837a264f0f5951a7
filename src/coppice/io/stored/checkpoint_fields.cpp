#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include "coppice/core/error.hpp"
#include "coppice/io/checkpoint/checkpoint_reader.hpp"
#include "coppice/io/stored/stored_field.hpp"

// A flow's fields follow from its state as docs/formats.md says.
namespace coppice::detail {
namespace {

/// A field as a function of a cell's row in a stored one.
struct Recipe {
  std::string source;
  int components = 0;  ///< 0 for those of the source.
  std::function<void(std::span<const double> row, int level, const Cell& cell, std::span<double> values)> convert;
};

/// The excess density, and the velocity on the lattice.
std::pair<double, Point> motionOf(std::span<const double> row) {
  if (row.size() == 10) return {row[0], Point{row[1], row[2], row[3]} / (1 + row[0])};
  std::pair<double, Point> motion;
  std::size_t next = 0;
  CellInterval{{-1, -1, -1}, {1, 1, 1}}.forEach([&](const Cell& direction) {
    const bool isUsed = row.size() == 9 ? direction.z == 0 : row.size() == 27 || dot(direction, direction) < 3;
    if (!isUsed || next == row.size()) return;
    motion.first += row[next];
    motion.second += row[next++] * direction.as<double>();
  });
  return motion;
}

std::vector<double> numbersOf(const CheckpointReader& reader, const std::string& name, std::size_t count) {
  std::vector<double> numbers = reader.values(name).value_or(std::vector<double>());
  numbers.resize(count);
  return numbers;
}

std::map<std::string, Recipe> flowRecipes(const CheckpointReader& reader, const std::string& state) {
  const std::vector<double> grid = numbersOf(reader, "run.grid", 5);
  const std::vector<double> fluid = numbersOf(reader, "run.fluid", 4);
  const std::vector<double> datum = numbersOf(reader, "pressure_datum", 7);
  const Point gradient{datum[4], datum[5], datum[6]};
  const Point halfStep = (Point{fluid[1], fluid[2], fluid[3]} - gradient / fluid[0]) * (grid[4] / 2);
  const double speed = grid[3] / grid[4];
  const auto velocity = [=](std::span<const double> row, int level, const Cell& /*cell*/, std::span<double> values) {
    const Point u = motionOf(row).second * speed + halfStep * std::ldexp(1.0, -level);
    std::ranges::copy(std::array{u.x, u.y, u.z}, values.begin());
  };
  const auto pressure = [=](std::span<const double> row, int level, const Cell& cell, std::span<double> values) {
    const Point center =
        Grid{.spacing = std::ldexp(grid[3], -level), .origin = {grid[0], grid[1], grid[2]}}.center(cell);
    values[0] = motionOf(row).first * fluid[0] * speed * speed / 3 + datum[0] +
                dot(gradient, center - Point{datum[1], datum[2], datum[3]});
  };
  return {{"velocity", {state, 3, velocity}}, {"pressure", {state, 1, pressure}}};
}

std::map<std::string, Recipe> recipesOf(const CheckpointReader& reader) {
  const bool isFlow = reader.values("run.fluid").has_value();
  std::map<std::string, Recipe> recipes;
  for (const std::string& name : reader.fields()) {
    constexpr std::string_view ofApp = "own_";
    if (!isFlow || name.starts_with(ofApp)) {
      recipes[name.substr(isFlow ? ofApp.size() : 0)] = {
          name, 0, [](std::span<const double> row, int, const Cell&, std::span<double> values) {
            std::ranges::copy(row, values.begin());
          }};
    } else if (name == "moments" || name == "populations") {
      recipes.merge(flowRecipes(reader, name));
    } else if (name == "heat" || name.starts_with("scalar.")) {
      const std::string scalar = name == "heat" ? "temperature" : name.substr(name.find('.') + 1);
      const double base = numbersOf(reader, name == "heat" ? "heat_base" : "scalar_base." + scalar, 1)[0];
      recipes[scalar] = {name, 1, [base](std::span<const double> row, int, const Cell&, std::span<double> values) {
                           values[0] = base + row[0];
                         }};
    }
  }
  return recipes;
}

/// For each piece of a flow's state, its solid cells: they hold only zeros.
std::vector<FieldPiece> solidsOfFlow(const CheckpointReader& reader, const std::string& state) {
  std::vector<FieldPiece> pieces;
  reader.readField(state, [&](int level, const CellInterval& cells, std::span<const double> rows) {
    FieldPiece& piece = pieces.emplace_back(FieldPiece{.level = level, .cells = cells});
    const std::size_t columns = rows.size() / cells.cellCount();
    for (; !rows.empty(); rows = rows.subspan(columns))
      piece.isSolid.push_back(std::ranges::count(rows.first(columns), 0.0) == std::ssize(rows.first(columns)));
  });
  return pieces;
}

/// A solid that conducts has a temperature of its own, which stays.
void markSolids(const std::vector<FieldPiece>& solids, FieldPiece& piece, const std::vector<bool>& isBlank) {
  piece.isSolid.resize(isBlank.size());
  for (const FieldPiece& other : solids) {
    if (other.level != piece.level) continue;
    piece.cells.intersection(other.cells).forEach([&](const Cell& cell) {
      piece.isSolid[piece.cells.indexOf(cell)] =
          isBlank[piece.cells.indexOf(cell)] && other.isSolid[other.cells.indexOf(cell)];
    });
  }
}

template <class Work>
auto withCheckpoint(const std::filesystem::path& file, const Work& work) {
  try {
    return work(CheckpointReader(file, Communicator::self()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("the checkpoint {} {}", file.string(), error.what()));
  }
}

StoredField fieldOf(const CheckpointReader& reader, const std::string& name) {
  const std::map<std::string, Recipe> recipes = recipesOf(reader);
  if (!recipes.contains(name) || !reader.values("run.grid"))
    throw InputError(fmt::format("holds no field \"{}\"", name));
  const Recipe& recipe = recipes.at(name);
  const std::vector<double> grid = numbersOf(reader, "run.grid", 4);
  const std::vector<double> bodyCells = reader.values("body_cells").value_or(std::vector<double>());
  // A field that is taken as it is has values in solids too.
  const bool hasSolids = recipe.components > 0 && std::accumulate(bodyCells.begin(), bodyCells.end(), 0.0) > 0;
  const std::vector<FieldPiece> solids =
      hasSolids ? solidsOfFlow(reader, recipes.at("velocity").source) : std::vector<FieldPiece>();
  StoredField field{.origin = {grid[0], grid[1], grid[2]},
                    .spacing = Point{1, 1, 1} * grid[3],
                    .cells = CellInterval::ofSize(reader.domainCells())};
  reader.readField(recipe.source, [&](int level, const CellInterval& cells, std::span<const double> rows) {
    const std::size_t columns = rows.size() / cells.cellCount();
    field.components = recipe.components > 0 ? recipe.components : static_cast<int>(columns);
    const auto values = std::make_shared<std::vector<double>>(cells.cellCount() * field.components);
    std::vector<bool> isBlank;
    cells.forEach([&](const Cell& cell) {
      const std::span<const double> row = rows.subspan(cells.indexOf(cell) * columns, columns);
      recipe.convert(row, level, cell, std::span(*values).subspan(cells.indexOf(cell) * field.components));
      isBlank.push_back(row[0] == 0);
    });
    FieldPiece& piece = field.pieces.emplace_back(packedPiece(
        level, cells, field.components, {values, std::as_bytes(std::span(*values)).data()}, {.bytes = sizeof(double)}));
    if (hasSolids) markSolids(solids, piece, isBlank);
  });
  return field;
}

}  // namespace

std::vector<std::string> checkpointFieldNames(const std::filesystem::path& file) {
  std::vector<std::string> names;
  for (const auto& entry : withCheckpoint(file, recipesOf)) names.push_back(entry.first);
  return names;
}

StoredField readCheckpointField(const std::filesystem::path& file, const std::string& name) {
  StoredField field = withCheckpoint(file, [&](const CheckpointReader& reader) { return fieldOf(reader, name); });
  field.files = {file};
  return field;
}

}  // namespace coppice::detail
