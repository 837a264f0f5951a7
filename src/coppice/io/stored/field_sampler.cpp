#include "coppice/io/stored/field_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace coppice::detail {
namespace {

Cell binOfCell(const Cell& cell) { return {cell.x >> 4, cell.y >> 4, cell.z >> 4}; }

/// The cells of a level in one of level 0, along each axis.
Cell ratioOf(const StoredField& field, int level) {
  const std::int64_t ratio = std::int64_t{1} << level;
  return {ratio, ratio, field.cells.size().z == 1 ? 1 : ratio};
}

CellInterval refined(const CellInterval& cells, const Cell& ratio) {
  CellInterval fine;
  for (int axis = 0; axis < 3; ++axis) {
    fine.min[axis] = cells.min[axis] * ratio[axis];
    fine.max[axis] = (cells.max[axis] + 1) * ratio[axis] - 1;
  }
  return fine;
}

double fluidMeanOf(const StoredField& field) {
  double sum = 0;
  double volume = 0;
  for (const FieldPiece& piece : field.pieces) {
    const double weight = 1 / product(ratioOf(field, piece.level).as<double>());
    for (std::size_t index = 0; index < piece.isSolid.size(); ++index) {
      if (piece.isSolid[index]) continue;
      sum += weight * piece.at(piece.cells.cellAt(static_cast<std::int64_t>(index)), 0);
      volume += weight;
    }
  }
  return volume > 0 ? sum / volume : 0;
}

}  // namespace

FieldSampler::FieldSampler(StoredField field, const Options& options)
    : field_(std::move(field)),
      options_(options),
      levels_(1),
      deepValue_(field_.components == 1 ? fluidMeanOf(field_) : 0) {
  for (const FieldPiece& piece : field_.pieces) levels_.resize(std::max<std::size_t>(levels_.size(), piece.level + 1));
  for (int level = 0; level < std::ssize(levels_); ++level) {
    const CellInterval cells = refined(field_.cells, ratioOf(field_, level));
    levels_[level] = {cells, {binOfCell(cells.min), binOfCell(cells.max)}, {}};
  }
  if (field_.pieces.size() == 1) return;
  for (const FieldPiece& piece : field_.pieces) {
    Level& level = levels_[piece.level];
    CellInterval{binOfCell(piece.cells.min), binOfCell(piece.cells.max)}
        .intersection(level.bins)
        .forEach([&](const Cell& bin) { level.pieces[level.bins.indexOf(bin)].push_back(&piece); });
  }
}

const FieldPiece* FieldSampler::pieceAt(int level, const Cell& cell) const {
  const auto holds = [&](const FieldPiece* piece) { return piece->level == level && piece->cells.contains(cell); };
  if (field_.pieces.size() == 1) return holds(field_.pieces.data()) ? field_.pieces.data() : nullptr;
  if (level >= std::ssize(levels_)) return nullptr;
  const auto bin = levels_[level].pieces.find(levels_[level].bins.indexOf(binOfCell(cell)));
  if (bin == levels_[level].pieces.end()) return nullptr;
  const auto found = std::ranges::find_if(bin->second, holds);
  return found != bin->second.end() ? *found : nullptr;
}

Cell FieldSampler::cellAt(int level, const Point& place) const {
  const Point ratio = ratioOf(field_, level).as<double>();
  const Point cell{std::floor(place.x * ratio.x), std::floor(place.y * ratio.y), std::floor(place.z * ratio.z)};
  return componentMin(componentMax(cell.as<std::int64_t>(), levels_[level].cells.min), levels_[level].cells.max);
}

FieldSampler::Sample FieldSampler::fluidValue(int level, Cell cell, int component) const {
  const CellInterval& all = levels_[level].cells;
  for (int axis = 0; axis < 3; ++axis) {
    if (options_.periodic.at(axis))
      cell[axis] = all.min[axis] + (cell[axis] - all.min[axis] + 4 * all.size()[axis]) % all.size()[axis];
  }
  if (!all.contains(cell)) return std::nullopt;
  Point place;
  for (int axis = 0; axis < 3; ++axis)
    place[axis] = (cell.as<double>()[axis] + 0.5) / ratioOf(field_, level).as<double>()[axis];
  const auto isStoredOn = [&](int other) { return pieceAt(other, cellAt(other, place)) != nullptr; };
  for (int finer = level + 1; finer < std::ssize(levels_); ++finer) {
    if (isStoredOn(finer)) return meanOfChildren(level, cell, component);
  }
  if (const FieldPiece* const piece = pieceAt(level, cell)) {
    return !piece->isSolid.empty() && piece->isSolid[piece->cells.indexOf(cell)] ? Sample()
                                                                                 : piece->at(cell, component);
  }
  for (int coarser = level - 1; coarser >= 0; --coarser) {
    if (isStoredOn(coarser))
      return fluidValue(coarser, cellAt(coarser, place), component) ? interpolated(coarser, place, component)
                                                                    : Sample();
  }
  return std::nullopt;
}

