#include "coppice/app/run/field_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/forest/refinement.hpp"
#include "coppice/halo/faces.hpp"

namespace coppice::detail {
namespace {

using Formulas = std::vector<Formula<double>>;

Formulas readFormulas(const Setting& key, int components) {
  if (key.isStoredField()) return key.storedFormulas(components);
  Formulas formulas;
  if (!key.isList()) {
    formulas.resize(components, key.formula());
    return formulas;
  }
  for (const Setting& item : key.items()) formulas.push_back(item.formula());
  if (std::ssize(formulas) != components) {
    key.refuse(fmt::format("must be one value, or a list of {}, not {}", components, key.shown()));
  }
  return formulas;
}

template <class T>
bool canHold(double value) {
  return std::is_floating_point_v<T> || (value == std::round(value) && value >= std::numeric_limits<T>::lowest() &&
                                         value <= std::numeric_limits<T>::max());
}

/// Returns how many of this rank's values the element type cannot hold.
template <class T>
std::int64_t fill(const ForestField<T>& field, const Grid& coarsest, const Formulas& formulas) {
  std::int64_t unfit = 0;
  std::vector<T> values;
  for (const BlockChunk& chunk : localChunks(field.pool()->tiling())) {
    const BlockId block = field.forest().localId(chunk.block);
    if (!field.forest().isLeaf(block)) continue;
    const Grid grid = gridOfLevel(coarsest, block.level);
    values.resize(chunk.cells.cellCount() * formulas.size());
#pragma omp parallel reduction(+ : unfit)
    {
      const Formulas mine(formulas.begin(), formulas.end());
#pragma omp for schedule(static)
      for (std::int64_t i = 0; i < chunk.cells.cellCount(); ++i) {
        const Point position = grid.center(chunk.cells.cellAt(i));
        for (std::size_t f = 0; f < mine.size(); ++f) {
          if (const double value = mine[f](position, 0); canHold<T>(value)) {
            values[i * mine.size() + f] = static_cast<T>(value);
          } else {
            ++unfit;
          }
        }
      }
    }
    field.pool()->write(chunk.block, chunk.cells, std::as_bytes(std::span(values)));
  }
  return unfit;
}

}  // namespace

void setInitialValues(const AppField& field, const Setting& initial, const Domain& domain) {
  const Setting key = initial[field.data.name].orElse(0);
  const Formulas formulas = readFormulas(key, field.data.components);
  if (std::ranges::all_of(formulas, &Formula<double>::isZero)) return;
  std::visit(
      [&]<class T>(const ForestField<T>& values) {
        if (values.forest().communicator().allReduce(fill(values, domain.grid, formulas), std::plus{}) == 0) return;
        key.refuse(fmt::format("must be a whole number from {} to {} in every cell", std::numeric_limits<T>::lowest(),
                               std::numeric_limits<T>::max()));
      },
      field.values);
}

void setFaces(const AppField& field, const Setting& boundary, const Domain& domain) {
  field.ifReal([&](auto& values) {
    const GhostLayers layers = values.pool()->options().ghostLayers;
    for (const auto& [face, table] : facesOf(boundary, domain)) {
      const int axis = face / 2;
      const std::int64_t depth = (face % 2 == 0 ? layers.low : layers.high)[axis];
      if (depth == 0) continue;
      if (depth > domain.grid.cells[axis]) {
        table.refuse(fmt::format("needs at least {} cells along {} for the ghost layers of {}, and the domain has {}",
                                 depth, "xyz"[axis], inQuotes(field.data.name), domain.grid.cells[axis]));
      }
      const auto side = static_cast<Side>(face);
      const Setting key = table[field.data.name].orElse(Value::table({{"gradient", 0}}));
      if (key.value().kind == Value::Kind::table) {
        key.allowOnly({"gradient"});
        setFace(values, side, FixedGradient{key["gradient"].formula()}, domain.grid);
      } else {
        setFace(values, side, FixedValue{key.formula()}, domain.grid);
      }
    }
  });
}

}  // namespace coppice::detail
