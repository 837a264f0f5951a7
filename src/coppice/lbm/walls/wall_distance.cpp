#include "coppice/lbm/walls/wall_distance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/device/detail/trace_range.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/walls/wall_distance_kernels.hpp"
#include "coppice/lbm/walls/wall_table.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {
namespace {

float markOf(const FlowProblem& problem, double roughness) {
  return static_cast<float>(1 + roughness / problem.grid.spacing);
}

std::vector<PlacedFoot> feetOnBodies(const FlowProblem& problem, const LinkList& list) {
  std::vector<PlacedFoot> feet(list.cells.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < list.cells.size(); ++i) {
    const WallCell wall = nearestWall(problem, list, list.cells[i]);
    feet[i].address = list.cells[i].address;
    if (wall.body >= 0 && problem.bodies[wall.body].wallModel)
      feet[i].foot = {wall.normal * wall.distance, markOf(problem, problem.bodies[wall.body].roughness)};
  }
  // Nothing spreads through a solid, whose blocks may be left out.
  for (const CellAddress& solid : list.surfaceSolids) feet.push_back({solid, {{}, Foot::solid}});
  return feet;
}

std::vector<PlacedFoot> feetOnFace(const FlowProblem& problem, const Forest& forest, int face) {
  Foot foot{{}, markOf(problem, problem.faces[face].roughness), true};
  foot.offset[face / 2] = face % 2 == 0 ? 0.5F : -0.5F;
  std::vector<PlacedFoot> feet;
  forEachCellBefore(problem.grid, forest, face,
                    [&](const CellAddress& address, const Cell&) { feet.push_back({address, foot}); });
  return feet;
}

void place(const std::vector<PlacedFoot>& feet, ForestField<float>& field) {
  const Buffer staged(field.device(), feet);
  forEachItem(field.device(), staged.count(), PlaceFeet{field.view(), field.constView(), staged.data()});
  field.device().synchronize();
}

/// With current ghosts.
ForestField<float> findFeet(const FlowProblem& problem, const LinkList& list, const Forest& forest, Device device,
                            double depth) {
  const bool isFlat = forest.cells().z == 1 && forest.isPeriodic(2);
  const FieldOptions options{.components = Foot::components,
                             .ghostLayers = isFlat ? GhostLayers::planar(1) : GhostLayers(1),
                             .pitched = false};
  std::array fields{ForestField<float>(forest, device, options), ForestField<float>(forest, device, options)};
  std::array exchanges{GhostExchange(fields[0]), GhostExchange(fields[1])};
  place(feetOnBodies(problem, list), fields[0]);
  for (int face = 0; face < 6; ++face) {
    if (problem.modelsFace(face)) place(feetOnFace(problem, forest, face), fields[0]);
  }
  const int rounds = static_cast<int>(std::ceil(depth));
  for (int round = 0; round < rounds; ++round) {
    exchanges.at(round % 2)();
    forEachCell(fields[0], SpreadFeet{fields.at(round % 2).constView(), fields.at(1 - round % 2).view(), isFlat});
  }
  exchanges.at(rounds % 2)();
  device.synchronize();
  return fields.at(rounds % 2);
}

}  // namespace

template <class T>
void writeMixingLengths(const FlowProblem& problem, const LinkList& list, InputFields<T>& inputs) {
  const TraceRange range("wall distance");
  const ForestField<T>& target = inputs.field();
  const Device device = target.device();
  const MixingLength length = MixingLength::onBodies();
  const ForestField<float> feet =
      findFeet(problem, list, target.forest(), device, std::max(length.depth, MixingLength::onFaces().depth));
  CellInterval known = problem.grid.interval();
  for (int axis = 0; axis < 3; ++axis) {
    known.min[axis] -= problem.periodic[axis] ? 1 : 0;
    known.max[axis] += problem.periodic[axis] ? 1 : 0;
  }
  Buffer reached(device, std::vector<std::int64_t>(target.forest().localBlockCount()));
  forEachCell(feet, WriteMixing<T>{feet.constView(), inputs.view(), feet.pool()->blocks().entries().data(), known,
                                   target.pool()->options().ghostLayers.low.template as<int>(), length,
                                   MixingLength::onFaces(), reached.data()});
  inputs.reachWholeBlocks(reached.download());
}

template void writeMixingLengths(const FlowProblem&, const LinkList&, InputFields<float>&);
template void writeMixingLengths(const FlowProblem&, const LinkList&, InputFields<double>&);

}  // namespace coppice::lbm::detail
