#pragma once

#include <array>
#include <optional>
#include <vector>

#include "coppice/lbm/faces/boundary_meter.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/faces/face_meter_kernel.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// Measures the flow through the open faces of one level. It takes no memory before its first use.
class FaceMeter {
 public:
  /// Collective. `Access` is as in engine/cell_kernels.hpp.
  template <class T, template <class> class Access>
  FaceFlows measure(const FlowProblem& problem, const Forest& forest, Device device, Summation& summation,
                    const Access<T>& access, std::int64_t fluidCells) {
    const Units units = Units::of(problem);
    FaceFlows flows{.fluidVolume = static_cast<double>(fluidCells) * units.mass() / units.density};
    bool hasOpenFace = false;
    for (int face = 0; face < 6; ++face) hasOpenFace |= isOpen(problem, face);
    if (!hasOpenFace) return flows;
    if (!cells_) cells_.emplace(device, cellsOf(problem, forest));
    const auto [outflow, area] =
        summation.overItems(0, cells_->count(), FaceFlowTerms<T, Access<T>>{access, cells_->data()})
            .valuesOver(forest.communicator());
    flows.outflow = outflow * units.flow();
    flows.pressureArea = area * units.length * units.length;
    return flows;
  }

 private:
  static bool isOpen(const FlowProblem& problem, int face) {
    const FaceType type = problem.faces[face].type;
    return !problem.periodic[face / 2] && type != FaceType::wall && type != FaceType::slip;
  }

  static std::vector<MeteredCell> cellsOf(const FlowProblem& problem, const Forest& forest) {
    std::vector<MeteredCell> cells;
    for (int face = 0; face < 6; ++face) {
      if (!isOpen(problem, face)) continue;
      forEachCellBefore(problem.grid, forest, face, [&](const CellAddress& address, const Cell& /*cell*/) {
        cells.push_back({address, static_cast<std::int8_t>(face), problem.faces[face].type == FaceType::pressure});
      });
    }
    return cells;
  }

  std::optional<Buffer<MeteredCell>> cells_;
};

}  // namespace coppice::lbm::detail
