#include "coppice/lbm/populations/population_face_table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "coppice/lbm/faces/inlet_gains.hpp"

namespace coppice::lbm::detail {

FaceTable::FaceTable(const FlowProblem& problem, const Forest& forest)
    : problem_(problem), forest_(forest), patchOf_(forest.localBlockCount()) {
  const auto add = [&](int face, const CellInterval& cells) {
    patches_.push_back({face, cells, std::ssize(values_)});
    values_.resize(values_.size() + cells.cellCount());
  };
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    if (problem.periodic[axis]) continue;
    const Dependence dependence = dependenceOf(problem, face);
    variesInTime_ |= dependence.time;
    if (!dependence.space) add(face, CellInterval::ofSize({1, 1, 1}));
    for (const int local : forest.localBlocks()) {
      const CellInterval before = layerBefore(problem.grid, face).intersection(forest.interval(forest.localId(local)));
      if (before.empty()) continue;
      CellInterval cells = before.grown(1);
      cells.min[axis] = cells.max[axis] = before.min[axis];
      if (dependence.space) add(face, cells);
      patchOf_[slotOf(local)][face] = static_cast<int>(patches_.size()) - 1;
    }
  }
}

std::int64_t FaceTable::indexOf(int face, const CellAddress& cell) const {
  const Patch& patch = patches_[patchOf_[cell.slot][face]];
  const Cell global = cellsOf(cell.slot).min + cell.cell.as<std::int64_t>();
  return patch.first + patch.cells.indexOf(componentMin(componentMax(global, patch.cells.min), patch.cells.max));
}

const std::vector<FaceValue<double>>& FaceTable::at(double time) {
  for (const Patch& patch : patches_) {
    if (evaluated_ && !dependenceOf(problem_, patch.face).time) continue;
    patch.cells.forEach([&](const Cell& cell) {
      values_[patch.first + patch.cells.indexOf(cell)] = faceValueAt(problem_, patch.face, cell, time);
    });
  }
  evaluated_ = true;
  return values_;
}

Pushes listPushes(const FlowProblem& problem, const PopulationLayout& layout, const FaceTable& table) {
  std::vector<std::pair<CellIndex, PushedLink>> all;
  std::map<std::pair<int, int>, InletGains> gains;
  for (const auto& [from, direction, outside] : layout.borderLinks()) {
    const int face = ruleBeyond(problem, outside).velocityFace;
    if (face == FaceRule::none || problem.faces[face].velocity.isZero()) continue;
    const std::array values{table.indexOf(face, from),
                            table.indexOf(face, {from.slot, from.cell + directionAt(direction)})};
    const CellInterval block = table.cellsOf(from.slot);
    const InletGains& ofBlock =
        gains.try_emplace({from.slot, face}, problem, face, layerBefore(problem.grid, face).intersection(block))
            .first->second;
    Point reach = directionAt(direction).as<double>();
    reach[face / 2] *= ofBlock(block.min + from.cell.as<std::int64_t>(), layout.map().lattice.weights);
    all.emplace_back(layout.find(from),
                     PushedLink{values, direction, problem.faces[face].type == FaceType::wall, reach});
  }
  std::ranges::sort(all, {}, [](const auto& entry) { return std::pair(entry.first, entry.second.direction); });
  Pushes pushes;
  for (const auto& [cell, link] : all) {
    if (pushes.cells.empty() || pushes.cells.back().cell != cell)
      pushes.cells.push_back({cell, 0, std::ssize(pushes.links)});
    ++pushes.cells.back().count;
    pushes.links.push_back(link);
  }
  return pushes;
}

}  // namespace coppice::lbm::detail
