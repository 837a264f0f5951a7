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
  double weight = 0;
  double pressure = 0;
  Point shearStress;

  void add(double share, double otherPressure, const Point& otherStress) {
    weight += share;
    pressure += share * otherPressure;
    shearStress += share * otherStress;
  }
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
  std::array<double, 5> units_{};  ///< Of the sums of the weight, the pressure and the stress.
};

}  // namespace coppice::flow
