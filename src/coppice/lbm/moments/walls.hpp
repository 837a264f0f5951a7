#pragma once

#include "coppice/device/detail/launch.hpp"
#include "coppice/lbm/moments/patches.hpp"
#include "coppice/lbm/moments/wall_kernels.hpp"
#include "coppice/lbm/walls/surfaces.hpp"

namespace coppice::lbm::detail {

/// The moment engine's passes over the link list that go beside and after the bulk step.
template <class T>
class Walls {
 public:
  /// Collective.
  Walls(const FlowProblem& problem, const LinkList& list, const Forest& forest, const Collision<T>& collision,
        Device device, const TouchesBorder& touchesBorder)
      : device_(device),
        surfaces_(problem, list, forest, weights(), collision.viscosity, device),
        cells_(device, list.cells),
        surfaceSolids_(device, list.surfaceSolids),
        seams_(device, list.seams),
        sentAtRest_(device, directionCount),
        corrections_(device, list.cells.size() * momentCount),
        deficits_(device, list.seams.size() * directionCount) {
    sentAtRest_.upload(
        populationsOf(rawMomentsOf(relax(Moments<T>{}, fluidOf(Moments<T>{}), collision.acceleration,
                                         shareKept(std::max(collision.viscosity.relaxationTime, T(0.5)))))));
    const bool isShared = forest.communicator().size() > 1;
    const auto isBorder = [&](const CellAddress& a) {
      return isShared && touchesBorder(a.slot, {a.cell.as<std::int64_t>(), a.cell.as<std::int64_t>()});
    };
    const std::size_t linked = list.cells.size();
    correctionParts_ = SplitItems(device, linked + list.surfaceSolids.size(), [&](std::uint32_t i) {
      return isBorder(i < linked ? list.cells[i].address : list.surfaceSolids[i - linked]);
    });
    seamParts_ =
        SplitItems(device, list.seams.size(), [&](std::uint32_t i) { return isBorder(list.seams[i].address); });
  }

  bool hasWork() const { return cells_.count() + deficits_.count() > 0; }

  /// Reads the old state, and writes none of the new. Its two kernels do not depend on each other.
  void prepare(const FlowView<T>& flow) {
    forEachItem(
        device_, cells_.count(),
        FindCorrections<T>{cells(flow), surfaces_.view(), cells_.count(), sentAtRest_.data(), corrections_.data()});
    forEachItem(device_, deficits_.count(), FindDeficits<T>{flow, seams_.data(), deficits_.data()});
  }

  /// After the same part of the bulk step.
  void apply(const MomentField<T>& next, StepPart part) const {
    const Items corrected = correctionParts_[part];
    forEachItem(device_, corrected.count,
                ApplyCorrections<T>{next, cells_.data(), cells_.count(), corrections_.data(), surfaceSolids_.data(),
                                    corrected});
    const Items seams = seamParts_[part];
    forEachItem(device_, seams.count, ApplyDeficits<T>{next, seams_.data(), deficits_.data(), seams});
  }

  LinkedCells linkedCells() const { return {cells_.data(), cells_.count()}; }
  MomentCells<T> cells(const FlowView<T>& flow) const { return {flow, cells_.data()}; }
  Surfaces<T>& surfaces() { return surfaces_; }
  const Surfaces<T>& surfaces() const { return surfaces_; }

  std::size_t bytes() const {
    return surfaces_.bytes() + cells_.bytes() + surfaceSolids_.bytes() + seams_.bytes() + corrections_.bytes() +
           deficits_.bytes() + correctionParts_.bytes() + seamParts_.bytes();
  }

 private:
  static LatticeWeights weights() {
    LatticeWeights all{};
    for (int d = 0; d < directionCount; ++d) all[d] = MomentCell<double>::weight(d);
    return all;
  }

  Device device_;
  Surfaces<T> surfaces_;
  Buffer<LinkedCell> cells_;
  Buffer<CellAddress> surfaceSolids_;
  Buffer<SeamCell> seams_;
  Buffer<T> sentAtRest_;
  Buffer<T> corrections_;
  Buffer<T> deficits_;
  SplitItems correctionParts_;
  SplitItems seamParts_;
};

}  // namespace coppice::lbm::detail