FieldSampler::Sample FieldSampler::meanOfChildren(int level, const Cell& cell, int component) const {
  const CellInterval children = refined({cell, cell}, ratioOf(field_, 1));
  Sample mean = 0.0;
  children.forEach([&](const Cell& child) {
    const Sample value = mean ? storedValue(level + 1, child, component) : Sample();
    mean = value ? Sample(*mean + *value / static_cast<double>(children.cellCount())) : Sample();
  });
  return mean;
}

FieldSampler::Sample FieldSampler::storedValue(int level, const Cell& cell, int component) const {
  const Cell child = refined({cell, cell}, ratioOf(field_, 1)).min;
  const FieldPiece* const piece = pieceAt(level, cell);
  if (level + 1 < std::ssize(levels_) && (piece == nullptr || pieceAt(level + 1, child) != nullptr))
    return meanOfChildren(level, cell, component);
  if (piece == nullptr || (!piece->isSolid.empty() && piece->isSolid[piece->cells.indexOf(cell)])) return std::nullopt;
  return piece->at(cell, component);
}

/// From the nearest fluid cells along the 26 directions, and by preference from two in a row.
FieldSampler::Sample FieldSampler::continuedValue(int level, const Cell& cell, int component) const {
  const Cell size = levels_[level].cells.size();
  const Cell reach{size.x > 1 ? 1 : 0, size.y > 1 ? 1 : 0, size.z > 1 ? 1 : 0};
  std::int64_t bestRank = std::numeric_limits<std::int64_t>::max();
  double sum = 0;
  double count = 0;
  CellInterval{-reach, reach}.forEach([&](const Cell& step) {
    const Sample next =
        step != Cell{} && dot(step, step) <= bestRank ? fluidValue(level, cell + step, component) : Sample();
    if (!next) return;
    const Sample beyond = options_.extrapolates ? fluidValue(level, cell + step + step, component) : next;
    const std::int64_t rank = dot(step, step) + (beyond ? 0 : 3);
    if (rank > bestRank) return;
    if (rank < std::exchange(bestRank, rank)) sum = count = 0;
    sum += 2 * *next - beyond.value_or(*next);
    ++count;
  });
  return count > 0 ? Sample(sum / count) : Sample();
}

FieldSampler::Sample FieldSampler::interpolated(int level, const Point& place, int component) const {
  CellInterval corners;
  Point share;
  for (int axis = 0; axis < 3; ++axis) {
    const CellInterval& all = levels_[level].cells;
    double node = all.size()[axis] > 1 ? place[axis] * ratioOf(field_, level).as<double>()[axis] - 0.5
                                       : all.min.as<double>()[axis];
    // On the same grid, round-off must not bring the neighbours in.
    if (std::abs(node - std::round(node)) < 1e-6) node = std::round(node);
    share[axis] = node - std::floor(node);
    corners.min[axis] = static_cast<std::int64_t>(std::floor(node));
    corners.max[axis] = static_cast<std::int64_t>(std::ceil(node));
  }
  double sum = 0;
  double weights = 0;
  corners.forEach([&](const Cell& cell) {
    Sample value = fluidValue(level, cell, component);
    if (!value) value = continuedValue(level, cell, component);
    if (!value) return;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) weight *= cell[axis] == corners.min[axis] ? 1 - share[axis] : share[axis];
    sum += weight * *value;
    weights += weight;
  });
  return weights > 0 ? Sample(sum / weights) : Sample();
}

double FieldSampler::operator()(const Point& position, int component) const {
  Point place;
  for (int axis = 0; axis < 3; ++axis) {
    const double first = field_.cells.min.as<double>()[axis];
    const double count = field_.cells.size().as<double>()[axis];
    double offset = count > 1 ? (position[axis] - field_.origin[axis]) / field_.spacing[axis] - first : 0.5;
    if (options_.periodic.at(axis)) offset -= count * std::floor(offset / count);
    place[axis] = first + std::clamp(offset, 0.0, count);
  }
  int level = static_cast<int>(levels_.size()) - 1;
  while (level > 0 && pieceAt(level, cellAt(level, place)) == nullptr) --level;
  return interpolated(level, place, component).value_or(deepValue_);
}

}  // namespace coppice::detail
