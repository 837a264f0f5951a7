#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>
#include <vector>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/device/detail/launch.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/listed_state.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/moments/face_kernel.hpp"
#include "coppice/lbm/walls/wall_laws.hpp"

namespace coppice::lbm::detail {

/// Fills the ghost cells beyond the domain's faces.
template <class T>
class Faces {
 public:
  Faces(const FlowProblem& problem, FaceList list, Device device)
      : problem_(problem),
        cells_(device, list.cells),
        outflowMeans_(device, std::vector<T>(list.cells.size(), firstMeanOf<T>(problem))),
        regions_(std::move(list.regions)),
        changingRegions_(list.changingRegions),
        expectedOutflowSpeed_(expectedOutflowSpeed(problem, 0)) {
    if (problem.hasWallModel()) {
      const std::vector<double> law = tabulate(spaldingsLaw);
      law_ = Buffer(device, std::vector<T>(law.begin(), law.end()));
    }
    if (std::ranges::any_of(std::array{0, 1, 2, 3, 4, 5},
                            [&](int face) { return dependenceOf(problem, face).space; })) {
      values_ = Buffer<FaceValue<T>>(device, cells_.size());
      evaluate(regions_.size(), 0);
    }
  }

  /// For the state after `step` steps, whose messages have arrived. Running means take it in for `meanSteps` steps.
  void fill(const FlowView<T>& flow, std::byte* spare, std::int64_t step, int meanSteps) {
    const double time = static_cast<double>(step) * problem_.timeStep;
    if (std::exchange(evaluatedStep_, step) != step && changingRegions_ > 0) evaluate(changingRegions_, time);
    if (expectedOutflowVaries(problem_)) expectedOutflowSpeed_ = expectedOutflowSpeed(problem_, time);
    FillFaces<T> kernel{flow,
                        spare,
                        flow.isFixed ? Dither(step) : Dither(),
                        problem_.grid.cells,
                        cells_.data(),
                        values_.data(),
                        outflowMeans_.data(),
                        {},
                        static_cast<T>(rampAt(problem_, time)),
                        static_cast<T>(expectedOutflowSpeed_),
                        static_cast<T>(levelRiseAt(problem_, time))};
    for (int face = 0; face < 6; ++face) {
      auto& side = kernel.sides[face];
      side.variesInSpace = dependenceOf(problem_, face).space;
      if (!side.variesInSpace) side.value = roundedValue<T>(faceValueAt(problem_, face, {}, time));
      side.isOutflow = problem_.faces[face].type == FaceType::outflow;
      side.meanRate = static_cast<T>(meanSteps * outflowMeanRate(problem_, face));
      const double rough = roughFrictionAt(0.5, problem_.faces[face].roughness / problem_.grid.spacing);
      side.friction = {law_.data(), T(0.5), static_cast<T>(rough)};
    }
    forEachItem(cells_.device(), cells_.count(), kernel);
  }

  /// Each outflow's running mean, by the cell before it. The ghosts around a block's edges repeat their neighbours'.
  void registerState(StateRegistry& registry) {
    const std::vector<FaceCell> all = cells_.download();
    for (int face = 0; face < 6; ++face) {
      if (problem_.periodic[face / 2] || problem_.faces[face].type != FaceType::outflow) continue;
      std::vector<Cell> cells;
      std::vector<std::int64_t> indices;
      const auto list = [&](bool copies) {
        for (const FaceList::Region& region : regions_) {
          if (region.rule.densityFace != face || region.isAtEdge != copies) continue;
          region.ghosts.forEach([&](const Cell& ghost) {
            const std::int64_t index = region.first + region.ghosts.indexOf(ghost);
            if (all[index].solid) return;
            cells.push_back(cellStoodFor(problem_, ghost));
            indices.push_back(index);
          });
        }
        return cells.size();
      };
      const std::size_t own = list(false);
      const std::size_t copies = list(true) - own;
      ListedData data =
          listedIn(outflowMeans_, outflowMeanName(face), 1, std::move(cells),
                   [indices](std::vector<T>& means, std::size_t i, int) -> T& { return means[indices[i]]; });
      data.copies = copies;
      registry.add(std::move(data));
    }
  }

  std::size_t bytes() const { return cells_.bytes() + values_.bytes() + outflowMeans_.bytes() + law_.bytes(); }

 private:
  /// The values of the first `regions` regions.
  void evaluate(std::size_t regions, double time) {
    std::vector<FaceValue<T>> values(regions < regions_.size() ? regions_[regions].first : cells_.size());
    const auto evaluateRegion = [&](const FlowProblem& problem, const FaceList::Region& region) {
      const auto valueOf = [&](int face, const Cell& ghost) {
        return face == FaceRule::none ? FaceValue<double>{} : faceValueAt(problem, face, ghost, time);
      };
      region.ghosts.forEach([&](const Cell& ghost) {
        FaceValue<double> value = valueOf(region.rule.densityFace, ghost);
        value.velocity = valueOf(region.rule.movingFace(), ghost).velocity;
        values[region.first + region.ghosts.indexOf(ghost)] = roundedValue<T>(value);
      });
    };
    // Each thread copies the formulas, which may cost more than a small face's values do.
    if (values.size() > 16384 || slowEvaluations_ > 3) {
      forEachTask(static_cast<std::int64_t>(regions),
                  [&, problem = problem_](std::int64_t i) { evaluateRegion(problem, regions_[i]); });
    } else {
      const auto start = std::chrono::steady_clock::now();
      for (const FaceList::Region& region : std::span(regions_).first(regions)) evaluateRegion(problem_, region);
      const bool isSlow = std::chrono::steady_clock::now() - start > std::chrono::microseconds(500);
      slowEvaluations_ = isSlow ? slowEvaluations_ + 1 : 0;
    }
    values_.upload(values);
  }

  const FlowProblem& problem_;
  Buffer<FaceCell> cells_;
  Buffer<FaceValue<T>> values_;
  Buffer<T> outflowMeans_;
  Buffer<T> law_;
  std::vector<FaceList::Region> regions_;
  std::size_t changingRegions_;
  double expectedOutflowSpeed_;
  std::int64_t evaluatedStep_ = 0;
  int slowEvaluations_ = 0;  ///< In a row, on one thread.
};

}  // namespace coppice::lbm::detail
