#pragma once

#include <memory>

#include "coppice/field/field_view.hpp"
#include "coppice/lbm/coupling.hpp"

namespace coppice::lbm::detail {

/// All that a flow carries, and the buoyancy that it gives back. An index is a place in `FlowProblem::allScalars`.
/// Views are of fields on the whole forest, in the problem's units.
class Scalars : public Coupling {
 public:
  /// Collective.
  virtual HeatFlows flows(int index) = 0;
  virtual CellData values(int index) const = 0;
  /// Zero in solids that do not conduct it. Beneath finer blocks, only the three layers beside a leaf are current.
  virtual void sample(int index, const ForestView<float>& values) const = 0;
  virtual void addTo(int index, const ForestView<double>& sums) const = 0;
  /// Writes 1 where a cell has a value, and 0 elsewhere.
  virtual void mark(int index, const ForestView<double>& marks) const = 0;
  /// For each of a level's local blocks, the largest gradient in its fluid over `threshold`. Collective.
  virtual std::vector<double> scores(const std::string& name, int level, double threshold) = 0;
  /// A gain in unit time, besides the problem's. It is read before each step of each level, until the next call or
  /// regrid.
  virtual void setSource(int index, const ForestView<const float>& source) = 0;
};

template <class T>
std::shared_ptr<Scalars> makeScalars();

}  // namespace coppice::lbm::detail
