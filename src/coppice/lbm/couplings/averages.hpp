#pragma once

#include <memory>
#include <optional>

#include "coppice/lbm/coupling.hpp"

namespace coppice::lbm::detail {

class Scalars;

/// The time averages of a flow's velocity, pressure and scalars. They take no memory before the first sample.
class Averages : public Coupling {
 public:
  /// `level` is that of the datum, which the lattice's pressure lacks.
  virtual void addSample(double level) = 0;
  virtual void addSurfaceSample() = 0;
  /// Nothing before the first sample.
  virtual std::optional<double> meanLevel() const = 0;
  virtual void clear() = 0;
  /// For `averageVelocity` and `averagePressure`. Before the first sample they read `present`.
  virtual CellData ofFlow(Quantity quantity, const CellData& present) const = 0;
  /// Likewise, by its place in `FlowProblem::allScalars`.
  virtual CellData ofScalar(int index) const = 0;
  /// For `rmsVelocity`, `rmsPressure` and `reynoldsStress`. Before the first sample they are zero.
  virtual CellData ofFluctuations(Quantity quantity) const = 0;
};

/// `scalars` is null if there are none, and must otherwise have been coupled before.
template <class T>
std::shared_ptr<Averages> makeAverages(std::shared_ptr<const Scalars> scalars);

}  // namespace coppice::lbm::detail
