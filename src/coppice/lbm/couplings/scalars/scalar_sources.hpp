#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/coupling.hpp"
#include "coppice/lbm/couplings/scalars/scalar_setup.hpp"
#include "coppice/lbm/couplings/scalars/source_kernels.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// What a scalar gains in each cell of a level in one step: by its own source, its zones, and a coupling's field.
template <class T>
class ScalarSources {
 public:
  ScalarSources(const FlowLevel& level, Device device, const ScalarSetup& setup);

  /// In the problem's units.
  void setGiven(const ForestView<const float>& given) { given_ = given; }
  /// For the step that starts at `time`.
  void prepare(double time);
  /// Null if there is no source.
  const ForestField<T>* field() const { return sum_ ? &*sum_ : (steady_ ? &*steady_ : nullptr); }
  std::size_t bytes() const;

 private:
  struct Term {
    const Shape* shape;
    Formula<double> rate;
  };

  ForestField<T> zeros() const;
  void setSteady(const Grid& grid, const std::vector<Term>& terms);
  void addUnsteady(const Grid& grid, const Term& term);

  Forest forest_;
  Device device_;
  double timeStep_;
  std::optional<ForestField<T>> steady_;
  std::optional<ForestField<T>> sum_;
  std::optional<ForestView<const float>> given_;
  std::vector<Buffer<SourceCell>> unsteady_;  ///< One list for each term, as they may overlap.
  PrescribedValues rates_;
  Buffer<double> ratesOnDevice_;
};

}  // namespace coppice::lbm::detail
