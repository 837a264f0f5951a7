#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "coppice/lbm/couplings/scalars/conductors.hpp"
#include "coppice/lbm/couplings/scalars/scalar_level.hpp"
#include "coppice/lbm/couplings/scalars/scalar_transfer.hpp"

namespace coppice::lbm::detail {

/// One scalar on all levels of a forest.
///
/// A coarse level's substep spans two or four of the next finer one's. It starts by telling that level its values at
/// their interface, and is carried out last, with the fluxes that the finer level has found there. So both sides have
/// the same flux, and there is nothing to correct. All that is not const is collective.
template <class T>
class Transport {
 public:
  /// `carriers` are by level. It has no state until `start` or `takeOver`.
  Transport(const FlowLevels& flow, ScalarSetup setup, const std::vector<ForestField<T>>& carriers);

  /// The carriers must be sampled.
  void start();
  /// From the same scalar on the forest before a regrid.
  void takeOver(Transport& earlier);
  void prescribeAt(double time);

  const ScalarSetup& setup() const { return setup_; }
  ScalarLevel<T>& operator[](int level) { return *levels_[level]; }
  const ScalarLevel<T>& operator[](int level) const { return *levels_[level]; }

  /// All that is due on any level by the end of the step that the finest has just made.
  void advance(const FlowLevel& finest);
  HeatFlows flows();
  std::size_t bytes() const;

 private:
  using Content = std::array<double, 4>;

  int count() const { return static_cast<int>(levels_.size()); }
  /// The substeps of the finest level in one of another's.
  std::int64_t periodOf(int level) const;
  void joinLevels(int fine, ScalarSurvey& ofFine, ScalarSurvey& ofCoarse);
  void joinConductors(const FlowLevels& flow, std::vector<ScalarSurvey>& surveys);
  LinkEnds endsOf(int level);
  void beginSubstep(int level);
  void endSubstep(int level, std::int64_t tick, double time);
  void restrictRims();
  Content content(double least = 0, double most = 0);
  void change(const ContentChange& by);
  void restoreContent(const Content& before);

  ScalarSetup setup_;
  Forest forest_;
  Device device_;
  bool hasBodies_;
  std::vector<std::unique_ptr<ScalarLevel<T>>> levels_;
  std::vector<LevelInterface> interfaces_;  ///< By the coarser level, as are the rims.
  std::vector<ScalarTransfer<T>> rims_;     ///< Restrict into the covered cells that the flow and the slopes read.
  std::optional<Conductors<T>> conductors_;
  std::int64_t conductorPeriod_ = 1;  ///< They step with the coarsest level whose fluid they touch.
};

}  // namespace coppice::lbm::detail
