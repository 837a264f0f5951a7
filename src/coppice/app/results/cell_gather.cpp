#include "coppice/app/results/cell_gather.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

namespace coppice::detail {

CellGather::CellGather(Forest forest, std::vector<CellOfLevel> cells)
    : forest_(std::move(forest)), cells_(std::move(cells)) {
  constexpr std::int64_t patchEdge = 16;
  std::map<std::array<std::int64_t, 4>, Patch> patches;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const Cell& cell = cells_[i].cell;
    const auto global = forest_.find(forest_.trees().blockAt(cells_[i].level, cell));
    if (!global) absent_.push_back(i);
    const auto local = global ? forest_.localIndex(*global) : std::nullopt;
    if (!local) continue;
    const Cell place = cell / patchEdge;
    Patch& patch = patches.try_emplace({*local, place.x, place.y, place.z}, Patch{*local, {cell, cell}}).first->second;
    patch.interval = {componentMin(patch.interval.min, cell), componentMax(patch.interval.max, cell)};
    patch.members.push_back(i);
  }
  for (auto& entry : patches) patches_.push_back(std::move(entry.second));
}

std::vector<double> CellGather::operator()(const CellData& data) const {
  const std::ptrdiff_t components = data.components;
  std::vector<double> values(cells_.size() * components);
  const auto placeOf = [&](std::size_t member) { return &values[member * components]; };
  for (const Patch& patch : patches_) {
    const std::vector<double> read = data.readAsDouble(patch.block, patch.interval);
    for (const std::size_t member : patch.members) {
      std::copy_n(&read[patch.interval.indexOf(cells_[member].cell) * components], components, placeOf(member));
    }
  }
  // One rank at most has a value, and the others have all bits zero.
  forest_.communicator().allReduce(std::span(values), [](double a, double b) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(a) | std::bit_cast<std::uint64_t>(b));
  });
  for (const std::size_t member : absent_) std::fill_n(placeOf(member), components, data.absent);
  return values;
}

}  // namespace coppice::detail
