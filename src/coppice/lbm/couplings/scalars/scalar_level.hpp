#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "coppice/forest/detail/rims.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/lbm/couplings/scalars/routes.hpp"
#include "coppice/lbm/couplings/scalars/scalar_sources.hpp"
#include "coppice/lbm/couplings/scalars/scalar_survey.hpp"
#include "coppice/lbm/couplings/scalars/step_kernels.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// Of the components [first, end), across the blocks' faces alone.
ExchangeOptions acrossFaces(int first, int end);

/// The least that a level needs in each of its steps, for diffusion to be stable.
int substepsNeeded(const FlowProblem& problem, const Scalar& scalar);

/// The mailboxes between a level and the next coarser one.
struct LevelInterface {
  Parcels<CoarseSide> toFine;
  Parcels<FineSide> toCoarse;
  Buffer<InterfaceSide> coarseSides;
};

/// One scalar on one level. It keeps no reference to the flow's levels, and so outlasts a regrid. All that is not const
/// is collective.
template <class T>
class ScalarLevel {
 public:
  /// `carrier` holds the velocity and density. It has no links until `setLinks`, and no state until `start`.
  ScalarLevel(const FlowLevel& level, const ForestField<T>& carrier, const ScalarSetup& setup, int substeps);

  void setLinks(ScalarSurvey survey);
  void start(const Formula<double>& initial);

  ForestField<T>& state() { return state_; }
  const ForestField<T>& state() const { return state_; }
  ForestField<CellFlags>& flags() { return flags_; }
  const ForestField<CellFlags>& flags() const { return flags_; }
  ScalarSources<T>& sources() { return sources_; }
  ScalarView<T> view() const;
  int axes() const { return axes_; }
  int substeps() const { return substeps_; }
  /// In the problem's units. In 2-D, with the depth of level 0.
  double cellVolume() const { return cellVolume_; }
  /// The volume of fluid that a conductor's value reaches through a link in so many substeps, in the problem's units.
  double volumeReached(const ScalarSurvey& survey, std::size_t link, std::int64_t substeps) const;

  void exchange() { exchangeState_(); }
  /// Prescribed values are those of a substep's end, which a cell very near a wall then takes on at once.
  void prescribeAt(double time);
  /// One substep, after `exchange`. `ends` needs no prescribed values.
  void advance(LinkEnds ends, bool startsCoarserStep);
  void watch(std::int64_t step);
  /// In its own steps and cells.
  std::optional<Divergence> divergence() const { return watchdog_.divergence(ranks()); }

  /// What each face and body conducts into the fluid, in the problem's units.
  std::vector<double> conduction(LinkEnds ends);
  /// The sums of `ContentTerms`, with volumes in the problem's units.
  std::array<double, 4> content(double least, double most);
  /// The largest of `RangeTerms`.
  std::array<double, 2> range();
  CellData values(const std::string& name) const;
  std::size_t bytes() const;

 private:
  const Communicator& ranks() const { return state_.forest().communicator(); }

  Grid grid_;
  Units units_;
  int axes_;
  int substeps_;
  bool hasCoarser_;
  double cellVolume_;
  double diffusivity_;
  double base_;
  ForestField<T> state_;
  ForestField<T> next_;
  ForestField<T> carrier_;
  ForestField<CellFlags> flags_;
  GhostExchange exchangeState_;
  ScalarSources<T> sources_;
  PrescribedValues prescribed_;
  Buffer<double> prescribedOnDevice_;
  Buffer<ScalarLink> links_;
  Buffer<std::int64_t> cellStarts_;
  Buffer<std::int64_t> linksByOwner_;
  std::vector<std::int64_t> ownerStarts_;
  Summation summation_;
  Watchdog watchdog_;
};

}  // namespace coppice::lbm::detail
