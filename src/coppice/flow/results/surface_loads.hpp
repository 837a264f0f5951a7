#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>
#include "coppice/comm/communicator.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// A weighted sum of samples.
struct SurfaceLoad {
  /// Places in `sums`. Each stress takes three.
  enum Place : std::uint8_t {
    weight,
    pressure,
    shearStress,
    meanPressure = shearStress + 3,
    meanShearStress,
    meanShearMagnitude = meanShearStress + 3,
    count
  };

  /// The mean of `other`, with a new weight.
  void add(double share, const SurfaceLoad& other) {
    for (int k = 0; k < count; ++k) sums.at(k) += share * other.mean(k);
  }
  double mean(int place) const { return sums.at(place) / sums[weight]; }
  Point meanVector(int first) const { return {mean(first), mean(first + 1), mean(first + 2)}; }
  double total() const { return sums[weight]; }

  std::array<double, count> sums{};
};

/// The loads at points of the bodies' surfaces, from samples that stay on their ranks. Rank 0 asks, and each rank sends
/// its part of the sums. Those are whole numbers, so that neither the ranks nor the order of the samples show.
class SurfaceLoads {
 public:
  struct Question {
    Point center;
    Point normal;
    int body = 0;
  };
  /// On the front and the back, from the samples that face the same way.
  using Sides = std::array<SurfaceLoad, 2>;

  /// For the cells of `grid`. The samples must outlive it. Collective.
  SurfaceLoads(const Grid& grid, std::span<const lbm::SurfaceSample> samples, Communicator ranks);

  /// On rank 0, any number of times, and then `dismiss`.
  std::vector<Sides> ask(std::span<const Question> questions) const;
  void dismiss() const;
  /// On the other ranks meanwhile.
  void serve() const;

 private:
  struct Answer;

  Cell binOf(const Point& point) const;
  std::vector<Answer> answer(std::span<const Question> questions) const;

  Communicator ranks_;
  Point origin_;
  double reach_;
  CellInterval all_;
  CellInterval used_;  ///< The bins in which a question may be near a sample.
  /// Cubes as wide as the samples' reach, so that those near a point are in 27 of them.
  std::unordered_map<std::int64_t, std::vector<const lbm::SurfaceSample*>> bins_;
  std::array<double, SurfaceLoad::count> units_{};  ///< Of the sums.
};

}  // namespace coppice::flow
