#pragma once

#include <memory>
#include <optional>

#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm::detail {

/// The time averages of an engine's velocity and pressure. They take no memory before the first sample.
class Averages {
 public:
  virtual ~Averages() = default;

  /// `level` is that of the datum, which the lattice's pressure lacks.
  virtual void addSample(double level) = 0;
  /// Nothing before the first sample.
  virtual std::optional<double> meanLevel() const = 0;
  /// These two come before and after the engine moves to a new forest. Collective.
  virtual void prepareMove() = 0;
  virtual void moveTo(const Forest& forest) = 0;
  virtual void clear() = 0;
  /// For `averageVelocity` and `averagePressure`. Before the first sample they read the present state.
  virtual CellData cellData(Quantity quantity) const = 0;
  virtual void registerState(StateRegistry& registry) = 0;
  virtual std::size_t bytes() const = 0;
};

/// `engine` must outlive them.
template <class T>
std::unique_ptr<Averages> makeAverages(TypedEngine<T>& engine, const FlowProblem& problem, const Forest& forest,
                                       Device device);

/// The sums are doubles in any run: a float would stop growing after 2^24 samples, and drift long before.
template <class T>
struct AddSample {
  ForestView<const T> sample;
  ForestView<double> sums;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    COPPICE_UNROLL
    for (int k = 0; k < 4; ++k) sums(cell, k) += static_cast<double>(sample(cell, k));
  }
};

/// The zeros of solid cells have had a share in the sums of new cells. This takes it out. A cell that had next to no
/// fluid around it starts from its present state.
template <class T>
struct ReweighSums {
  ForestView<const double> fluidShare;
  ForestView<const double> isFluid;
  ForestView<const T> present;
  ForestView<double> sums;
  double samples;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const bool isKnown = isFluid(cell) != 0 && fluidShare(cell) > 0.25;
    COPPICE_UNROLL
    for (int k = 0; k < 4; ++k) {
      sums(cell, k) = isKnown ? sums(cell, k) / fluidShare(cell) : samples * static_cast<double>(present(cell, k));
    }
  }
};

}  // namespace coppice::lbm::detail
