#pragma once

#include <cstdint>
#include <vector>

#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/populations/population_border_kernels.hpp"
#include "coppice/lbm/populations/population_layout.hpp"

namespace coppice::lbm::detail {

/// What the faces prescribe beside a rank's blocks, and one cell further. A uniform face has one value.
class FaceTable {
 public:
  FaceTable(const FlowProblem& problem, const Forest& forest);

  /// `cell` counts from the block's first, and may lie one past it.
  std::int64_t indexOf(int face, const CellAddress& cell) const;
  CellInterval cellsOf(int slot) const { return forest_.interval(forest_.localId(slot)); }
  bool variesInTime() const { return variesInTime_; }
  /// Evaluates no more than has changed.
  const std::vector<FaceValue<double>>& at(double time);

 private:
  struct Patch {
    int face = 0;
    CellInterval cells;
    std::int64_t first = 0;
  };

  const FlowProblem& problem_;
  Forest forest_;
  std::vector<Patch> patches_;
  std::vector<std::array<int, 6>> patchOf_;  ///< By slot and face.
  std::vector<FaceValue<double>> values_;
  bool variesInTime_ = false;
  bool evaluated_ = false;
};

struct Pushes {
  std::vector<PushedCell> cells;
  std::vector<PushedLink> links;
};

Pushes listPushes(const FlowProblem& problem, const PopulationLayout& layout, const FaceTable& table);

}  // namespace coppice::lbm::detail
